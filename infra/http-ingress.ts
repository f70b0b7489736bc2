import { Duration, Stack } from "aws-cdk-lib";
import { type HttpApi, HttpRoute, HttpRouteKey } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpJwtAuthorizer } from "aws-cdk-lib/aws-apigatewayv2-authorizers";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import { Rule, Schedule } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";
import { Assistants } from "./assistants.ts";
import type { Identity } from "./identity.ts";
import { Service } from "./service.ts";
import { Slack } from "./slack.ts";
import type { Stores } from "./stores.ts";
import { Systems } from "./systems.ts";
import { Uploads } from "./uploads.ts";

interface HttpIngressProps {
  httpApi: HttpApi;
  identity: Identity;
  stores: Stores;
  queue: IQueue;
}

/** API Gateway times out after 30 s. */
const TIMEOUT_SECONDS = 29;

/** The HTTP entry points and the sweep. They share the only role that writes user input. */
export class HttpIngress extends Construct {
  readonly api: Service;

  constructor(
    scope: Construct,
    id: string,
    { httpApi, identity, stores, queue }: HttpIngressProps,
  ) {
    super(scope, id);
    const api = new Service(this, "api", {
      entry: "http/api/handler.ts",
      timeoutSeconds: TIMEOUT_SECONDS,
    });
    this.api = api;
    const { role } = api;
    const consoleService = new Service(this, "console", {
      entry: "http/console/handler.ts",
      timeoutSeconds: TIMEOUT_SECONDS,
      role,
      environment: {
        PUBLIC_URL: httpApi.apiEndpoint,
        OIDC_ISSUER: identity.issuer,
        OIDC_CLIENT: identity.clientId,
      },
    });
    const sweep = new Service(this, "sweep", {
      entry: "scheduled/sweep/handler.ts",
      timeoutSeconds: 55,
      role,
    });
    const { clickHandler } = new Slack(this, "Slack", { httpApi, role });
    const { backend } = new Assistants(this, "Assistants", {
      httpApi,
      identity,
      role,
      timeoutSeconds: TIMEOUT_SECONDS,
    });

    for (const service of [api, consoleService, sweep, clickHandler, backend]) {
      stores.grantWriter(service, "api");
      stores.grantRead(service, "history", "summaries", "ledgers", "deliveries", "orders");
      service.addEnvironment("APPROVAL_QUEUE", queue.queueUrl);
      queue.grantSendMessages(service);
    }

    new Uploads(this, "Uploads", { stores, signers: [api, consoleService] });

    const { clients } = new Systems(this, "Systems", { identity, publicUrl: httpApi.apiEndpoint });
    if (clients.length > 0) api.addEnvironment("SYSTEMS", Stack.of(this).toJsonString(clients));

    httpApi.addRoutes({
      path: "/v1/{proxy+}",
      integration: new HttpLambdaIntegration("Api", api),
      authorizer: new HttpJwtAuthorizer("SignedIn", identity.issuer, {
        jwtAudience: [identity.clientId, ...clients.map(({ client }) => client)],
      }),
    });
    // The JWT authorizer does not read cookies, so the console verifies its own session.
    new HttpRoute(this, "Pages", {
      httpApi,
      routeKey: HttpRouteKey.DEFAULT,
      integration: new HttpLambdaIntegration("Console", consoleService),
    });
    new Rule(this, "EveryMinute", {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [new LambdaFunction(sweep)],
    });
  }
}

import { Duration } from "aws-cdk-lib";
import { type HttpApi, HttpMethod } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import type { IRole } from "aws-cdk-lib/aws-iam";
import { SqsEventSource } from "aws-cdk-lib/aws-lambda-event-sources";
import { Construct } from "constructs";
import { MAX_CLICK_ATTEMPTS, SLACK_CLICKS_PATH } from "../contracts/governance/messages.ts";
import { createDurableQueue } from "./queue.ts";
import { grantSecrets } from "./secrets.ts";
import { Service } from "./service.ts";

/** Attempts at a click are six timeouts (90 s) apart, so retries last half an hour in total. */
const TIMEOUT_SECONDS = 15;

/**
 * Slack's response timeout is 3 s, so the route only verifies the signature and queues the click.
 * The route is public, so its role has no access to any store.
 */
export class Slack extends Construct {
  /** Converts a queued click into a decision, with `role`. */
  readonly clickHandler: Service;

  constructor(scope: Construct, id: string, { httpApi, role }: { httpApi: HttpApi; role?: IRole }) {
    super(scope, id);
    const queue = createDurableQueue(this, "Queue", {
      visibilityTimeout: Duration.seconds(6 * TIMEOUT_SECONDS),
      deadLetterQueue: {
        queue: createDurableQueue(this, "DeadLetters"),
        maxReceiveCount: MAX_CLICK_ATTEMPTS,
      },
    });

    const routeHandler = new Service(this, "slack", {
      entry: "http/slack/handler.ts",
      timeoutSeconds: TIMEOUT_SECONDS,
      environment: { CLICK_QUEUE: queue.queueUrl },
    });
    queue.grantSendMessages(routeHandler);
    httpApi.addRoutes({
      path: SLACK_CLICKS_PATH,
      methods: [HttpMethod.POST],
      integration: new HttpLambdaIntegration("Route", routeHandler),
    });

    this.clickHandler = new Service(this, "clicks", {
      entry: "queues/slack-clicks/handler.ts",
      timeoutSeconds: TIMEOUT_SECONDS,
      role,
      environment: { PUBLIC_URL: httpApi.apiEndpoint },
    });
    this.clickHandler.addEventSource(
      new SqsEventSource(queue, { batchSize: 1, maxConcurrency: 2 }),
    );

    for (const service of [routeHandler, this.clickHandler]) grantSecrets(service, "slack");
  }
}

import { type HttpApi, HttpMethod } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpJwtAuthorizer } from "aws-cdk-lib/aws-apigatewayv2-authorizers";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import { Construct } from "constructs";
import { DOWNLOAD_ROUTES, toPathTemplate } from "../contracts/purchasing/documents.ts";
import type { Identity } from "./identity.ts";
import { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

interface DocumentsProps {
  httpApi: HttpApi;
  identity: Identity;
  stores: Stores;
}

/** The function that serves the API's downloads, with a read-only role. */
export class Documents extends Construct {
  constructor(scope: Construct, id: string, { httpApi, identity, stores }: DocumentsProps) {
    super(scope, id);
    const service = new Service(this, "documents", {
      entry: "http/documents/handler.ts",
      timeoutSeconds: 29,
      environment: { PUBLIC_URL: httpApi.apiEndpoint },
    });
    stores.grantRead(service, "workspace", "inbox", "history", "orders");

    const integration = new HttpLambdaIntegration("Documents", service);
    const authorizer = new HttpJwtAuthorizer("MayDownload", identity.issuer, {
      jwtAudience: [identity.clientId],
    });
    for (const { path } of Object.values(DOWNLOAD_ROUTES)) {
      const methods = [HttpMethod.GET];
      httpApi.addRoutes({ path: toPathTemplate(path), methods, integration, authorizer });
    }
  }
}

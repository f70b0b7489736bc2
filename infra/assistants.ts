import { RemovalPolicy } from "aws-cdk-lib";
import { type HttpApi, HttpMethod } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpJwtAuthorizer } from "aws-cdk-lib/aws-apigatewayv2-authorizers";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import type { IRole } from "aws-cdk-lib/aws-iam";
import { Key, KeySpec, KeyUsage } from "aws-cdk-lib/aws-kms";
import { Construct } from "constructs";
import {
  AGENT_CARD_JWKS_PATH,
  AGENT_CARD_PATH,
  buildMetadataPath,
  GATEWAY_PATHS,
} from "../contracts/api/assistants.ts";
import type { Identity } from "./identity.ts";
import { Service } from "./service.ts";

interface AssistantsProps {
  httpApi: HttpApi;
  identity: Identity;
  role?: IRole;
  timeoutSeconds: number;
}

/**
 * The MCP and A2A servers. A role that may write the inbox can write an approval, so the gateway,
 * which parses assistants' requests, does not get `role`. It can only sign its Agent Card and
 * invoke the backend.
 */
export class Assistants extends Construct {
  /** Executes assistants' operations with `role`. */
  readonly backend: Service;

  constructor(scope: Construct, id: string, props: AssistantsProps) {
    super(scope, id);
    const { httpApi, identity, role, timeoutSeconds } = props;
    const clientId = identity.addAssistantClient();
    const environment = { PUBLIC_URL: httpApi.apiEndpoint, OIDC_ISSUER: identity.issuer };

    this.backend = new Service(this, "desk", {
      entry: "http/assistant-backend/handler.ts",
      // Shorter than the gateway's timeout, so that the gateway can report the failure.
      timeoutSeconds: timeoutSeconds - 4,
      role,
      environment,
    });
    const { keyArn } = new Key(this, "CardKey", {
      description: "Signs countersign's Agent Card",
      keySpec: KeySpec.RSA_2048,
      keyUsage: KeyUsage.SIGN_VERIFY,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    const gateway = new Service(this, "door", {
      entry: "http/assistant-gateway/handler.ts",
      timeoutSeconds,
      environment: {
        ...environment,
        OIDC_CLIENT: clientId,
        CARD_KEY: keyArn,
        DESK_FUNCTION: this.backend.functionName,
      },
    });
    gateway.allowActions(["kms:Sign", "kms:GetPublicKey"], [keyArn]);
    gateway.allowActions(["lambda:InvokeFunction"], [this.backend.functionArn]);

    const integration = new HttpLambdaIntegration("Door", gateway);
    for (const [name, path] of Object.entries(GATEWAY_PATHS)) {
      // A token's audience is its `resource` parameter if it was requested with one,
      // and otherwise its client id.
      const jwtAudience = [httpApi.apiEndpoint + path, clientId];
      const authorizer = new HttpJwtAuthorizer(name, identity.issuer, { jwtAudience });
      const methods = path === GATEWAY_PATHS.a2a ? [HttpMethod.POST] : [HttpMethod.ANY];
      httpApi.addRoutes({ path, methods, integration, authorizer });
    }
    for (const path of [
      AGENT_CARD_PATH,
      AGENT_CARD_JWKS_PATH,
      ...Object.values(GATEWAY_PATHS).map(buildMetadataPath),
    ])
      httpApi.addRoutes({ path, methods: [HttpMethod.GET], integration });
  }
}

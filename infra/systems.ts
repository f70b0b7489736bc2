import { Duration, SecretValue } from "aws-cdk-lib";
import * as cognito from "aws-cdk-lib/aws-cognito";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Construct } from "constructs";
import * as z from "zod";
import { RESOURCE_SERVER, type SystemClient, SystemScope } from "../contracts/api/sign-in.ts";
import { parseInput } from "../contracts/invalid-input.ts";
import { createTextSchema } from "../contracts/values.ts";
import type { Identity } from "./identity.ts";
import { getSecretsPrefix } from "./secrets.ts";

/** Systems are listed in the API function's environment, which Lambda limits to 4 KB. */
const MAX_SYSTEMS = 10;

const SystemSettings = z
  .array(
    z.strictObject({
      name: z.string().regex(/^[a-z][\da-z-]{0,29}$/, "must be up to 30 of a-z, 0-9 and -"),
      actsAs: createTextSchema(100),
      scopes: z.array(SystemScope).min(1, "needs a scope").default(SystemScope.options),
    }),
  )
  .max(MAX_SYSTEMS, `can't name over ${MAX_SYSTEMS} systems`)
  .refine(
    (systems) => new Set(systems.map(({ name }) => name)).size === systems.length,
    "has a name twice",
  )
  .default([]);

const SCOPE_DESCRIPTIONS: Record<SystemScope, string> = {
  submit: "Submit requests",
  read: "Read requests, orders and budgets",
};

interface SystemsProps {
  identity: Identity;
  publicUrl: string;
}

/** Creates client credentials for each system in the CDK context value `systems`. */
export class Systems extends Construct {
  readonly clients: SystemClient[] = [];

  constructor(scope: Construct, id: string, { identity, publicUrl }: SystemsProps) {
    super(scope, id);
    const context: unknown = this.node.tryGetContext("systems");
    const systems = parseInput(SystemSettings, context, "systems in cdk.json");
    if (systems.length === 0) return;

    const userPool = identity.pool;
    const toResourceServerScope = (scopeName: SystemScope): cognito.ResourceServerScope =>
      new cognito.ResourceServerScope({
        scopeName,
        scopeDescription: SCOPE_DESCRIPTIONS[scopeName],
      });
    const server = new cognito.UserPoolResourceServer(this, "Api", {
      userPool,
      identifier: RESOURCE_SERVER,
      scopes: SystemScope.options.map(toResourceServerScope),
    });

    for (const { name, actsAs, scopes } of systems) {
      const client = new cognito.UserPoolClient(this, `${name}Client`, {
        userPool,
        userPoolClientName: `system ${name}`,
        generateSecret: true,
        // Without this, Cognito would allow password sign-in through this client.
        authFlows: { userSrp: false },
        supportedIdentityProviders: [cognito.UserPoolClientIdentityProvider.COGNITO],
        oAuth: {
          flows: { clientCredentials: true },
          scopes: scopes.map((scopeName) =>
            cognito.OAuthScope.resourceServer(server, toResourceServerScope(scopeName)),
          ),
        },
        accessTokenValidity: Duration.hours(1),
      });
      // CloudFormation passes this attribute directly between the resources. The CDK's getter would
      // pass the secret through a custom resource's Lambda.
      const { attrClientSecret } = client.node.defaultChild as cognito.CfnUserPoolClient;
      new Secret(this, `${name}Secret`, {
        secretName: `${getSecretsPrefix(this)}systems/${name}`,
        description: `What ${name} calls countersign with`,
        secretObjectValue: {
          url: SecretValue.unsafePlainText(publicUrl),
          tokenUrl: SecretValue.unsafePlainText(identity.tokenUrl),
          clientId: SecretValue.unsafePlainText(client.userPoolClientId),
          clientSecret: SecretValue.resourceAttribute(attrClientSecret),
        },
      });
      this.clients.push({ name, client: client.userPoolClientId, actsAs });
    }
  }
}

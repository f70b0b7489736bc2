import { ArnFormat, Stack } from "aws-cdk-lib";
import type { Function } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";
import { allowActions } from "./grants.ts";

const PREFIX_CONTEXT_KEY = "countersign:secrets-prefix";

/** Sets the secret name prefix for all constructs that are later created in `scope`. */
export const setSecretsPrefix = (scope: Construct, prefix: string): void =>
  scope.node.setContext(PREFIX_CONTEXT_KEY, prefix);

/** Returns the secret name prefix in `scope`, which defaults to the stack's name and a slash. */
export const getSecretsPrefix = (scope: Construct): string =>
  (scope.node.tryGetContext(PREFIX_CONTEXT_KEY) as string | undefined) ??
  `${Stack.of(scope).stackName}/`;

/**
 * Lets `service` read the secrets `names`, which omit the prefix and may end in `/*`. An operator
 * creates them outside the template, so a secret costs nothing until it is needed.
 */
export function grantSecrets(service: Function, ...names: string[]): void {
  const stack = Stack.of(service);
  const prefix = getSecretsPrefix(service);
  // Secrets Manager adds six random characters to the ARN.
  const buildSecretArn = (name: string): string =>
    stack.formatArn({
      service: "secretsmanager",
      resource: "secret",
      resourceName: `${prefix}${name}-??????`,
      arnFormat: ArnFormat.COLON_RESOURCE_NAME,
    });
  service.addEnvironment("SECRETS_PREFIX", prefix);
  allowActions(service, ["secretsmanager:GetSecretValue"], names.map(buildSecretArn));
}

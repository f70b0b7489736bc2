import { GetSecretValueCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { createClientConfig } from "./client-config.ts";
import { recoverFrom } from "./errors.ts";

const client = new SecretsManagerClient(createClientConfig());

/** Returns `undefined` if there is no secret `secretId`. */
export const getSecretString = (secretId: string): Promise<string | undefined> =>
  client
    .send(new GetSecretValueCommand({ SecretId: secretId }))
    .then(
      ({ SecretString = "" }) => SecretString,
      recoverFrom(["ResourceNotFoundException"], undefined),
    );

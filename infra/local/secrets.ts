import { existsSync, readFileSync } from "node:fs";
import { ServiceError } from "./endpoint.ts";

/**
 * Emulates Secrets Manager with `file`, a JSON object of secrets by name, such as `{"slack": {…}}`.
 * The file is read on every call.
 */
export const createSecretsManager = (file: string): object => ({
  GetSecretValue({ SecretId }: { SecretId: string }) {
    const secrets = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
    const secret = secrets[SecretId.slice(SecretId.indexOf("/") + 1)];
    if (secret === undefined)
      throw new ServiceError("ResourceNotFoundException", `${SecretId} is not in ${file}`);
    return { Name: SecretId, SecretString: JSON.stringify(secret) };
  },
});

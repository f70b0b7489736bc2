import * as z from "zod";
import { InvalidInputError, parseInput } from "../../contracts/invalid-input.ts";
import { ModelKey } from "../../contracts/workspace/models.ts";
import { getModelSecretName } from "../../contracts/workspace/secrets.ts";
import { decodeFileText } from "../../lib/parsing/files/file.ts";
import { readInputFile } from "../files.ts";

const ModelKeys = z.record(z.string(), ModelKey);
export type ModelKeys = z.infer<typeof ModelKeys>;

/**
 * Reads only the model keys from the secrets file at `path`,
 * so that Slack and the ERP stay unreachable.
 */
export async function loadModelKeys(path: string | undefined): Promise<ModelKeys> {
  if (path === undefined) return {};
  const text = decodeFileText(await readInputFile(path));
  let secrets: [string, unknown][];
  try {
    secrets = Object.entries(JSON.parse(text));
  } catch {
    // The parser's own error message would quote the file.
    throw new InvalidInputError(`${path} must be JSON such as {"models/HOST": {"apiKey": "…"}}`);
  }
  const keys = secrets.filter(([name]) => name.startsWith(getModelSecretName("")));
  return parseInput(ModelKeys, Object.fromEntries(keys), path);
}

// Persists a submission's Idempotency-Key, so that rerunning an interrupted command completes it.
import { randomUUID } from "node:crypto";
import { computeDigest } from "../../contracts/digest.ts";
import { buildConfigName, deleteConfig, readConfig, writeConfig } from "./config.ts";

/** After this time, the same content counts as a new purchase. */
const KEY_TTL_MS = 24 * 3_600_000;

/** Runs `operation` with a key that stays the same for `content` until one run succeeds. */
export async function withIdempotencyKey<T>(
  origin: string,
  content: unknown,
  operation: (key: string) => Promise<T>,
): Promise<T> {
  const configName = buildConfigName(origin, `attempt-${computeDigest(content)}`);
  const storedKey = await readConfig(configName);
  const isReusable =
    storedKey !== undefined && Date.now() - Number.parseInt(storedKey) < KEY_TTL_MS;
  const key = isReusable ? storedKey : `${Date.now()}-${randomUUID()}`;
  if (!isReusable) await writeConfig(configName, key);
  const result = await operation(key);
  await deleteConfig(configName);
  return result;
}

import { LRUCache } from "lru-cache";
import type * as z from "zod";
import { requireEnv } from "./environment.ts";

const CACHE_TTL_MS = 60_000;
const MAX_CACHED_SECRETS = 1000;

/** A missing secret is cached too: most companies never set most secrets, and each lookup is billed. */
const cache = new LRUCache<string, { text: string | undefined }>({
  max: MAX_CACHED_SECRETS,
  ttl: CACHE_TTL_MS,
  // Entries expire by wall-clock time, like every other deadline, and the clock is read on each get.
  perf: { now: () => Date.now() },
  ttlResolution: 0,
});

async function getSecretText(secretId: string): Promise<string | undefined> {
  const cacheEntry = cache.get(secretId);
  if (cacheEntry) return cacheEntry.text;
  const { getSecretString } = await import("../aws/secrets-manager.ts");
  const text = await getSecretString(secretId);
  cache.set(secretId, { text });
  return text;
}

async function fetchSecret(secretId: string): Promise<unknown> {
  const text = await getSecretText(secretId);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    // The message of the `SyntaxError` would quote the secret.
    throw new Error(`The secret ${secretId} is not JSON.`);
  }
}

/** Reads a JSON secret from Secrets Manager, or `undefined` if it is not set. No error quotes it. */
export async function readSecret<T>(name: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const secretId = requireEnv("SECRETS_PREFIX") + name;
  const value = await fetchSecret(secretId);
  if (value === undefined) return undefined;
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) => [...path, message].join(": "));
  throw new Error(`The secret ${secretId} can't be used. ${problems.join("; ")}`);
}

// Content-addressed S3 storage for values that are too large for a row or a payload.
import { computeSha256, toCanonicalJson } from "../../contracts/digest.ts";
import type { PayloadRef } from "../../contracts/governance/messages.ts";
import { requireEnv } from "./environment.ts";

export async function writeObject(key: string, content: string | Uint8Array): Promise<void> {
  const { putObject } = await import("../aws/s3.ts");
  await putObject({
    Bucket: requireEnv("OBJECTS_BUCKET"),
    Key: key,
    Body: content,
    ContentType: "application/octet-stream",
  });
}

async function readBytes(key: string, bucket = requireEnv("OBJECTS_BUCKET")): Promise<Buffer> {
  const { getObject } = await import("../aws/s3.ts");
  return getObject({ Bucket: bucket, Key: key });
}

export const readObjectText = async (key: string, bucket?: string): Promise<string> =>
  (await readBytes(key, bucket)).toString();

/** Stores `content` under `prefix` plus its SHA-256 hash, and returns that key. */
export async function putBlob(prefix: string, content: string | Uint8Array): Promise<string> {
  const key = prefix + computeSha256(content);
  await writeObject(key, content);
  return key;
}

/** Reads a blob that `putBlob` stored. Throws if its hash does not match `key`. */
export async function getBlobBytes(key: string): Promise<Buffer> {
  const bytes = await readBytes(key);
  if (!key.endsWith(`/${computeSha256(bytes)}`))
    throw new Error(`The content of object ${key} does not match the hash in its key`);
  return bytes;
}

export const getBlob = async (key: string): Promise<string> => (await getBlobBytes(key)).toString();

/** Returns `value` inline if its JSON fits in `maxBytes`, and otherwise stores it as a blob. */
export async function packPayload(
  value: unknown,
  prefix: string,
  maxBytes: number,
): Promise<PayloadRef> {
  const json = toCanonicalJson(value);
  return Buffer.byteLength(json) <= maxBytes ? { value } : { key: await putBlob(prefix, json) };
}

export const unpackPayload = async (payloadRef: PayloadRef): Promise<unknown> =>
  "key" in payloadRef ? JSON.parse(await getBlob(payloadRef.key)) : payloadRef.value;

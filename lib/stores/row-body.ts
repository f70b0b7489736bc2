// Encodes a record as a row's body, using as few DynamoDB write units as possible.
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { getBlob, putBlob } from "./objects.ts";

/** One S3 write costs as much as eight kilobytes written to DynamoDB. */
const MAX_INLINE_BYTES = 8000;

/** With its keys, hash and signature, a row with a body of this size is still one write unit. */
const MAX_UNCOMPRESSED_BYTES = 600;

/** A row's payload: canonical JSON, that JSON compressed, or the S3 key that stores it. */
export type RowBody = { json: string } | { brotli: Uint8Array } | { object: string };

/** Quality 10 saves another seventh, often a whole write unit, and costs about 1 ms per kilobyte. */
function compressJson(json: string): Uint8Array {
  const quality = json.length > 1000 && json.length < MAX_INLINE_BYTES ? 10 : 4;
  return brotliCompressSync(json, { params: { [constants.BROTLI_PARAM_QUALITY]: quality } });
}

/** Stores `json` in S3, under the prefix of `store`, if it is too large even when compressed. */
export async function encodeRowBody(json: string, store: string): Promise<RowBody> {
  if (Buffer.byteLength(json) <= MAX_UNCOMPRESSED_BYTES) return { json };
  const brotli = compressJson(json);
  return brotli.length <= MAX_INLINE_BYTES
    ? { brotli }
    : { object: await putBlob(`${store}/`, json) };
}

export const hasRowBody = (row: Record<string, unknown>): boolean =>
  ["json", "brotli", "object"].some((attribute) => attribute in row);

/** Returns the JSON text that `encodeRowBody` encoded. */
export async function decodeRowBody({
  json,
  brotli,
  object,
}: Record<string, unknown>): Promise<string> {
  if (typeof object === "string") return getBlob(object);
  return String(brotli instanceof Uint8Array ? brotliDecompressSync(brotli) : json);
}

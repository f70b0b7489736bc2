import type { PresignedUpload } from "../../contracts/api/uploads.ts";
import { type InputFile, MEGABYTE } from "../../lib/parsing/files/file.ts";
import { resolveOrigin } from "./address.ts";
import { postToS3 } from "./http.ts";
import type { ApiClient } from "./server.ts";

/** The largest file that fits in a Lambda payload. */
const MAX_INLINE_BYTES = 4 * MEGABYTE;

/** The file is the last field, because S3 ignores any field after it. */
function buildFormData(fields: object, { name, bytes }: InputFile): FormData {
  const form = new FormData();
  for (const [field, value] of Object.entries(fields)) form.set(field, value);
  form.set("file", new Blob([new Uint8Array(bytes)]), name);
  return form;
}

/**
 * Submits `file` and returns the request's id.
 * A file over `MAX_INLINE_BYTES` is uploaded to S3 first.
 */
export async function submitFile(
  server: ApiClient,
  file: InputFile,
  defaults: object,
  idempotencyKey: string,
): Promise<string> {
  const headers = { "Idempotency-Key": encodeURIComponent(idempotencyKey) };
  const postSubmission = async (path: string, body: object): Promise<string> =>
    (await server.send<{ id: string }>("POST", path, body, headers)).id;
  const size = file.bytes.length;
  if (size <= MAX_INLINE_BYTES) return postSubmission("/requests", buildFormData(defaults, file));

  const { id, url, fields } = await server.send<PresignedUpload>("POST", "/uploads", { size });
  // This throws if the file would be sent to `url` unencrypted.
  await resolveOrigin(url);
  await postToS3(new URL(url), buildFormData(fields, file));
  return postSubmission(`/uploads/${id}/submit`, defaults);
}

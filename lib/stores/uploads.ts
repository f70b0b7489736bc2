// Presigned uploads and downloads, which clients send directly to S3.
import { randomUUID } from "node:crypto";
import {
  type PresignedUpload,
  UPLOAD_TTL_MS,
  UPLOADS_PREFIX,
} from "../../contracts/api/uploads.ts";
import { computeSha256 } from "../../contracts/digest.ts";
import type { Attachment } from "../../contracts/job/inputs.ts";
import { requireEnv } from "./environment.ts";

/** Long enough to leave the console's form open while looking for the file. */
const FORM_TTL_SECONDS = 3600;
const LINK_TTL_SECONDS = 60;

/** The prefix depends on the caller's `personId`, so no `id` can address another person's upload. */
const buildUploadPrefix = (personId: string, id: string): string =>
  `${UPLOADS_PREFIX}${computeSha256(JSON.stringify([personId, id]))}/`;

export interface UploadOptions {
  maxBytes: number;
  /** The URL to which S3 redirects the browser, with the upload's id appended to the path. */
  returnTo?: string;
}

/** Presigns a form that uploads under a new prefix for `personId`. This call stores nothing. */
export async function createUploadForm(
  personId: string,
  { maxBytes, returnTo }: UploadOptions,
): Promise<PresignedUpload> {
  const id = randomUUID();
  const { presignUploadForm } = await import("../aws/s3-presigner.ts");
  const form = await presignUploadForm(requireEnv("PUBLIC_S3_URL"), {
    Bucket: requireEnv("OBJECTS_BUCKET"),
    // S3 substitutes `${filename}`.
    Key: buildUploadPrefix(personId, id) + "${filename}",
    Conditions: [["content-length-range", 0, maxBytes]],
    Fields: returnTo ? { success_action_redirect: `${returnTo}/${id}` } : {},
    Expires: FORM_TTL_SECONDS,
  });
  return { id, ...form };
}

export interface UploadedFile {
  name: string;
  size: number;
  read(): Promise<Uint8Array>;
}

/** Returns the last file sent with form `id`, unless it has expired. S3 deletes expired files late. */
export async function findUpload(personId: string, id: string): Promise<UploadedFile | undefined> {
  const [Bucket, Prefix] = [requireEnv("OBJECTS_BUCKET"), buildUploadPrefix(personId, id)];
  const { getObject, listObjects } = await import("../aws/s3.ts");
  const { Contents = [] } = await listObjects({ Bucket, Prefix });
  const newestObject = Contents.toSorted(
    (a, b) => Number(a.LastModified) - Number(b.LastModified),
  ).at(-1);
  if (!newestObject?.Key || Date.now() - Number(newestObject.LastModified) > UPLOAD_TTL_MS)
    return undefined;
  const { Key, ETag, Size = 0 } = newestObject;
  return {
    name: Key.slice(Prefix.length),
    size: Size,
    // `IfMatch` is needed because the form can be resubmitted with a file of another size.
    read: () => getObject({ Bucket, Key, IfMatch: ETag }),
  };
}

/** Encodes `name` for RFC 8187, which escapes more characters than `encodeURIComponent` does. */
const encodeFilename = (name: string): string =>
  encodeURIComponent(name.toWellFormed()).replaceAll(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );

/** Presigns a URL that downloads the file as `name`. A browser never renders its content. */
export async function createDownloadUrl({ name, key }: Attachment): Promise<string> {
  const { presignDownloadUrl } = await import("../aws/s3-presigner.ts");
  const input = {
    Bucket: requireEnv("OBJECTS_BUCKET"),
    Key: key,
    ResponseContentType: "application/octet-stream",
    ResponseContentDisposition: `attachment; filename*=UTF-8''${encodeFilename(name)}`,
    ResponseCacheControl: "no-store",
  };
  return presignDownloadUrl(requireEnv("PUBLIC_S3_URL"), input, LINK_TTL_SECONDS);
}

// Serves presigned S3 uploads and downloads. The routes are on the site's origin, so pages need no
// access to the emulators' endpoint.
import XmlBuilder from "fast-xml-builder";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import {
  AUDITS_PREFIX,
  MAX_BROWSER_UPLOAD_BYTES,
  ORIGINALS_PREFIX,
  UPLOAD_TTL_MS,
  UPLOADS_PREFIX,
} from "../../contracts/api/uploads.ts";
import type { Clock } from "./clock.ts";
import { ServiceError } from "./endpoint.ts";
import type { Fauxqs } from "./fauxqs.ts";
import { createTooLargeError, verifyPresignedForm, verifyPresignedUrl } from "./presigned.ts";

/** S3's limit on a form's fields, excluding the file. */
const MAX_FIELD_BYTES = 20_480;
const HOUR_MS = 3_600_000;

async function parseUploadForm(
  c: Context,
): Promise<{ fields: Record<string, string>; file: File }> {
  const fields: Record<string, string> = {};
  // S3 ignores fields after the file.
  for (const [name, value] of await c.req.formData().catch(() => [])) {
    if (typeof value === "string") fields[name] = value;
    else if (name === "file") return { fields, file: value };
  }
  throw new ServiceError("InvalidArgument", "Send multipart/form-data, with `file` last.");
}

/** Deletes expired uploads every hour, as the bucket's lifecycle rule would. */
export function expireUploads({ s3 }: Fauxqs, clock: Clock): void {
  clock.runEvery(HOUR_MS, () => {
    for (const { name } of s3.listBuckets()) {
      for (const { key, lastModified } of s3.listObjects(name, { prefix: UPLOADS_PREFIX }).objects)
        if (clock.now() - lastModified.getTime() > UPLOAD_TTL_MS) s3.deleteObject(name, key);
    }
  });
}

/**
 * The local signing key is not secret, so these routes enforce their key prefixes
 * even for a valid signature.
 */
export function createPublicS3App({ s3 }: Fauxqs, clock: Clock): Hono {
  const app = new Hono();
  const sizeLimit = bodyLimit({
    maxSize: MAX_BROWSER_UPLOAD_BYTES + MAX_FIELD_BYTES,
    onError: () => Promise.reject(createTooLargeError(MAX_BROWSER_UPLOAD_BYTES)),
  });

  app.post("/:bucket", sizeLimit, async (c) => {
    const bucket = c.req.param("bucket");
    const { fields, file } = await parseUploadForm(c);
    verifyPresignedForm({ ...fields, bucket }, file.size, clock.now());
    const key = fields.key?.replace("${filename}", () => file.name.replace(/.*[/\\]/, ""));
    if (!key?.startsWith(UPLOADS_PREFIX))
      throw new ServiceError("AccessDenied", "Only uploads are taken here.");
    const storedObject = s3.putObject(bucket, key, Buffer.from(await file.arrayBuffer()));
    storedObject.lastModified = new Date(clock.now());
    const redirectUrl = fields.success_action_redirect;
    if (!redirectUrl) return c.body(null, 204);
    const query = new URLSearchParams({ bucket, key, etag: storedObject.etag }).toString();
    return c.redirect(`${redirectUrl}?${query}`, 303);
  });

  for (const prefix of [ORIGINALS_PREFIX, AUDITS_PREFIX]) {
    app.get(`/:bucket/${prefix}:digest`, (c) => {
      verifyPresignedUrl(new URL(c.req.url), clock.now());
      const { body } = s3.getObject(c.req.param("bucket"), prefix + c.req.param("digest"));
      for (const header of ["content-type", "content-disposition", "cache-control"])
        c.header(header, c.req.query(`response-${header}`));
      return c.body(new Uint8Array(body));
    });
  }

  app.all("*", () => {
    throw new ServiceError("AccessDenied", "Only presigned uploads and downloads are served here.");
  });

  return app.onError(({ name, message }, c) => {
    const xml = new XmlBuilder().build({ Error: { Code: name, Message: message } });
    const status = ["AccessDenied", "SignatureDoesNotMatch"].includes(name) ? 403 : 400;
    return c.body(xml, status, { "Content-Type": "application/xml" });
  });
}

// Clients transfer a file that exceeds Lambda's payload limit directly to and from S3.
import * as z from "zod";

/** The S3 prefix of files that are uploaded but not yet submitted. */
export const UPLOADS_PREFIX = "uploads/";
export const UPLOAD_TTL_DAYS = 1;
export const UPLOAD_TTL_MS = UPLOAD_TTL_DAYS * 86_400_000;

/** The S3 prefix of orders' audit files that await download. They expire like uploads. */
export const AUDITS_PREFIX = `${UPLOADS_PREFIX}audits/`;

/** The S3 prefix of submitted files. */
export const ORIGINALS_PREFIX = "inbox/files/";

/**
 * The maximum size that S3 accepts from a browser. S3 rejects a larger file with a raw XML page, so
 * this is well above a request's size limit, which the console can then explain.
 */
export const MAX_BROWSER_UPLOAD_BYTES = 50 * 1024 * 1024;

export const StartUploadBody = z.strictObject({
  size: z.int().optional().describe("In bytes. A file past the limit is then refused at once."),
});

export const PresignedUpload = z.object({
  id: z.string(),
  url: z.string().describe("Takes a multipart/form-data POST, with no token."),
  fields: z.record(z.string(), z.string()).describe("Send each of these first, and then `file`."),
});
export type PresignedUpload = z.infer<typeof PresignedUpload>;

const DefaultValue = z.string().optional().describe("Used if the file does not say.");

export const FileDefaults = z.strictObject({
  supplier: DefaultValue,
  currency: DefaultValue,
  costCentre: DefaultValue,
  neededBy: DefaultValue,
  reason: DefaultValue,
  singleSource: DefaultValue,
});
export type FileDefaults = z.infer<typeof FileDefaults>;

export const DownloadLink = z.object({
  name: z.string(),
  url: z.string().describe("Gives the file for one minute, with no token."),
});
export type DownloadLink = z.infer<typeof DownloadLink>;

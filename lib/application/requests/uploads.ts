// Requests submitted as a file, either in the HTTP body or uploaded to S3 beforehand.
import { HttpError } from "../../../contracts/api/http-error.ts";
import {
  type DownloadLink,
  type FileDefaults,
  MAX_BROWSER_UPLOAD_BYTES,
  ORIGINALS_PREFIX,
  type PresignedUpload,
} from "../../../contracts/api/uploads.ts";
import { MAX_LINES, type RequestInput } from "../../../contracts/purchasing/request.ts";
import { type InputFile, MEGABYTE } from "../../parsing/files/file.ts";
import { requireEnv } from "../../stores/environment.ts";
import { putBlob } from "../../stores/objects.ts";
import { createDownloadUrl, createUploadForm, findUpload } from "../../stores/uploads.ts";
import type { Caller } from "../caller.ts";
import { loadAuthorizedJob, submitRequest } from "./requests.ts";

/** The parsers are imported lazily, so that other calls don't pay their load time. */
const loadFileParsers = (): Promise<typeof import("../../parsing/files/request.ts")> =>
  import("../../parsing/files/request.ts");

/** Returns the maximum size of a request file, in bytes. */
export const getMaxFileBytes = async (): Promise<number> =>
  (await loadFileParsers()).MAX_REQUEST_BYTES;

async function enforceSizeLimit(name: string, size: number): Promise<void> {
  const maxBytes = await getMaxFileBytes();
  if (size <= maxBytes) return;
  const advice = "Save it without pictures, or send its lines as a table.";
  throw new HttpError(413, `${name} is over the limit of ${maxBytes / MEGABYTE} MB. ${advice}`);
}

/** Parses `file` into a request input, without storing anything. */
export async function parseRequestUpload(
  { workspace }: Caller,
  file: InputFile,
): Promise<RequestInput> {
  const { suppliers, settings } = workspace;
  const options = { locale: settings.company.locale, maxLines: MAX_LINES, suppliers };
  return (await loadFileParsers()).readRequestFile(file, options);
}

/** Submits the request in `file`, and stores the file. `defaults` fill the fields that it omits. */
export async function submitRequestFile(
  caller: Caller,
  file: InputFile,
  defaults: FileDefaults,
  idempotencyKey?: string,
): Promise<string> {
  const parsedRequest = await parseRequestUpload(caller, file);
  const definedFields = Object.entries(parsedRequest).filter(([, value]) => value !== undefined);
  const attachment = {
    name: file.name.slice(0, 200),
    key: await putBlob(ORIGINALS_PREFIX, file.bytes),
  };
  return submitRequest(
    caller,
    { ...defaults, ...Object.fromEntries(definedFields) },
    idempotencyKey,
    attachment,
  );
}

/** Returns a presigned upload form for an API client. */
export async function startUpload({ person }: Caller, size = 0): Promise<PresignedUpload> {
  await enforceSizeLimit("The file", size);
  return createUploadForm(person.id, { maxBytes: await getMaxFileBytes() });
}

/** Returns a presigned form for a browser, which then redirects to `path`/ID in the console. */
export const startBrowserUpload = ({ person }: Caller, path: string): Promise<PresignedUpload> =>
  createUploadForm(person.id, {
    maxBytes: MAX_BROWSER_UPLOAD_BYTES,
    returnTo: requireEnv("PUBLIC_URL") + path,
  });

/** Reads the caller's upload. A file over the size limit is rejected without being read. */
export async function readUploadedFile({ person }: Caller, id: string): Promise<InputFile> {
  const upload = await findUpload(person.id, id);
  if (!upload?.name)
    throw new HttpError(404, "You have no such upload, or it has expired. Upload the file again.");
  await enforceSizeLimit(upload.name, upload.size);
  return { name: upload.name, bytes: await upload.read() };
}

/** Returns a link to a request's original file, if the caller may view the request. */
export async function getOriginalFileLink(caller: Caller, id: string): Promise<DownloadLink> {
  const [firstInput] = (await loadAuthorizedJob(caller, id)).job.inputs;
  const file = firstInput?.type === "submitted" && firstInput.file;
  if (!file) throw new HttpError(404, "This request did not come as a file.");
  return { name: file.name, url: await createDownloadUrl(file) };
}

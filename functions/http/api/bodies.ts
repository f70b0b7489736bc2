// Parses HTTP request bodies: JSON, or for a new purchase request also a file.
import type { HonoRequest } from "hono";
import * as z from "zod";
import { FileDefaults } from "../../../contracts/api/uploads.ts";
import { InvalidInputError, parseInput } from "../../../contracts/invalid-input.ts";
import type { Caller } from "../../../lib/application/caller.ts";
import { submitRequest } from "../../../lib/application/requests/requests.ts";
import { submitRequestFile } from "../../../lib/application/requests/uploads.ts";

/** Parses the body as JSON. An empty body is treated as `{}`. */
export async function readJsonBody(request: HonoRequest): Promise<unknown> {
  const text = await request.text();
  try {
    return JSON.parse(text || "{}");
  } catch (error) {
    throw new InvalidInputError(`The body is not JSON: ${(error as Error).message}`);
  }
}

export const FORM_MEDIA_TYPE = "multipart/form-data";
export const XLSX_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

export const readFormFields = (request: HonoRequest): Promise<unknown> =>
  request.parseBody({ all: true }).catch(() => {
    throw new InvalidInputError(
      `The body is not ${FORM_MEDIA_TYPE} with the boundary that Content-Type names.`,
    );
  });

const EXTENSION_BY_MEDIA_TYPE = new Map([
  ["text/plain", "txt"],
  ["text/csv", "csv"],
  ["text/tab-separated-values", "tsv"],
  [XLSX_MEDIA_TYPE, "xlsx"],
  ["application/pdf", "pdf"],
  ["message/rfc822", "eml"],
]);

const UploadForm = FileDefaults.extend({ file: z.file("must be one file, with its name") });

/** The body schemas for submitting a request as a file, by media type. */
export const UPLOAD_SCHEMAS: Record<string, z.ZodType> = {
  [FORM_MEDIA_TYPE]: UploadForm,
  ...Object.fromEntries(EXTENSION_BY_MEDIA_TYPE.keys().map((mediaType) => [mediaType, z.file()])),
};

const getMediaType = (request: HonoRequest): string =>
  request.header("Content-Type")?.split(";")[0]?.trim().toLowerCase() ?? "";

/** API Gateway decodes a text body as UTF-8, and substitutes this for invalid bytes. */
const REPLACEMENT_CHARACTER = "\uFFFD";

/** Returns the raw body. Rejects a text body that contains `REPLACEMENT_CHARACTER`. */
export async function readBodyBytes(request: HonoRequest): Promise<Buffer<ArrayBuffer>> {
  const [mediaType, bytes] = [getMediaType(request), Buffer.from(await request.arrayBuffer())];
  if (mediaType.startsWith("text/") && bytes.includes(REPLACEMENT_CHARACTER))
    throw new InvalidInputError(
      `A body of ${mediaType} must be UTF-8. Save the file so, or send it as ${FORM_MEDIA_TYPE}.`,
    );
  return bytes;
}

async function readUploadedBody(
  request: HonoRequest,
): Promise<z.infer<typeof UploadForm> | undefined> {
  const [mediaType, bytes] = [getMediaType(request), await readBodyBytes(request)];
  // Clients often mislabel JSON, and none of the supported file formats starts like JSON.
  if (/^\s*[[{]/.test(bytes.toString("utf8", 0, 1000))) return undefined;
  if (mediaType === FORM_MEDIA_TYPE)
    return parseInput(UploadForm, await readFormFields(request), "The form");
  const extension = EXTENSION_BY_MEDIA_TYPE.get(mediaType);
  return extension ? { file: new File([bytes], `request.${extension}`) } : undefined;
}

/** Submits the purchase request in the body, and returns its id. */
export async function submitRequestBody(caller: Caller, request: HonoRequest): Promise<string> {
  const idempotencyKey = request.header("Idempotency-Key");
  const upload = await readUploadedBody(request);
  if (!upload) return submitRequest(caller, await readJsonBody(request), idempotencyKey);
  const { file, ...defaults } = upload;
  return submitRequestFile(
    caller,
    { name: file.name, bytes: await file.bytes() },
    defaults,
    idempotencyKey,
  );
}

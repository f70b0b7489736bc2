import { InvalidInputError, parseInput } from "../../../contracts/invalid-input.ts";
import {
  createRequestInputSchema,
  type RequestInput,
} from "../../../contracts/purchasing/request.ts";
import { truncateReason } from "../reason.ts";
import { REQUEST_COLUMNS } from "./columns.ts";
import {
  assertSizeLimit,
  decodeFileText,
  getFileExtension,
  type InputFile,
  MEGABYTE,
} from "./file.ts";
import { matchHeadings } from "./header.ts";
import { parseTableRequest, type RequestOptions } from "./request-table.ts";
import { cleanText } from "./sheet.ts";
import { findTable } from "./table.ts";

export const MAX_REQUEST_BYTES = 10 * MEGABYTE;

const TABLE_EXTENSIONS = new Set(["csv", "tsv", "xls", "xlsm", "xlsx"]);

/** The maximum depth of e-mails forwarded as attachments of other e-mails. */
const MAX_NESTING_DEPTH = 3;
const MAX_ATTACHMENTS = 10;

/** Parses `text` as JSON. Throws an `InvalidInputError` that includes the file's `name`. */
export function parseJsonText(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidInputError(
      `${name} is not valid JSON: ${cleanText((error as Error).message)}`,
    );
  }
}

/** Whether `text` is cells pasted from a spreadsheet, starting with a header row. */
function isPastedTable(text: string): boolean {
  const [firstLine = ""] = text.trimStart().split(/[\r\n]/, 1);
  return matchHeadings(firstLine.split(/[\t;,|]/, 100), REQUEST_COLUMNS).length > 1;
}

/** Parses the request from an attachment, with the body as its `reason`, or else from the body. */
async function parseEmailRequest(
  file: InputFile,
  options: RequestOptions,
  depth: number,
): Promise<RequestInput> {
  const { text, attachments } = await (await import("./email.ts")).readEmail(file);
  const documents = attachments.filter(
    ({ name }) => TABLE_EXTENSIONS.has(getFileExtension(name)) || /\.(pdf|eml)$/i.test(name),
  );
  if (documents.length === 0) {
    if (text) return { text };
    throw new InvalidInputError(
      `${file.name} has no text, table or PDF to read. Save it again as .eml`,
    );
  }
  if (depth >= MAX_NESTING_DEPTH || documents.length > MAX_ATTACHMENTS) {
    throw new InvalidInputError(
      `${file.name} has too many attachments. Send the one to order from`,
    );
  }

  const parsedDocuments: { name: string; ask: RequestInput }[] = [];
  for (const document of documents) {
    parsedDocuments.push({
      name: document.name,
      ask: await parseAndValidateRequest(document, options, depth + 1),
    });
  }
  // Prefer the attachment with lines over terms and brochures.
  // A person must choose between two quotes.
  const documentsWithLines = parsedDocuments.filter(({ ask }) => ask.lines);
  const [selected, alternative] =
    documentsWithLines.length > 0 ? documentsWithLines : parsedDocuments;
  if (selected && alternative) {
    throw new InvalidInputError(
      `${selected.name} and ${alternative.name} could each be the request. Send only one`,
    );
  }
  return { ...(text && { reason: truncateReason(text) }), ...selected?.ask };
}

async function parseFileContent(
  file: InputFile,
  options: RequestOptions,
  depth: number,
): Promise<unknown> {
  const extension = getFileExtension(file.name);
  if (extension === "eml") return parseEmailRequest(file, options, depth);
  if (extension === "pdf") return (await import("./quote.ts")).parsePdfRequest(file, options);

  const text = TABLE_EXTENSIONS.has(extension) ? undefined : decodeFileText(file);
  if (text !== undefined && (extension === "json" || /^\s*\{\s*"/.test(text)))
    return parseJsonText(file.name, text);
  if (text === undefined || isPastedTable(text)) {
    return parseTableRequest(await findTable(file, REQUEST_COLUMNS, options.maxLines), options);
  }
  if (text.includes("\0") || /^(%PDF|\{\\rtf)/.test(text)) {
    throw new InvalidInputError(
      `${file.name} is not plain text. Send a .txt, .csv, .xlsx, .pdf, .eml or .json file`,
    );
  }
  return { text: text.replace(/\r\n?/g, "\n").normalize("NFC") };
}

async function parseAndValidateRequest(
  file: InputFile,
  options: RequestOptions,
  depth: number,
): Promise<RequestInput> {
  assertSizeLimit(file.name, file.bytes.length, MAX_REQUEST_BYTES);
  if (file.bytes.length === 0) throw new InvalidInputError(`${file.name} is empty`);
  return parseInput(
    createRequestInputSchema(options.maxLines),
    await parseFileContent(file, options, depth),
    file.name,
  );
}

/** Reads a request from JSON, a CSV or Excel table, an e-mail, a PDF or plain text. */
export const readRequestFile = (file: InputFile, options: RequestOptions): Promise<RequestInput> =>
  parseAndValidateRequest(file, options, 0);

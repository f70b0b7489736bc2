import { CsvError, parse } from "csv-parse/sync";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { decodeFileText, type InputFile } from "./file.ts";
import { cleanText, getRowWidth, type Sheet } from "./sheet.ts";

/** The separator for a single-column file: a noncharacter, which no text contains. */
const NO_SEPARATOR = "\uffff";

const SEPARATORS = [",", ";", "\t", "|"];

/** The sample size for detecting the separator, large enough to include the header. */
const SAMPLE_SIZE = { characters: 64_000, rows: 100 };

const MAX_COLUMNS = 1000;
/** A spreadsheet may export all of its columns, including empty ones. */
const SPREADSHEET_COLUMN_COUNT = 16_384;

/** The CSV parser keeps a cell's quotes if a space follows the closing quote. */
const stripQuotes = (cell: string): string => /^"([^"]*)" +$/.exec(cell)?.[1] ?? cell;

/** A spreadsheet may export a million empty rows below its data. */
function trimTrailingEmptyRows(text: string): string {
  let end = text.length;
  while (end > 0 && ",;\t\r\n".includes(text.charAt(end - 1))) end -= 1;
  return text.slice(0, end) + (/^[^\r\n]{0,100}/.exec(text.slice(end))?.[0] ?? "");
}

function parseRows(
  text: string,
  delimiter: string,
  maxRows: number,
  isLenient = false,
): string[][] {
  // Without `ltrim`, a space after the separator would hide the next cell's opening quote.
  const rows = parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    ltrim: true,
    // The remainder of a longer row stays one cell, and `readCsv` rejects the row as too wide.
    ignore_last_delimiters: SPREADSHEET_COLUMN_COUNT + 1,
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_error: isLenient,
    to: maxRows,
  });
  return rows.map((row) =>
    row.map((cell) => cleanText(cell.endsWith(" ") ? stripQuotes(cell) : cell)),
  );
}

/** Parses up to `maxRows` rows, using the separator that `scoreSample` scores highest. */
export function readCsv(
  file: InputFile,
  scoreSample: (sample: Sheet) => number,
  maxRows: number,
): Sheet {
  const { name } = file;
  const fullText = decodeFileText(file);
  const [sepLine = "", declaredSeparator] = /^"?sep=(.)"?[,;\t]*(?:\r\n?|\n)/i.exec(fullText) ?? [];
  const text = trimTrailingEmptyRows(fullText.slice(sepLine.length));

  const sample = text.slice(0, SAMPLE_SIZE.characters);
  const candidates = [
    NO_SEPARATOR,
    ...SEPARATORS.filter((candidate) => sample.includes(candidate)),
  ];
  const scores = candidates.map((separator) =>
    scoreSample({ name, separator, rows: parseRows(sample, separator, SAMPLE_SIZE.rows, true) }),
  );
  const separator = declaredSeparator ?? candidates[scores.indexOf(Math.max(...scores))] ?? ",";
  try {
    const rows = parseRows(text, separator, maxRows);
    const tooWideRowIndex = rows.findIndex((cells) => getRowWidth(cells) > MAX_COLUMNS);
    if (tooWideRowIndex < 0) return { name, separator, rows };
    throw new InvalidInputError(
      `${name}, row ${tooWideRowIndex + 1}: can't be over ${MAX_COLUMNS} columns. Put each row on a line of its own`,
    );
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InvalidInputError(
      `${name}, row ${Number(error.records) + 1}: a quotation mark opens a cell and never closes it. ` +
        `Close it, or write "" for a quotation mark inside a cell`,
    );
  }
}

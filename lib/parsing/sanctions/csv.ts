import { CsvError, parse } from "csv-parse/sync";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { DOWNLOAD_AGAIN_HINT } from "./entry.ts";

/**
 * Parses a published CSV file. Unlike in a hand-made table, a row of a different length means that
 * the file is corrupt.
 */
export function parseCsvRows(fileName: string, text: string): string[][] {
  try {
    return parse(text, { skip_empty_lines: true });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InvalidInputError(
      `${fileName} can't be read at line ${String(error.lines)}. ${DOWNLOAD_AGAIN_HINT}`,
    );
  }
}

/**
 * Returns each row as a record keyed by `requiredHeaders`.
 * Throws if the first row lacks one of them.
 */
export function parseCsvRecords<Header extends string>(
  fileName: string,
  text: string,
  requiredHeaders: readonly Header[],
): Record<Header, string>[] {
  const [headers = [], ...rows] = parseCsvRows(fileName, text);
  const columns = requiredHeaders.map((header) => {
    const columnIndex = headers.findIndex(
      (actualHeader) => actualHeader.toLowerCase() === header.toLowerCase(),
    );
    if (columnIndex < 0)
      throw new InvalidInputError(`${fileName} has no column "${header}". ${DOWNLOAD_AGAIN_HINT}`);
    return [header, columnIndex] as const;
  });
  return rows.map(
    (row) =>
      Object.fromEntries(
        columns.map(([header, columnIndex]) => [header, row[columnIndex]]),
      ) as Record<Header, string>,
  );
}

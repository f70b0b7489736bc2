// Edits a hand-maintained CSV file, preserving its columns, notes, row order and number format.
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import * as z from "zod";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import { decodeFileText, getFileExtension, type InputFile } from "../../lib/parsing/files/file.ts";
import { type Column, toFieldLabel } from "../../lib/parsing/files/header.ts";
import { findTable, parseTableRows } from "../../lib/parsing/files/table.ts";
import { inferConventions } from "../../lib/parsing/literals/interpretations.ts";
import { parseNumber } from "../../lib/parsing/literals/numbers.ts";
import type { RowEdit } from "./merge.ts";

/** The value implied by a missing column, where an empty cell would mean something else. */
const IMPLIED_VALUES: Record<string, string> = { status: "approved" };

function formatCell(value: string, { kind }: Column, hasDecimalComma: boolean): string {
  if (kind === "money" || kind === "number") {
    // Pad three decimals to four,
    // because 1.250 could be read as one thousand two hundred and fifty.
    const number = /\.\d{3}$/.test(value) ? `${value}0` : value;
    return hasDecimalComma ? number.replace(".", ",") : number;
  }
  // A leading tab stops a spreadsheet from evaluating a formula. The table reader strips it.
  return /^[=+\-@]/.test(value) ? `\t${value}` : value;
}

/** Returns a copy of the CSV `file` with `edits` applied. Other formats are rejected. */
export async function applyTableEdits(
  file: InputFile,
  columns: Column[],
  edits: readonly RowEdit[],
): Promise<InputFile> {
  if (getFileExtension(file.name) !== "csv")
    throw new InvalidInputError(
      `${file.name} can't be edited by an import. Save it as CSV in its place`,
    );
  const { sheet, header } = await findTable(file, columns);
  const textHeadings = header.headings.map((heading) => ({
    ...heading,
    column: { ...heading.column, kind: "text" as const },
  }));
  const entries = parseTableRows(
    { sheet, header: { ...header, headings: textHeadings } },
    [],
    z.unknown(),
  );

  const [, sepLine = "", text = ""] =
    /^("?sep=[^\r\n]*(?:\r\n?|\n))?(.*)$/is.exec(decodeFileText(file)) ?? [];
  const delimiter = sheet.separator;
  const rows = parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    ltrim: true,
    relax_column_count: true,
    relax_quotes: true,
  });
  const headerRow = rows[header.index] ?? [];
  const columnIndexes = new Map(header.headings.map(({ column, index }) => [column.field, index]));
  const prices = rows.map(
    (cells) => parseNumber(cells[columnIndexes.get("price") ?? -1] ?? "")?.interpretations ?? {},
  );
  const [convention = delimiter === ";" ? "decimalComma" : "decimalPoint"] =
    inferConventions(prices);

  function ensureColumnIndex(field: string): number {
    const existingIndex = columnIndexes.get(field);
    if (existingIndex !== undefined) return existingIndex;
    const columnIndex = headerRow.push(toFieldLabel(field)) - 1;
    columnIndexes.set(field, columnIndex);
    for (const { row } of entries)
      (rows[row - 1] as string[])[columnIndex] = IMPLIED_VALUES[field] ?? "";
    return columnIndex;
  }

  const newRows: string[][] = [];
  for (const { index, values } of edits) {
    const cells = index === undefined ? [] : (rows[(entries[index]?.row ?? 0) - 1] as string[]);
    if (index === undefined) newRows.push(cells);
    for (const column of columns) {
      const value = values[column.field];
      if (value)
        cells[ensureColumnIndex(column.field)] = formatCell(
          value,
          column,
          convention === "decimalComma",
        );
    }
  }
  const insertionIndex = entries.at(-1)?.row ?? header.index + 1;
  const paddedRows = [
    ...rows.slice(0, insertionIndex),
    ...newRows,
    ...rows.slice(insertionIndex),
  ].map((cells, index) =>
    index > header.index && cells.some(Boolean)
      ? Array.from(
          { length: Math.max(headerRow.length, cells.length) },
          (_, columnIndex) => cells[columnIndex] ?? "",
        )
      : cells,
  );
  const body = stringify(paddedRows, {
    delimiter,
    record_delimiter: text.includes("\r\n") ? "windows" : "unix",
    quoted_match: /[\t\r\n]/,
  });
  // Without a byte order mark, Excel would not read the file as UTF-8.
  const byteOrderMark = file.bytes[0] === 0xef || /\P{ASCII}/u.test(body) ? "\ufeff" : "";
  return { name: file.name, bytes: Buffer.from(byteOrderMark + sepLine + body) };
}

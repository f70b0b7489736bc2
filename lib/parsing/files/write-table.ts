import { stringify } from "csv-stringify/sync";
import { getNumberConvention } from "../literals/numbers.ts";
import { escapeCell } from "./cell-escaping.ts";
import { isTextColumn } from "./cells.ts";
import { type Column, toFieldLabel } from "./header.ts";

export type RowFields = Readonly<Record<string, string | string[] | undefined>>;

/** Formats a field's value as text, joining a list with commas. */
export const formatFieldValue = (value: RowFields[string]): string =>
  Array.isArray(value) ? value.join(", ") : (value ?? "");

/**
 * Serializes `rows` as CSV that a spreadsheet in `locale` opens safely, and that `readTable` reads
 * back unchanged. `note` is the heading of an extra empty column, which `readTable` ignores.
 */
export function writeTable(
  columns: readonly Column[],
  rows: readonly RowFields[],
  { locale, note }: { locale?: string; note?: string },
): string {
  const hasDecimalComma = getNumberConvention(locale) === "decimalComma";
  function serializeCell(column: Column, row: RowFields): string {
    const text = formatFieldValue(row[column.field]);
    if (!text || column.kind === "date") return text;
    if (isTextColumn(column)) return escapeCell(text);
    const number = hasDecimalComma ? text.replace(".", ",") : text;
    return column.kind === "percent" ? `${number}%` : number;
  }
  const header = [...columns.map(({ field }) => toFieldLabel(field)), ...(note ? [note] : [])];
  const body = rows.map((row) =>
    header.map((_, index) => columns[index] && serializeCell(columns[index], row)),
  );
  return stringify([header, ...body], {
    // Without a byte order mark, Excel does not read the file as UTF-8.
    bom: true,
    delimiter: hasDecimalComma ? ";" : ",",
  });
}

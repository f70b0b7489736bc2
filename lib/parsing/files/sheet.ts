import { stripVTControlCharacters } from "node:util";

/** A cell stored as a number rather than text, so its value is unambiguous. */
export interface NumberCell {
  /** A plain decimal. A percentage is as displayed: 23 for 23%. */
  number: string;
  /** The currency sign in the cell's number format. */
  sign?: string;
  unit?: "%";
}

/** An empty cell is an empty string. */
export type Cell = string | NumberCell;

/** Rows of cells from a CSV file, a worksheet or a PDF table. */
export interface Sheet {
  /** The name used in messages. */
  name: string;
  /** Includes empty rows, so that a row's number is its index plus 1. */
  rows: Cell[][];
  /** The cell separator, if the source is a CSV file. */
  separator?: string;
  /** The count of rows before the first item of a PDF table, which has no row numbers. */
  rowNumberOffset?: number;
}

/** The maximum rows in a table: five times a large catalogue. */
export const MAX_ROWS = 500_000;

export const getCellText = (cell: Cell | undefined): string =>
  typeof cell === "object" ? cell.number : (cell ?? "");

/** Formats `cell` as displayed, including its currency sign or unit. */
export const formatCell = (cell: Cell): string =>
  typeof cell === "object" ? `${cell.sign ?? ""}${cell.number}${cell.unit ?? ""}` : cell;

/** Returns the cell count of `row`, ignoring trailing empty cells. */
export const getRowWidth = (row: readonly Cell[]): number => row.findLastIndex(Boolean) + 1;

/** Whether `cell` holds a formula error such as `#N/A` or `#DIV/0!`. */
export const isSpreadsheetError = (cell: Cell): boolean =>
  /^#(N\/A|NV|[A-Z/0]+[!?]|#+)$/.test(getCellText(cell));

const NEEDS_CLEANING = /[^ -~]| {2}|^[ =]| $/;

/** Normalizes `text` to one line with single spaces and no invisible characters. */
export function cleanText(text: string): string {
  if (!NEEDS_CLEANING.test(text)) return text;
  return stripVTControlCharacters(text)
    .replace(/[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g, "")
    .normalize("NFC")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .replace(/^="(.*)"$/, "$1"); // Exports write ="007" to keep leading zeros in Excel.
}

/** Quotes the text of `cell` for a message, truncated to 60 characters. */
export function quoteCell(cell: Cell): string {
  const text = formatCell(cell);
  return `"${text.length > 60 ? `${text.slice(0, 60)}…` : text}"`;
}

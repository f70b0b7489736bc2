// Extracts the rows below a table's header, and detects total and tax rows among them.
import { isCurrencySign } from "../literals/currency-signs.ts";
import { parseNumber } from "../literals/numbers.ts";
import type { Header } from "./header.ts";
import {
  type Cell,
  formatCell,
  getCellText,
  getRowWidth,
  isSpreadsheetError,
  type Sheet,
} from "./sheet.ts";

/** A row below the header. */
export interface BodyRow {
  /** The 1-based row number, as a spreadsheet shows it. */
  row: number;
  cells: Cell[];
  /** Set if the row summarizes the rows above it instead of holding data. */
  summaryKind?: "total" | "tax";
}

const TOTAL_LABEL = /\b(sub)?totals?\b|\bsum\b|summe\b|\bgesamt|\btota(al|le)\b/i;
const TAX_LABEL = /\b(vat|tax|gst|mwst|ust|tva|btw|iva)\b/i;
const TAX_QUALIFIER = /\b(ex|excl?|excluding|incl?|including|before|with|net|gross)\b/i;
/** The only words allowed in a summary row, so that the item "Total station" is not one. */
const SUMMARY_WORD =
  /^((sub)?totals?|\p{L}*summe|gesamt\p{L}*|tota(al|le)|sum|sub|grand|net|netto|gross|brutto|order|quote|amount|price|cost|value|due|payable|items?|lines?|rows?|ex|excl?|excluding|incl?|including|before|with|plus|at|of|sales|vat|tax|gst|mwst|ust|tva|btw|iva|ht|ttc)$/iu;
/** Matches a horizontal rule under a header, or a Markdown code fence. */
const DIVIDER = /^([-=_:+| ]*|```\w*)$/;

const isLabelOrNumber = (cell: Cell): boolean =>
  isSpreadsheetError(cell) ||
  (getCellText(cell).match(/\p{L}+/gu) ?? []).every(
    (word) => SUMMARY_WORD.test(word) || isCurrencySign(word),
  ) ||
  parseNumber(getCellText(cell)) !== undefined;

/** Classifies a row as a total (`Total excl. VAT`), a tax row (`VAT 23%`) or neither. */
export function detectSummaryKind(cells: readonly Cell[]): "total" | "tax" | undefined {
  const label = getCellText(cells.find(Boolean));
  if (label.startsWith("'")) return undefined;
  const isTotal = TOTAL_LABEL.test(label);
  const isTax = TAX_LABEL.test(label) && !TAX_QUALIFIER.test(label);
  if (!(isTotal || isTax) || !cells.every(isLabelOrNumber)) return undefined;
  // A row of several cells with no number is data: `total,Total` is a supplier.
  const filledCells = cells.filter(Boolean);
  if (filledCells.length > 1 && !filledCells.some((cell) => /[\d#]/.test(getCellText(cell))))
    return undefined;
  return isTax ? "tax" : "total";
}

/** Returns the rows below `header`, except empty rows, dividers and repeated headers. */
export function getBodyRows({ rows }: Sheet, header: Header): BodyRow[] {
  const body: BodyRow[] = [];
  const isMultiColumn = getRowWidth(header.cells) > 1;
  for (const [index, cells] of rows.entries()) {
    if (index <= header.index || cells.every((cell) => DIVIDER.test(getCellText(cell)))) continue;
    if (isMultiColumn && header.cells.every((cell, index) => cell === (cells[index] ?? "")))
      continue;
    const summaryKind = isMultiColumn ? detectSummaryKind(cells) : undefined;
    // `TAX,5000` is a cost centre's budget, unless it follows a summary row.
    const isData =
      summaryKind === "tax" &&
      !body.at(-1)?.summaryKind &&
      !/%|total/i.test(cells.map(formatCell).join());
    body.push({ row: index + 1, cells, summaryKind: isData ? undefined : summaryKind });
  }
  return body;
}

/** Whether an unquoted `separator` inside a cell shifted the rest of a CSV row to the right. */
export function hasOverflowCells(
  cells: readonly Cell[],
  header: Header,
  separator?: string,
): boolean {
  if (!separator) return false;
  if (getRowWidth(cells) > header.cells.length) return true;
  // A trailing separator is harmless, unless a decimal comma (`13,75`) may have caused it.
  return (
    (cells.length > header.cells.length || getRowWidth(cells) > getRowWidth(header.cells)) &&
    separator === "," &&
    cells.some(
      (cell, index) => /\d$/.test(getCellText(cell)) && /^\d/.test(getCellText(cells[index + 1])),
    )
  );
}

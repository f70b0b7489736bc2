// Escapes cells with an apostrophe, which makes a spreadsheet treat them as text. Unescaping
// removes it only where escaping would add it, so any text round-trips and `'t Hooft` is unchanged.
import { detectSummaryKind } from "./body.ts";

const FORMULA_START = "[=+\\-@＝＋－＠]";
const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";

const AUTO_CONVERTED = new RegExp(
  [
    `^(${FORMULA_START}|[#–—])`,
    // Leading zeros, long codes, exponents, fractions and dates. A short whole number is safe.
    "^(?![1-9]\\d{0,10}$)[(.,$€£]?\\d[\\d .,:/e+%)-]*$",
    `^(\\d{1,2}[ /-]?${MONTH}|(\\d{1,2}[ /-]?)?${MONTH}[ /-]?\\d{1,4})$`,
    "^(true|false)$",
  ].join("|"),
  "i",
);

/** Matches where a formula would start if the row were split at a different separator. */
const FORMULA_LOOKAHEAD = `(?=['\\s"]{0,1000}${FORMULA_START})`;
const UNESCAPED_SEPARATOR = new RegExp(`[;,]${FORMULA_LOOKAHEAD}`, "g");
const ESCAPED_SEPARATOR = new RegExp(`([;,])'${FORMULA_LOOKAHEAD}`, "g");

function needsEscaping(text: string): boolean {
  const unprefixedText = text.replace(/^'+/, "");
  // An unescaped row that starts with `Total` would be skipped as a summary row.
  return AUTO_CONVERTED.test(unprefixedText) || detectSummaryKind([unprefixedText]) !== undefined;
}

/** Escapes `text` so that a spreadsheet neither evaluates nor converts it. */
export const escapeCell = (text: string): string =>
  (needsEscaping(text) ? "'" : "") + text.replaceAll(UNESCAPED_SEPARATOR, "$&'");

/** The inverse of `escapeCell`. */
export function unescapeCell(cell: string): string {
  if (!cell.includes("'")) return cell;
  const text = cell.replaceAll(ESCAPED_SEPARATOR, "$1");
  return text.startsWith("'") && needsEscaping(text) ? text.slice(1) : text;
}

// Finds a table's header row, and maps its headings to column definitions.
import { isMisspelt } from "../../values/misspelling.ts";
import { isCurrencySign } from "../literals/currency-signs.ts";
import { type Cell, getCellText, getRowWidth, quoteCell, type Sheet } from "./sheet.ts";

/** The definition of a column that a table may have. */
export interface Column {
  /** The key in a row's values, and the primary heading: `unitPrice` is headed `unit price`. */
  field: string;
  /** Alternative headings. If a table has two of them, the one listed first is read. */
  synonyms?: readonly string[];
  /**
   * Defaults to `text`. The sign on `money` sets the row's `currency`, the word after a `quantity`
   * sets its `unit`, and a `list` is split at commas and semicolons.
   */
  kind?: "text" | "number" | "quantity" | "money" | "percent" | "date" | "list";
  required?: boolean;
  /** The value of an empty cell, if that differs from the column being absent. */
  blank?: string;
  /** Matches headings that may mean this column but are unsafe to assume: `price incl. VAT`. */
  resembles?: RegExp;
}

/** A column's position in a specific table. */
export interface Heading {
  column: Column;
  index: number;
  /** The currency or percent sign in the heading, which applies to its cells: `Price (€)`. */
  sign?: string;
}

export interface Header {
  /** The index in `Sheet.rows`. */
  index: number;
  cells: Cell[];
  headings: Heading[];
}

/** The header must be within this many rows, allowing for titles and addresses above it. */
export const MAX_HEADER_SEARCH_ROWS = 60;
const MAX_HEADING_LENGTH = 100;

/** Words in a heading that do not affect which column it names. */
const IGNORED_WORDS =
  /\b(optional|required|yyyy.mm.dd|(ex|exc|excl|excluding|before)\W+(vat|tax|gst))\b/g;

/** Converts a field name to its label: `unitPrice` becomes `unit price`. */
export const toFieldLabel = (field: string): string =>
  field.replace(/(?<=[a-z])[A-Z]/g, " $&").toLowerCase();

const normalizeHeading = (name: string): string =>
  name
    .normalize("NFKD")
    .toLowerCase()
    .replace(IGNORED_WORDS, "")
    .replace(/#|\b(no|nr|num)\b/g, "number")
    .replace("center", "centre")
    .replace(/[^\p{L}\p{N}]/gu, "");

/** Cached, because every candidate header row is compared with every column's keys. */
const columnKeyCache = new WeakMap<Column, string[]>();

function getColumnKeys(column: Column): string[] {
  return columnKeyCache.getOrInsertComputed(column, () =>
    [column.field, ...(column.synonyms ?? [])].map(normalizeHeading),
  );
}

/** Returns a heading's lookup keys, with and without its currency, and its sign. */
function parseHeading(text: string): { key: string; bareKey: string; sign?: string } {
  const words = text.slice(0, MAX_HEADING_LENGTH).split(/[\s()[\]_,/]+/);
  const currencySign = words.find(isCurrencySign);
  const textWithoutCurrency = words
    .filter((word) => word !== currencySign && word !== "in")
    .join(" ");
  const sign = text.includes("%") ? "%" : currencySign;
  return {
    key: normalizeHeading(words.join(" ")),
    bareKey: normalizeHeading(textWithoutCurrency),
    sign,
  };
}

/** Returns a heading for each of `columns` that one of `cells` names. */
export function matchHeadings(cells: readonly Cell[], columns: readonly Column[]): Heading[] {
  const parsedCells = cells.map((cell) => (cell ? parseHeading(getCellText(cell)) : undefined));
  const headings: Heading[] = [];
  for (const column of columns) {
    const index = getColumnKeys(column)
      .map((key) =>
        parsedCells.findIndex(
          (parsedCell, index) =>
            (parsedCell?.key === key || (column.kind === "money" && parsedCell?.bareKey === key)) &&
            !headings.some((heading) => heading.index === index),
        ),
      )
      .find((index) => index >= 0);
    if (index !== undefined) headings.push({ column, index, sign: parsedCells[index]?.sign });
  }
  return headings;
}

/** Finds the row that names the most columns. Ties go to the first that is as wide as the table. */
export function findHeader({ rows }: Sheet, columns: readonly Column[]): Header | undefined {
  const topRows = rows.slice(0, MAX_HEADER_SEARCH_ROWS);
  const candidates = topRows.map((cells, index) => ({
    index,
    cells,
    headings: matchHeadings(cells, columns),
  }));
  const maxHeadingCount = Math.max(1, ...candidates.map(({ headings }) => headings.length));
  const bestCandidates = candidates.filter(({ headings }) => headings.length === maxHeadingCount);
  const widths = topRows.map(getRowWidth).filter(Boolean);
  const medianWidth = widths.toSorted((a, b) => a - b)[Math.floor(widths.length / 2)] ?? 0;
  return bestCandidates.find(({ cells }) => getRowWidth(cells) >= medianWidth) ?? bestCandidates[0];
}

/** Returns a message for each column that is missing, duplicated or probably misspelt. */
export function listHeaderProblems(
  { cells, headings }: Header,
  columns: readonly Column[],
): string[] {
  const absentColumns = columns.filter(
    (column) => !headings.some((heading) => heading.column === column),
  );
  const matchedKeys = new Set(
    headings.map(({ index }) => normalizeHeading(getCellText(cells[index]))),
  );
  const suggestedColumns = new Set<Column>();

  const problems = cells.flatMap((cell, index) => {
    const text = getCellText(cell).slice(0, MAX_HEADING_LENGTH);
    const key = normalizeHeading(text);
    if (!key || /^note/i.test(text) || headings.some((heading) => heading.index === index))
      return [];
    if (matchedKeys.has(key)) return [`there are two columns named ${quoteCell(cell)}. Remove one`];
    if (columns.some((column) => getColumnKeys(column).includes(key))) return [];
    const suggestion = absentColumns.find(
      (column) =>
        column.resembles?.test(text) || getColumnKeys(column).some((name) => isMisspelt(key, name)),
    );
    if (!suggestion) return [];
    suggestedColumns.add(suggestion);
    return [
      `the column ${quoteCell(cell)} is not known. If it is the ${toFieldLabel(suggestion.field)}, name it ` +
        `"${toFieldLabel(suggestion.field)}". To have it ignored, start its name with "note"`,
    ];
  });
  const missingColumns = absentColumns.filter(
    (column) => column.required && !suggestedColumns.has(column),
  );
  return [
    ...problems,
    ...missingColumns.map(({ field }) => `there is no "${toFieldLabel(field)}" column`),
  ];
}

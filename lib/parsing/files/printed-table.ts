import { parseNumber } from "../literals/numbers.ts";
import { detectSummaryKind } from "./body.ts";
import { type Column, type Heading, matchHeadings } from "./header.ts";
import { getLineText, type Phrase, type PrintedLine } from "./pdf.ts";

/** A table reconstructed from the positions of text in a PDF. */
export interface PrintedTable {
  linesAboveHeader: PrintedLine[];
  header: string[];
  headings: Heading[];
  /** Cells align with `header`, except that a summary row has its label first and its amount last. */
  rows: string[][];
}

/** The maximum distance between two lines of the same cell. */
const MAX_LINE_SPACING_EM = 1.65;
/** Two-line headings beside vertically centred one-line headings make three lines. */
const MAX_HEADER_LINES = 3;
/** More columns than fit on any page. */
const MAX_COLUMNS = 40;

const getPhraseTexts = (phrases: readonly Phrase[]): string[] => phrases.map(({ text }) => text);
const joinTexts = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join(" ");

/** Returns the horizontal overlap in points, which is negative if there is a gap. */
const measureOverlap = (a: Phrase, b: Phrase): number =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left);

const mergeExtents = (a: Phrase, b: Phrase): Omit<Phrase, "text"> => ({
  left: Math.min(a.left, b.left),
  right: Math.max(a.right, b.right),
});

const measureLineGap = (upper: PrintedLine, lower: PrintedLine): number =>
  upper.page === lower.page ? (upper.y - lower.y) / lower.fontSize : Infinity;

/** Merges vertically overlapping phrases, for a header with `Unit` printed above `price`. */
function mergeStackedLines(lines: readonly PrintedLine[]): Phrase[] {
  const phrases: Phrase[] = [];
  for (const phrase of lines.flatMap((line) => line.phrases)) {
    const phraseAbove = phrases.find((candidate) => measureOverlap(candidate, phrase) > 0);
    if (phraseAbove)
      Object.assign(phraseAbove, mergeExtents(phraseAbove, phrase), {
        text: joinTexts(phraseAbove.text, phrase.text),
      });
    else phrases.push({ ...phrase });
  }
  return phrases.toSorted((a, b) => a.left - b.left);
}

interface PrintedHeader {
  phrases: Phrase[];
  /** The header's line indexes are `start` (inclusive) to `end` (exclusive). */
  start: number;
  end: number;
}

/** Finds the first header that names a quantity and an item, maximizing the columns matched. */
function findPrintedHeader(
  lines: readonly PrintedLine[],
  columns: readonly Column[],
): PrintedHeader | undefined {
  let best: (PrintedHeader & { fieldCount: number }) | undefined;
  for (let start = 0; start < (best?.end ?? lines.length); start += 1) {
    const headerLines: PrintedLine[] = [];
    for (const line of lines.slice(start, start + MAX_HEADER_LINES)) {
      const isApart = measureLineGap(headerLines.at(-1) ?? line, line) > MAX_LINE_SPACING_EM;
      if (isApart || line.phrases.length > MAX_COLUMNS || /\d/.test(getLineText(line))) break;
      headerLines.push(line);
      const phrases = mergeStackedLines(headerLines);
      const fields = matchHeadings(getPhraseTexts(phrases), columns).map(
        ({ column }) => column.field,
      );
      const isHeader =
        fields.includes("quantity") &&
        ["description", "sku"].some((field) => fields.includes(field));
      const end = start + headerLines.length;
      if (
        isHeader &&
        (fields.length > (best?.fieldCount ?? 0) ||
          (fields.length === best?.fieldCount && end > best.end))
      ) {
        best = { phrases, start, end, fieldCount: fields.length };
      }
    }
  }
  return best;
}

/** Widens each heading's extent to include the phrases that overlap only that column. */
function computeColumnExtents(header: readonly Phrase[], lines: readonly PrintedLine[]): Phrase[] {
  const columns = header.map((heading) => ({ ...heading }));
  for (const phrase of lines.flatMap(({ phrases }) => phrases)) {
    const [column, secondColumn] = columns.filter((column) => measureOverlap(column, phrase) > 0);
    if (column && !secondColumn) Object.assign(column, mergeExtents(column, phrase));
  }
  return columns;
}

/** Assigns each phrase to the column that it overlaps most, or else the nearest one. */
function splitLineIntoCells({ phrases }: PrintedLine, columns: readonly Phrase[]): string[] {
  const cells = columns.map(() => "");
  for (const phrase of phrases) {
    const overlaps = columns.map((column) => measureOverlap(column, phrase));
    const index = overlaps.indexOf(Math.max(...overlaps));
    cells[index] = joinTexts(cells[index], phrase.text);
  }
  return cells;
}

/** Groups nearby lines into rows. Each row has one anchor: the line with its numbers. */
function groupIntoRows(
  lines: readonly PrintedLine[],
  hasNumbers: (line: PrintedLine) => boolean,
): PrintedLine[][] {
  const anchorIndexes = lines.flatMap((line, index) => (hasNumbers(line) ? [index] : []));
  const gaps = lines.map((line, index) => measureLineGap(lines[index - 1] ?? line, line));
  // Rows split at the widest gap between their anchors, or at the last of equal gaps.
  const starts = anchorIndexes.map((anchor, index) => {
    let start = anchor;
    for (let lineIndex = anchor; lineIndex > (anchorIndexes[index - 1] ?? -1); lineIndex -= 1) {
      const [currentGap = 0, widestGap = 0] = [
        lineIndex === 0 ? Infinity : gaps[lineIndex],
        gaps[start],
      ];
      if (currentGap > widestGap + 0.1) start = lineIndex;
      if (currentGap > MAX_LINE_SPACING_EM) break;
    }
    return start;
  });
  return anchorIndexes.map((anchor, index) => {
    let end = anchor + 1;
    while (end < (starts[index + 1] ?? lines.length) && (gaps[end] ?? 0) <= MAX_LINE_SPACING_EM)
      end += 1;
    return lines.slice(starts[index], end);
  });
}

/** Extracts the item table, which may span pages. Returns undefined if there is none. */
export function extractPrintedTable(
  lines: readonly PrintedLine[],
  columns: readonly Column[],
): PrintedTable | undefined {
  const firstHeader = findPrintedHeader(lines, columns);
  if (!firstHeader) return undefined;
  const header = getPhraseTexts(firstHeader.phrases);
  const headings = matchHeadings(header, columns);
  const numericHeadings = headings.filter(
    ({ column }) => column.kind === "money" || column.kind === "quantity",
  );

  const isSummaryLine = (line: PrintedLine): boolean =>
    /\d/.test(getLineText(line)) && detectSummaryKind(getPhraseTexts(line.phrases)) !== undefined;
  const hasNumbers = (line: PrintedLine): boolean => {
    const cells = splitLineIntoCells(line, firstHeader.phrases);
    return (
      isSummaryLine(line) || numericHeadings.some(({ index }) => parseNumber(cells[index] ?? ""))
    );
  };

  // On a page that repeats the header, the rows start below it.
  const pages = Map.groupBy(lines.slice(firstHeader.start), ({ page }) => page);
  const rowLines = [...pages.values()].flatMap((page) =>
    groupIntoRows(page.slice(findPrintedHeader(page, columns)?.end), hasNumbers),
  );
  const extents = computeColumnExtents(
    firstHeader.phrases,
    rowLines.filter((row) => !row.some(isSummaryLine)).flat(),
  );
  const rows = rowLines.map((row) => {
    const summaryLine = row.find(isSummaryLine);
    if (summaryLine) return getPhraseTexts(summaryLine.phrases);
    const cellsByLine = row.map((line) => splitLineIntoCells(line, extents));
    return header.map((_, index) => joinTexts(...cellsByLine.map((cells) => cells[index])));
  });

  // Terms and bank details follow the last total, and their numbers are not items.
  const lastSummaryIndex = rows.findLastIndex(detectSummaryKind);
  const isItemRow = (cells: string[]): boolean =>
    numericHeadings.every(({ index }) => parseNumber(cells[index] ?? ""));
  return {
    linesAboveHeader: lines.slice(0, firstHeader.start),
    header,
    headings,
    rows: rows.filter(
      (cells, index) => lastSummaryIndex < 0 || index <= lastSummaryIndex || isItemRow(cells),
    ),
  };
}

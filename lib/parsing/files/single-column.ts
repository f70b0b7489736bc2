// Reads one column of a table with an unknown layout, or a plain list.
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { getBodyRows, hasOverflowCells } from "./body.ts";
import { parseCellNumber } from "./cells.ts";
import { REQUEST_COLUMNS, SUPPLIER_COLUMNS } from "./columns.ts";
import { getFileExtension, type InputFile } from "./file.ts";
import { type Column, findHeader, matchHeadings } from "./header.ts";
import { type Cell, getCellText, getRowWidth, quoteCell, type Sheet } from "./sheet.ts";
import { areSheetsEmpty, readSheets, scoreHeader, selectTable, type Table } from "./table.ts";

const createMissingColumnError = (
  sourceName: string,
  field: string,
  headerCells: readonly Cell[],
): InvalidInputError =>
  new InvalidInputError(
    `${sourceName} has no "${field}" column. Name one with --column: ` +
      headerCells.filter(Boolean).slice(0, 20).map(quoteCell).join(", "),
  );

/** Moves the header of `table` down one row if the detected row only names column groups. */
function skipGroupHeader(table: Table, column: Column): Table {
  const { sheet, header } = table;
  const cells = sheet.rows[header.index + 1] ?? [];
  if (getRowWidth(cells) < 2 || cells.some((cell) => cell && parseCellNumber(cell))) return table;
  const columnIndex = header.headings[0]?.index ?? 0;
  const [heading] = matchHeadings(cells, [column]);
  // A group's name is a merged cell, so it is saved with empty cells after it.
  const isMergedCell =
    !header.cells[columnIndex + 1] &&
    cells[columnIndex + 1] &&
    getRowWidth(header.cells) > columnIndex + 1;
  if (heading && (isMergedCell || heading.index === columnIndex))
    return { sheet, header: { index: header.index + 1, cells, headings: [heading] } };
  if (isMergedCell) throw createMissingColumnError(sheet.name, column.field, cells);

  // A synonym such as "Service" may be a value in the first data row,
  // but `field` is unlikely to be.
  if (matchHeadings(cells, [{ field: column.field }]).length === 0) return table;
  throw new InvalidInputError(
    `${sheet.name}: row ${header.index + 1} and the next could each be the header. ` +
      `Remove one, or name the column with --column`,
  );
}

/** Whether over 80% of the other rows have as many cells as the first row. */
function isTabular({ rows }: Sheet): boolean {
  const [firstRow = [], ...otherRows] = rows.filter((cells) => getRowWidth(cells) > 0);
  const sameWidthRows = otherRows.filter((cells) => cells.length === firstRow.length);
  return getRowWidth(firstRow) > 1 && sameWidthRows.length > otherRows.length * 0.8;
}

/**
 * Returns the non-empty cells of one column: `selector.column` if set, otherwise a column named in
 * `selector.synonyms`, otherwise the only column. A list with no header is read in full.
 */
export async function readColumn(
  file: InputFile,
  selector: { column?: string; synonyms: readonly string[] },
): Promise<{ row: number; text: string }[]> {
  const [field = "", ...synonyms] = selector.column ? [selector.column] : selector.synonyms;
  const column = { field, synonyms };
  const columns = [column];
  const mayBeTable = getFileExtension(file.name) !== "txt";
  const sheets = await readSheets(
    file,
    (sample) => scoreHeader(sample, columns) || Number(mayBeTable && isTabular(sample)) / 2,
  );
  if (areSheetsEmpty(sheets)) throw new InvalidInputError(`${file.name} is empty`);

  const table = selectTable(sheets, columns);
  if (table && !isListEntry(table)) {
    const { sheet, header } = selector.column ? table : skipGroupHeader(table, column);
    const body = getBodyRows(sheet, header);
    // Only trailing rows are dropped as totals, because a company may be named "Total".
    return body
      .slice(0, body.findLastIndex(({ summaryKind }) => !summaryKind) + 1)
      .flatMap(({ row, cells }) => {
        if (hasOverflowCells(cells, header, sheet.separator)) {
          throw new InvalidInputError(
            `${sheet.name}, row ${row}: has more cells than the header names`,
          );
        }
        const text = getCellText(cells[header.headings[0]?.index ?? 0]);
        return text ? [{ row, text }] : [];
      });
  }

  const sheet = sheets.find((candidate) => !areSheetsEmpty([candidate])) as Sheet;
  const { rows } = sheet;
  const isList = rows.every((cells) => cells.filter(Boolean).length <= 1);
  if (selector.column || !isList) {
    const headerCells = rows.find((cells) => getRowWidth(cells) > (isList ? 0 : 1)) ?? [];
    throw createMissingColumnError(file.name, field, headerCells);
  }
  const knownHeader = findHeader(sheet, [...REQUEST_COLUMNS, ...SUPPLIER_COLUMNS]);
  if (knownHeader && !isListEntry({ sheet, header: knownHeader }))
    throw createMissingColumnError(file.name, field, knownHeader.cells);
  return rows.flatMap((cells, index) =>
    cells.filter(Boolean).map((cell) => ({ row: index + 1, text: getCellText(cell) })),
  );
}

/** Whether the detected header is really a list entry, with other entries above it. */
const isListEntry = ({ sheet, header }: Table): boolean =>
  header.cells.length === 1 &&
  header.index > 0 &&
  (header.index > 3 || getRowWidth(sheet.rows[header.index - 1] ?? []) > 0);

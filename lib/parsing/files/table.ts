// Finds a table in a CSV or Excel file, and parses its rows against a schema.
import type * as z from "zod";
import {
  createInvalidInputError,
  formatIssueMessage,
  InvalidInputError,
  listFieldProblems,
} from "../../../contracts/invalid-input.ts";
import { getBodyRows, hasOverflowCells } from "./body.ts";
import { type CellOptions, createCellReaders, type RowValues } from "./cells.ts";
import { readCsv } from "./csv.ts";
import { assertSizeLimit, type InputFile, MEGABYTE } from "./file.ts";
import {
  type Column,
  findHeader,
  type Header,
  listHeaderProblems,
  MAX_HEADER_SEARCH_ROWS,
  toFieldLabel,
} from "./header.ts";
import { getRowWidth, MAX_ROWS, quoteCell, type Sheet } from "./sheet.ts";

export type { Column, RowValues };

export interface Row<T> {
  /** The 1-based row number, as a spreadsheet shows it. */
  row: number;
  values: T;
}

export interface TableOptions extends CellOptions {
  maxRows?: number;
}

/** A sheet and the header row where its table starts. */
export interface Table {
  sheet: Sheet;
  header: Header;
}

const MAX_TABLE_BYTES = 50 * MEGABYTE;
/** Rows allowed beyond `maxRows` for titles, totals and empty rows. */
const EXTRA_ROW_ALLOWANCE = 10_000;

const hasSignature = ({ bytes }: InputFile, signature: number[]): boolean =>
  signature.every((byte, index) => bytes[index] === byte);

const isWorkbook = (file: InputFile): boolean => hasSignature(file, [0x50, 0x4b, 3, 4]);

/** Reads a workbook's sheets, or a CSV file as one sheet. `scoreSample` picks the CSV separator. */
export async function readSheets(
  file: InputFile,
  scoreSample: (sample: Sheet) => number,
  maxRows = MAX_ROWS,
): Promise<Sheet[]> {
  assertSizeLimit(file.name, file.bytes.length, MAX_TABLE_BYTES);
  if (isWorkbook(file)) return (await import("./excel.ts")).readExcel(file);
  if (hasSignature(file, [0xd0, 0xcf, 0x11, 0xe0])) {
    throw new InvalidInputError(
      `${file.name} is in Excel's old format, or has a password. Save it as plain .xlsx or CSV`,
    );
  }
  const sheet = readCsv(file, scoreSample, maxRows + EXTRA_ROW_ALLOWANCE);
  if (sheet.rows.length === maxRows + EXTRA_ROW_ALLOWANCE)
    throw createTooManyRowsError(file.name, maxRows);
  return [sheet];
}

const createTooManyRowsError = (name: string, maxRows: number): InvalidInputError =>
  new InvalidInputError(`${name} can't be over ${maxRows} rows. Split it into several`);

/** Scores the header of `sheet` by its recognized columns, with its cell count as tie-breaker. */
export function scoreHeader(sheet: Sheet, columns: readonly Column[]): number {
  const header = findHeader(sheet, columns);
  return header ? header.headings.length + 1 - 1 / header.cells.length : 0;
}

/** Returns the one table among `sheets` that has `columns`, if any. Throws if it is ambiguous. */
export function selectTable(
  sheets: readonly Sheet[],
  columns: readonly Column[],
): Table | undefined {
  const tables = sheets.flatMap((sheet) => {
    const header = findHeader(sheet, columns);
    return header ? [{ sheet, header }] : [];
  });
  if (tables.length < 2) return tables[0];
  // A cover sheet may have a single cell that matches a heading.
  const hasCompleteHeader = ({ header }: Table): boolean =>
    header.headings.length > 1 &&
    columns.every(
      (column) => !column.required || header.headings.some((heading) => heading.column === column),
    );
  const nonEmptyTables = tables.filter(
    ({ sheet, header }) => getBodyRows(sheet, header).length > 0,
  );
  const [table = tables[0], alternative] = nonEmptyTables.some(hasCompleteHeader)
    ? nonEmptyTables.filter(hasCompleteHeader)
    : nonEmptyTables;
  if (!table || !alternative) return table;
  throw new InvalidInputError(
    `${table.sheet.name} and ${alternative.sheet.name} could each be the table. Remove or hide one`,
  );
}

export const areSheetsEmpty = (sheets: readonly Sheet[]): boolean =>
  sheets.every(({ rows }) => rows.every((cells) => getRowWidth(cells) === 0));

/** Finds the table in a CSV or Excel file by its column names. Throws if there is none. */
export async function findTable(
  file: InputFile,
  columns: readonly Column[],
  maxRows?: number,
): Promise<Table> {
  const sheets = await readSheets(file, (sample) => scoreHeader(sample, columns), maxRows);
  const table = selectTable(sheets, columns);
  if (table) return table;
  if (areSheetsEmpty(sheets)) throw new InvalidInputError(`${file.name} is empty`);
  const names = columns.slice(0, 4).map(({ field }) => toFieldLabel(field));
  throw new InvalidInputError(
    `${file.name} needs a header row, with names such as ${names.join(", ")}`,
  );
}

/** Returns the header that `findTable` would find, parsing only the top rows of a CSV file. */
export async function readTableHeader(
  file: InputFile,
  columns: readonly Column[],
): Promise<Header | undefined> {
  if (isWorkbook(file)) return (await findTable(file, columns)).header;
  return findHeader(
    readCsv(file, (sample) => scoreHeader(sample, columns), MAX_HEADER_SEARCH_ROWS),
    columns,
  );
}

/** Parses the table's rows with `schema`. Throws an `InvalidInputError` that lists the invalid rows. */
export function parseTableRows<T>(
  { sheet, header }: Table,
  columns: readonly Column[],
  schema: z.ZodType<T>,
  { maxRows = MAX_ROWS, ...options }: TableOptions = {},
): Row<T>[] {
  const { name, separator, rowNumberOffset = 0 } = sheet;
  const formatProblem = (row: number, problem: string): string =>
    row > rowNumberOffset
      ? `${name}, row ${row - rowNumberOffset}: ${problem}`
      : `${name}: ${problem}`;
  const problems = listHeaderProblems(header, columns).map((problem) =>
    formatProblem(header.index + 1, problem),
  );
  if (problems.length > 0) throw createInvalidInputError(problems);

  const body = getBodyRows(sheet, header).filter(({ summaryKind }) => !summaryKind);
  if (body.length > maxRows) throw createTooManyRowsError(name, maxRows);
  const readers = createCellReaders(
    header.headings,
    body.map(({ cells }) => cells),
    { ...options, separator },
  );

  const rows: Row<T>[] = [];
  for (const { row, cells } of body) {
    if (hasOverflowCells(cells, header, separator)) {
      const advice = `Put quotation marks around any cell that holds a ${JSON.stringify(separator)}`;
      problems.push(
        formatProblem(row, `has ${cells.length} cells, more than the header names. ${advice}`),
      );
      continue;
    }
    const values: RowValues = {};
    const invalidFields: string[] = [];
    const reportProblem = (field: string, message: string): void => {
      const cell = cells[header.headings.find(({ column }) => column.field === field)?.index ?? -1];
      problems.push(
        formatProblem(
          row,
          [toFieldLabel(field), cell && quoteCell(cell), message].filter(Boolean).join(" "),
        ),
      );
    };
    for (const [{ column, index }, readCell] of readers) {
      const cell = cells[index];
      const problem = cell && readCell(cell, values);
      if (!problem) continue;
      reportProblem(column.field, problem);
      invalidFields.push(column.field);
    }
    if (Object.keys(values).length === 0) continue;
    for (const { column } of header.headings) {
      if (column.blank) values[column.field] ??= column.blank;
    }

    const parsed = schema.safeParse(values, { error: formatIssueMessage });
    if (parsed.success) rows.push({ row, values: parsed.data });
    for (const { path, message } of parsed.error ? listFieldProblems(parsed.error) : []) {
      const field = String(path[0] ?? "");
      if (!invalidFields.includes(field)) reportProblem(field, message);
    }
  }
  if (problems.length > 0) throw createInvalidInputError(problems);
  return rows;
}

/** Reads a CSV or Excel file in any supported encoding, and parses its rows with `schema`. */
export async function readTable<T>(
  file: InputFile,
  columns: readonly Column[],
  schema: z.ZodType<T>,
  options: TableOptions = {},
): Promise<Row<T>[]> {
  return parseTableRows(await findTable(file, columns, options.maxRows), columns, schema, options);
}

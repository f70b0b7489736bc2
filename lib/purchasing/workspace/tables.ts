// Identifies and compares the rows of the workspace's tables across versions.
import Big from "big.js";
import type * as z from "zod";
import { parseInput } from "../../../contracts/invalid-input.ts";
import type { ListedParty } from "../../../contracts/workspace/lists.ts";
import { Budget, Offer, Supplier, type TableName } from "../../../contracts/workspace/tables.ts";
import { isTextColumn } from "../../parsing/files/cells.ts";
import {
  BUDGET_COLUMNS,
  CATALOGUE_COLUMNS,
  PEOPLE_COLUMNS,
  SUPPLIER_COLUMNS,
} from "../../parsing/files/columns.ts";
import type { Column } from "../../parsing/files/header.ts";
import { cleanText } from "../../parsing/files/sheet.ts";
import { formatFieldValue, type RowFields } from "../../parsing/files/write-table.ts";
import { PersonRow, WORKSPACE_FILE_NAMES } from "../../parsing/workspace/workspace.ts";
import { normalizeName } from "../../values/names.ts";

export interface RowLayout {
  columns: readonly Column[];
  /** The fields that identify a row. */
  identity: readonly string[];
}

interface TableDefinition extends RowLayout {
  file: string;
  schema: z.ZodType<RowFields>;
}

function defineTable(
  name: TableName,
  columns: Column[],
  schema: z.ZodObject,
  identity: string[],
): TableDefinition {
  return {
    file: WORKSPACE_FILE_NAMES[name][0],
    columns: columns.filter(({ field }) => field in schema.shape),
    schema: schema as z.ZodType<RowFields>,
    identity,
  };
}

export const TABLES: Record<TableName, TableDefinition> = {
  people: defineTable("people", PEOPLE_COLUMNS, PersonRow, ["id"]),
  suppliers: defineTable("suppliers", SUPPLIER_COLUMNS, Supplier, ["id"]),
  catalogue: defineTable("catalogue", CATALOGUE_COLUMNS, Offer, [
    "sku",
    "supplier",
    "fromQuantity",
  ]),
  budgets: defineTable("budgets", BUDGET_COLUMNS, Budget, ["costCentre", "from"]),
};

const toCellValue = (value: unknown): unknown =>
  Array.isArray(value)
    ? value.map(toCellValue)
    : typeof value === "string"
      ? cleanText(value.toWellFormed())
      : value;

/** Validates a manually entered row as if it had been read from a file. */
export function parseTableRow(name: TableName, enteredFields: object): RowFields {
  const cells = Object.entries(enteredFields).map(([field, value]) => [field, toCellValue(value)]);
  return parseInput(TABLES[name].schema, Object.fromEntries(cells), "The row");
}

/** The layout of a sanctions list that is a workspace file. */
export const SANCTIONS_LIST_LAYOUT: RowLayout = {
  columns: [{ field: "id" }, { field: "name" }, { field: "country" }, { field: "aliases" }],
  identity: ["id"],
};

export const toSanctionsListRows = (entries: readonly ListedParty[] = []): RowFields[] =>
  entries.map(({ id, names: [name, ...aliases], country }) => ({
    id,
    name,
    country,
    aliases: aliases.join("; "),
  }));

export const isNumericColumn = (column: Column): boolean =>
  !isTextColumn(column) && column.kind !== "date";

/**
 * Lists the columns in which two rows differ. Numbers are compared by value, because a spreadsheet
 * saves 189.00 as 189.
 */
export const listChangedColumns = (
  { columns }: RowLayout,
  left: RowFields = {},
  right: RowFields = {},
): Column[] =>
  columns.filter((column) => {
    const [leftText, rightText] = [
      formatFieldValue(left[column.field]),
      formatFieldValue(right[column.field]),
    ];
    return (
      leftText !== rightText &&
      !(leftText && rightText && isNumericColumn(column) && new Big(leftText).eq(rightText))
    );
  });

export const isSameRow = (layout: RowLayout, left?: RowFields, right?: RowFields): boolean =>
  listChangedColumns(layout, left, right).length === 0;

export const isSameTable = (
  layout: RowLayout,
  left: readonly RowFields[],
  right: readonly RowFields[],
): boolean =>
  left === right ||
  (left.length === right.length &&
    left.every((row, index) => isSameRow(layout, row, right[index])));

/** Formats a row's display name: `PPR-A4 · alder · 100`. */
export const formatRowName = ({ identity }: RowLayout, row: RowFields): string =>
  identity.flatMap((field) => row[field] ?? []).join(" · ");

/**
 * Builds a row's key. `occurrence` numbers rows with the same name, which only a catalogue or a
 * sanctions list can have.
 */
export const buildRowKey = (layout: RowLayout, row: RowFields, occurrence = 1): string =>
  `${occurrence}:${normalizeName(formatRowName(layout, row))}`;

/** Indexes `rows` by unique key, preserving their order. */
export function indexRowsByKey(
  layout: RowLayout,
  rows: readonly RowFields[],
): Map<string, RowFields> {
  const counts = new Map<string, number>();
  return new Map(
    rows.map((row) => {
      const firstKey = buildRowKey(layout, row);
      const occurrence = (counts.get(firstKey) ?? 0) + 1;
      counts.set(firstKey, occurrence);
      return [occurrence === 1 ? firstKey : buildRowKey(layout, row, occurrence), row];
    }),
  );
}

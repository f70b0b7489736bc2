// Converts between a workspace table row and form fields.
import { SupplierStatus, type TableName } from "../../../contracts/workspace/tables.ts";
import { toFieldLabel } from "../../../lib/parsing/files/header.ts";
import { formatFieldValue, type RowFields } from "../../../lib/parsing/files/write-table.ts";
import { isNumericColumn, TABLES } from "../../../lib/purchasing/workspace/tables.ts";
import { formatNumberField, type FormValues, parseNumberField } from "./form.ts";

export const buildRowFieldName = (field: string): string => `row.${field}`;

/** The initial values of a new row. */
const NEW_ROW_DEFAULTS: RowFields = { status: SupplierStatus.enum.new };

export const toRowForm = (table: TableName, row = NEW_ROW_DEFAULTS, locale?: string): FormValues =>
  Object.fromEntries(
    TABLES[table].columns.map((column) => {
      const text = formatFieldValue(row[column.field]);
      return [
        buildRowFieldName(column.field),
        text && isNumericColumn(column) ? formatNumberField(text, locale) : text,
      ];
    }),
  );

export const parseRowForm = (table: TableName, form: FormValues, locale?: string): RowFields =>
  Object.fromEntries(
    TABLES[table].columns.map((column) => {
      const { field, kind } = column;
      const text = form[buildRowFieldName(field)];
      if (kind === "list") return [field, text?.split(/[,;|]/).filter((item) => item.trim())];
      return [
        field,
        text && isNumericColumn(column)
          ? parseNumberField(text, `The ${toFieldLabel(field)}`, locale)
          : text,
      ];
    }),
  );

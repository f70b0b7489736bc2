// Parses a table, and the form fields and totals around it, into a request.
import * as z from "zod";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { type RequestInput, RequestLineInput } from "../../../contracts/purchasing/request.ts";
import { createTextSchema, IsoDate } from "../../../contracts/values.ts";
import type { Supplier } from "../../../contracts/workspace/tables.ts";
import {
  findLocaleCurrency,
  isCurrencySign,
  resolveCurrencySign,
} from "../literals/currency-signs.ts";
import { MAX_REASON_LENGTH, truncateReason } from "../reason.ts";
import { getBodyRows } from "./body.ts";
import { parseCellNumber } from "./cells.ts";
import { REQUEST_COLUMNS } from "./columns.ts";
import { matchHeadings } from "./header.ts";
import { createEntryLookup } from "./references.ts";
import { type Cell, formatCell, getCellText } from "./sheet.ts";
import { parseTableRows, type RowValues, type Table, type TableOptions } from "./table.ts";

export interface RequestOptions {
  locale?: string;
  maxLines: number;
  /** Used to resolve `$` to the supplier's currency, and to match a quote's letterhead. */
  suppliers?: readonly Supplier[];
}

const requestLevelFields = {
  neededBy: IsoDate.optional(),
  reason: createTextSchema(MAX_REASON_LENGTH).optional(),
  singleSource: createTextSchema(MAX_REASON_LENGTH).optional(),
};

const RequestRow = RequestLineInput.safeExtend(requestLevelFields);

/** The fields that a form states once, above its table. */
const FormFields = z.object(RequestRow.shape).pick({
  supplier: true,
  currency: true,
  costCentre: true,
  neededBy: true,
  reason: true,
  singleSource: true,
});
type FormFields = z.infer<typeof FormFields>;

const FORM_FIELD_COLUMNS = REQUEST_COLUMNS.filter(({ field }) => field in FormFields.shape);

/** Extracts a row's label and value pairs, such as `Cost centre: ENG` in one cell or two. */
function extractLabelledValues(cells: readonly Cell[]): [string, Cell][] {
  const parts = cells
    .flatMap((cell): Cell[] =>
      typeof cell === "string" ? cell.split(/(?<=^[^:]{1,40}:) ?/) : [cell],
    )
    .filter(Boolean);
  return parts.flatMap((label, index): [string, Cell][] => {
    const value = parts[index + 1];
    const isLabel = getCellText(label).endsWith(":") || (index === 0 && parts.length === 2);
    return value && isLabel && !getCellText(value).endsWith(":")
      ? [[getCellText(label), value]]
      : [];
  });
}

/** Parses each labelled value above the header as a one-cell table, keeping its row number. */
function parseFormFields({ sheet, header }: Table, options: TableOptions): FormFields {
  const formFields = sheet.rows.slice(0, header.index).flatMap((cells, index) =>
    extractLabelledValues(cells).flatMap(([label, value]) => {
      const headings = matchHeadings([label], FORM_FIELD_COLUMNS);
      // Two adjacent headings are the upper row of a two-row header, not a label and a value.
      if (headings.length === 0 || matchHeadings([value], REQUEST_COLUMNS).length > 0) return [];
      const rows = [...Array.from({ length: index }, () => []), [value]];
      const table = {
        sheet: { name: sheet.name, rows },
        header: { index: index - 1, cells: [label], headings },
      };
      return parseTableRows(table, FORM_FIELD_COLUMNS, FormFields, options).map(
        ({ values }) => values,
      );
    }),
  );
  return Object.assign({}, ...formFields) as FormFields;
}

/** Returns the common value if all `values` are equal, otherwise undefined. */
function getCommonValue<T>(values: readonly T[]): T | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}

/** Infers the terms that a quote may state only in its totals: currency and tax rate (`VAT 23%`). */
function inferTermsFromTotals(
  { sheet, header }: Table,
  likelyCurrencies: (string | undefined)[],
  locale?: string,
): Pick<RequestLineInput, "currency" | "tax"> {
  const body = getBodyRows(sheet, header);
  const summaryRows = body.filter(({ summaryKind }) => summaryKind);
  const currencyTokens = [header, ...summaryRows].flatMap(({ cells }) =>
    cells.flatMap((cell) => getCellText(cell).match(/\b[A-Z]{3}\b|\p{Sc}/gu) ?? []),
  );
  const signs = body.flatMap(({ cells }) =>
    cells.flatMap((cell) => parseCellNumber(cell)?.sign ?? []),
  );
  const currencySigns = [...new Set([...signs, ...currencyTokens])].filter(isCurrencySign);
  const defaultCurrencies = currencySigns.map((sign) => resolveCurrencySign(sign));
  const explicitCodes = defaultCurrencies.filter((code, index) => code === currencySigns[index]);
  const currency = getCommonValue(
    currencySigns.map((sign) =>
      resolveCurrencySign(sign, [
        ...explicitCodes,
        ...likelyCurrencies,
        findLocaleCurrency(sign, locale),
      ]),
    ),
  );

  const rates = summaryRows
    .filter(({ summaryKind }) => summaryKind === "tax")
    .map(({ cells }) => /\b(\d\d?(?:[.,]\d{1,3})?) ?%/.exec(cells.map(formatCell).join(" "))?.[1]);
  const tax = getCommonValue(rates)?.replace(",", ".");
  return { ...(currency && { currency }), ...(tax && { tax }) };
}

/** Parses `table` into a request: one line per row, plus the request-level fields. */
export function parseTableRequest(
  table: Table,
  { locale, maxLines, suppliers = [] }: RequestOptions,
): RequestInput {
  const findSuppliers = createEntryLookup(suppliers);
  const formFields = parseFormFields(table, { locale });
  const getLikelyCurrencies = ({
    supplier = formFields.supplier ?? "",
  }: RowValues): (string | undefined)[] => [
    formFields.currency,
    findSuppliers(String(supplier))[0]?.currency,
  ];
  const options: TableOptions = {
    locale,
    maxRows: maxLines,
    likelyCurrencies: getLikelyCurrencies,
  };
  const rows = parseTableRows(table, REQUEST_COLUMNS, RequestRow, options).map(
    ({ values }) => values,
  );
  if (rows.length === 0)
    throw new InvalidInputError(`${table.sheet.name} has no lines below its header`);

  const terms = inferTermsFromTotals(table, getLikelyCurrencies({}), locale);
  if ([formFields, ...rows].some(({ currency }) => currency)) delete terms.currency;
  const lines = rows.map(
    ({ neededBy: _neededBy, reason: _reason, singleSource: _singleSource, ...line }) =>
      line.unitPrice ? { ...terms, ...line } : line,
  );

  const listDistinctValues = (field: keyof typeof requestLevelFields): string[] => [
    ...new Set([formFields, ...rows].flatMap((row) => row[field] ?? [])),
  ];
  const [neededBy] = listDistinctValues("neededBy").toSorted();
  const [reason, singleSource] = [
    listDistinctValues("reason"),
    listDistinctValues("singleSource"),
  ].map((texts) => truncateReason(texts.join("; ")));
  return {
    ...formFields,
    ...(neededBy && { neededBy }),
    ...(reason && { reason }),
    ...(singleSource && { singleSource }),
    lines,
  };
}

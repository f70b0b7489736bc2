// Converts table cells to field values: text, lists, numbers, money and dates.
import { addDays } from "../../values/calendar.ts";
import { isSameUnit } from "../../values/units.ts";
import {
  findLocaleCurrency,
  isCurrencySign,
  isSignForCurrency,
  resolveCurrencySign,
} from "../literals/currency-signs.ts";
import { getDateConvention, parseDate } from "../literals/dates.ts";
import {
  type Convention,
  inferConventions,
  listPossibleValues,
} from "../literals/interpretations.ts";
import { getNumberConvention, type ParsedNumber, parseNumber } from "../literals/numbers.ts";
import { unescapeCell } from "./cell-escaping.ts";
import type { Column, Heading } from "./header.ts";
import { type Cell, getCellText, isSpreadsheetError } from "./sheet.ts";

/** A row's non-empty cells by field, as text, plain decimals, ISO dates or lists. */
export type RowValues = Record<string, string | string[]>;

export interface CellOptions {
  /** Disambiguates `1,500` and `03/04/2027` if the table's other cells do not. */
  locale?: string;
  /** Returns the likeliest currencies for a shared sign such as `$` in this row. */
  likelyCurrencies?: (values: RowValues) => (string | undefined)[];
}

/** Stores the value of `cell` in `values`. Returns an error message if it is invalid. */
export type CellReader = (cell: Cell, values: RowValues) => string | undefined;

type ParsedCells = Map<Cell, ParsedNumber | undefined>;

const DASH = /^[-–—]+$/;
const EMPTY_PLACEHOLDER = /^([-–—]+|n\/a|none|null)$/i;
const ROUNDED_CODE = /^\d[.,]\d+E\+\d\d$/;
/** Matches a unit after a quantity, but not a multiplier such as "dozen". */
const UNIT_WORD = /^(?!(k|doz|dozens?|hundred|thousand|million)\b)\p{L}[\p{L}²³]*\.?$/iu;

/** Day 0 of Excel's serial dates. A five-digit number in a date column is a serial date. */
const EXCEL_EPOCH = "1899-12-30";

export const isTextColumn = ({ kind = "text" }: Column): boolean =>
  kind === "text" || kind === "list";
const isDateColumn = ({ kind }: Column): boolean => kind === "date";

/** Parses the number in `cell`, whether it is stored as text or as a number. */
export function parseCellNumber(cell: Cell): ParsedNumber | undefined {
  if (typeof cell === "string") return parseNumber(cell);
  const number = cell.number.replace(/^0+(?=\d)/, "");
  return { ...cell, interpretations: { decimalPoint: number, decimalComma: number } };
}

function parseCell(cell: Cell, { kind }: Column, locale?: string): ParsedNumber | undefined {
  const text = getCellText(cell);
  if (kind === "date") {
    const isSerialDate = /^[3-7]\d{4}$/.test(text);
    return {
      interpretations: parseDate(isSerialDate ? addDays(EXCEL_EPOCH, Number(text)) : text, locale),
    };
  }
  // In accounting a dash means zero, and a tax rate of 0% differs from a missing rate.
  return parseCellNumber(kind === "percent" && DASH.test(text) ? "0%" : cell);
}

function createTextReader({ field, kind }: Column): CellReader {
  return (cell, values) => {
    const text = getCellText(cell);
    if (isSpreadsheetError(cell)) return "is a spreadsheet error. Mend its formula";
    if (ROUNDED_CODE.test(text)) return "was rounded by a spreadsheet. Enter it again as text";
    if (DASH.test(text)) return undefined;
    const unescapedText = unescapeCell(text);
    values[field] =
      kind === "list" ? unescapedText.split(/ ?[,;|] ?/).filter(Boolean) : unescapedText;
    return undefined;
  };
}

/**
 * Creates a function that reconciles `values.currency` with an amount's `signs`. That function
 * returns an error message if they conflict or are ambiguous.
 */
function createCurrencyResolver({
  locale,
  likelyCurrencies,
}: CellOptions): (signs: string[], values: RowValues) => string | undefined {
  const localCurrencyBySign = new Map<string, string | undefined>();
  return (signs, values) => {
    const rowCurrency = values.currency?.toString();
    const allSigns = rowCurrency ? [rowCurrency, ...signs] : signs;
    const [firstSign] = allSigns;
    if (!firstSign || !isCurrencySign(firstSign)) return undefined;
    const localDefault = localCurrencyBySign.getOrInsertComputed(firstSign, () =>
      findLocaleCurrency(firstSign, locale),
    );

    const explicitCodes = allSigns
      .filter((sign) => /^[a-z]{3}$/i.test(sign))
      .map((code) => resolveCurrencySign(code));
    const preferredCurrencies = [
      ...explicitCodes,
      ...(likelyCurrencies?.(values) ?? []),
      localDefault,
    ];
    const currency = resolveCurrencySign(firstSign, preferredCurrencies);
    if (!currency)
      return `could be in several currencies. Write a code such as EUR for ${firstSign}`;
    const conflictingSign = allSigns.find((sign) => !isSignForCurrency(sign, currency));
    if (conflictingSign)
      return `is in ${conflictingSign}, but the currency is given as ${firstSign}. Correct one of them`;
    values.currency = currency;
    return undefined;
  };
}

/** Creates a reader for numbers or dates. `getConvention` resolves ambiguous values. */
function createNumberOrDateReader(
  { column: { field, kind }, sign: headingSign }: Heading,
  parsedCells: ParsedCells,
  getConvention: () => Convention | undefined,
  options: CellOptions,
): CellReader {
  const resolveCurrency = createCurrencyResolver(options);
  const invalidMessage = `is not a ${kind === "date" ? "date such as 2027-03-01" : "number"}`;
  const isPercentScale =
    headingSign === "%" ||
    parsedCells
      .values()
      .some((number) => Number(listPossibleValues(number?.interpretations ?? {})[0]) >= 1);

  return (cell, values) => {
    if (kind !== "percent" && EMPTY_PLACEHOLDER.test(getCellText(cell))) return undefined;
    const { interpretations = {}, sign, unit } = parsedCells.get(cell) ?? {};
    const candidates = listPossibleValues(interpretations);
    const [value, alternative] =
      candidates.length > 1 ? listPossibleValues(interpretations, getConvention()) : candidates;
    if (!value) return invalidMessage;
    if (alternative) {
      const advice =
        kind === "date"
          ? "as one of these"
          : "with no thousands separator, or with a fourth decimal";
      return `could be ${value} or ${alternative}. Write it ${advice}`;
    }
    values[field] = value;

    if (kind === "percent") {
      if (sign || (unit && unit !== "%")) return "is not a percentage";
      const isFraction = !unit && !isPercentScale && Number(value) > 0;
      return isFraction ? "could be a fraction or a percentage. Write it with a % sign" : undefined;
    }
    if (kind === "money") {
      if (unit) return invalidMessage;
      const signs = [
        ...(headingSign && headingSign !== "%" ? [headingSign] : []),
        ...(sign?.split(" ") ?? []),
      ];
      return signs.length > 0 ? resolveCurrency(signs, values) : undefined;
    }
    if (sign || (unit && !(kind === "quantity" && UNIT_WORD.test(unit)))) return invalidMessage;
    if (!unit || /^x$/i.test(unit)) return undefined;
    values.unit ??= unit;
    const rowUnit = values.unit.toString();
    return isSameUnit(unit, rowUnit) ? undefined : `is not in the row's unit, ${rowUnit}`;
  };
}

/**
 * Creates a reader per column. Text columns come first, because a number may have to agree with the
 * row's currency or unit. An ambiguous value is resolved by its own column, then columns of the
 * same type, then `locale`, and last `separator`.
 */
export function createCellReaders(
  headings: readonly Heading[],
  rows: readonly Cell[][],
  options: CellOptions & { separator?: string },
): [Heading, CellReader][] {
  const { locale, separator } = options;
  const parsedColumns = headings
    .filter(({ column }) => !isTextColumn(column))
    .map((heading) => {
      const parsedCells: ParsedCells = new Map();
      for (const { [heading.index]: cell } of rows) {
        if (cell)
          parsedCells.getOrInsertComputed(cell, () => parseCell(cell, heading.column, locale));
      }
      const conventions = inferConventions(
        parsedCells.values().map((number) => number?.interpretations ?? {}),
      );
      return { heading, parsedCells, conventions };
    });

  function resolveConvention(
    column: Column,
    columnConventions: Convention[],
  ): Convention | undefined {
    const similarColumns = parsedColumns.filter(
      ({ heading }) => isDateColumn(heading.column) === isDateColumn(column),
    );
    const observed =
      columnConventions.length > 0
        ? columnConventions
        : [...new Set(similarColumns.flatMap(({ conventions }) => conventions))];
    if (observed.length > 0) return observed.length === 1 ? observed[0] : undefined;
    if (isDateColumn(column)) return getDateConvention(locale);
    const localeConvention = getNumberConvention(locale);
    // Semicolons imply a decimal-comma locale, so this file was not saved in `locale`.
    if (separator === ";" && localeConvention === "decimalPoint") return undefined;
    return localeConvention ?? (separator === "," ? "decimalPoint" : undefined);
  }

  return [
    ...headings
      .filter(({ column }) => isTextColumn(column))
      .map((heading): [Heading, CellReader] => [heading, createTextReader(heading.column)]),
    ...parsedColumns.map(({ heading, parsedCells, conventions }): [Heading, CellReader] => {
      // Resolved lazily, because loading a locale takes longer than reading a small table.
      let convention: Convention | undefined;
      const getConvention = (): Convention | undefined =>
        (convention ??= resolveConvention(heading.column, conventions));
      return [heading, createNumberOrDateReader(heading, parsedCells, getConvention, options)];
    }),
  ];
}

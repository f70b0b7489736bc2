// Parses a supplier's PDF quote into a request, and verifies it against the printed totals.
import Big from "big.js";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { RequestInput, RequestLineInput } from "../../../contracts/purchasing/request.ts";
import type { Supplier } from "../../../contracts/workspace/tables.ts";
import { applyPercentage, computeDiscountedPrice, sumDecimals } from "../../values/money.ts";
import { normalizeName } from "../../values/names.ts";
import { isCurrencySign } from "../literals/currency-signs.ts";
import { listPossibleValues } from "../literals/interpretations.ts";
import { parseNumber } from "../literals/numbers.ts";
import { detectSummaryKind } from "./body.ts";
import { QUOTE_COLUMNS } from "./columns.ts";
import type { InputFile } from "./file.ts";
import type { Heading } from "./header.ts";
import { getLineText, type PrintedLine, readPdf } from "./pdf.ts";
import { extractPrintedTable, type PrintedTable } from "./printed-table.ts";
import { parseTableRequest, type RequestOptions } from "./request-table.ts";

const SEND_TABLE_HINT = "Send its lines as a table instead";
const SUPPLIER_LABEL = /^(supplier|vendor|seller)( name)?:/i;
const CURRENCY_STATEMENT =
  /\b(?:[Cc]urrency:?|(?:[Pp]rices|[Aa]mounts)(?: \w+){0,2} in) ([A-Z]{3})\b/;

/** Returns the decimals that a printed amount may mean. */
const listAmountCandidates = (text = ""): string[] =>
  listPossibleValues(parseNumber(text)?.interpretations ?? {});

/** Whether `printedText` equals one of `amounts`, within `roundingCount` rounding errors. */
const matchesAmount = (
  printedText: string | undefined,
  amounts: readonly Big[],
  roundingCount: number,
): boolean =>
  listAmountCandidates(printedText).some((candidate) => {
    const tolerance = new Big(10)
      .pow(-(candidate.split(".")[1]?.length ?? 0))
      .times(roundingCount / 2);
    return amounts.some((amount) => amount.minus(candidate).abs().lte(tolerance));
  });

const computeNet = ({ quantity = "0", unitPrice = "0", discount = "0" }: RequestLineInput): Big =>
  computeDiscountedPrice({ unitPrice, discount }).times(quantity);
const computeGross = (line: RequestLineInput): Big =>
  computeNet(line).plus(applyPercentage(computeNet(line), line.tax ?? 0));
const findColumnIndex = ({ headings }: PrintedTable, field: string): number =>
  headings.find(({ column }) => column.field === field)?.index ?? -1;

/** Converts a charge with only an amount, such as delivery, to an item with quantity 1. */
function normalizeChargeRow(table: PrintedTable, cells: string[]): string[] {
  const getIndex = (field: string): number => findColumnIndex(table, field);
  const amount = cells[getIndex("amount")];
  const isCharge =
    amount &&
    getIndex("unitPrice") >= 0 &&
    !["quantity", "unitPrice"].some((field) => parseNumber(cells[getIndex(field)] ?? ""));
  if (!isCharge || detectSummaryKind(cells)) return cells;
  const label = cells.with(getIndex("amount"), "").filter(Boolean).join(" ");
  const item = cells.map(() => "");
  item[getIndex("description")] = label;
  return item
    .with(getIndex("quantity"), "1")
    .with(getIndex("unitPrice"), amount)
    .with(getIndex("amount"), amount);
}

/** Whether a column is computed from the others: the amount, or tax as money instead of a rate. */
const isDerivedColumn = ({ column, index }: Heading, { header, rows }: PrintedTable): boolean =>
  column.field === "amount" ||
  (column.field === "tax" &&
    !/%|rate/i.test(header[index] ?? "") &&
    rows.some((cells) => !detectSummaryKind(cells) && /[.,]\d\d[^%\d]*$/.test(cells[index] ?? "")));

/** Throws unless `lines` match the printed amounts, as a reconstructed table can be misread. */
function checkArithmetic(
  name: string,
  table: PrintedTable,
  lines: readonly RequestLineInput[],
): void {
  const createMismatchError = (
    subject: string,
    computedAmount: Big,
    printedText = "",
  ): InvalidInputError =>
    new InvalidInputError(
      `${name}: ${subject} comes to ${computedAmount.toFixed()}, but the quote says ${printedText}. ${SEND_TABLE_HINT}`,
    );
  const itemRows = table.rows.filter((cells) => !detectSummaryKind(cells));
  for (const [index, line] of lines.entries()) {
    const printedAmount = itemRows[index]?.[findColumnIndex(table, "amount")];
    const itemLabel = `"${line.description ?? line.sku}"`;
    if (listAmountCandidates(printedAmount).length === 0) continue;
    if (!line.unitPrice)
      throw new InvalidInputError(`${name}: ${itemLabel} has no unit price. ${SEND_TABLE_HINT}`);
    if (!matchesAmount(printedAmount, [computeNet(line), computeGross(line)], 1))
      throw createMismatchError(itemLabel, computeNet(line), printedAmount);
  }

  const listSummaryAmounts = (kind: string): string[] =>
    table.rows
      .flatMap((cells) => (detectSummaryKind(cells) === kind ? cells.slice(-1) : []))
      .filter((text) => listAmountCandidates(text).length > 0);
  const total = listSummaryAmounts("total").at(-1);
  if (!total) return;
  const netTotal = sumDecimals(lines.map(computeNet));
  const taxes = listSummaryAmounts("tax").map(
    (text) => new Big(listAmountCandidates(text).toSorted((a, b) => Number(b) - Number(a))[0] ?? 0),
  );
  // If tax is printed, a total equal to `netTotal` means that the prices include tax.
  const expected =
    taxes.length > 0
      ? [netTotal.plus(sumDecimals(taxes))]
      : [netTotal, sumDecimals(lines.map(computeGross))];
  if (!matchesAmount(total, expected, lines.length + 1)) {
    throw createMismatchError("the total of its lines", expected[0] ?? netTotal, total);
  }
}

/** Returns the supplier labelled as such, or else the only known supplier in the letterhead. */
function detectSupplier(
  linesAboveHeader: readonly PrintedLine[],
  suppliers: readonly Supplier[],
): string | undefined {
  const phrases = linesAboveHeader.flatMap(({ phrases }) =>
    phrases.map(({ text }, index) =>
      text.endsWith(":") ? `${text} ${phrases[index + 1]?.text ?? ""}` : text,
    ),
  );
  const labelledSupplier = phrases
    .find((text) => SUPPLIER_LABEL.test(text))
    ?.replace(SUPPLIER_LABEL, "")
    .trim();
  const names = new Set(
    phrases
      .flatMap((text) => [text, ...text.split(/ ?[,:|·•] ?| [-–] | from /i)])
      .map(normalizeName),
  );
  const [match, secondMatch] = suppliers.filter(({ name }) => names.has(normalizeName(name)));
  return labelledSupplier || (secondMatch ? undefined : match?.id);
}

/** Parses a PDF's item table into priced request lines. Without a table, returns its text. */
export async function parsePdfRequest(
  file: InputFile,
  options: RequestOptions,
): Promise<RequestInput> {
  const printedLines = await readPdf(file);
  const text = printedLines.map(getLineText).join("\n");
  const rawTable = extractPrintedTable(printedLines, QUOTE_COLUMNS);
  if (!rawTable || rawTable.rows.length === 0) return { text };

  const table = {
    ...rawTable,
    rows: rawTable.rows.map((cells) => normalizeChargeRow(rawTable, cells)),
  };
  const currency = CURRENCY_STATEMENT.exec(text)?.[1] ?? "";
  const details = [
    ["Supplier:", detectSupplier(table.linesAboveHeader, options.suppliers ?? []) ?? ""],
    ["Currency:", isCurrencySign(currency) ? currency : ""],
  ];
  const sheet = {
    name: file.name,
    rows: [...details, table.header, ...table.rows],
    rowNumberOffset: details.length + 1,
  };
  const header = {
    index: details.length,
    cells: table.header,
    headings: table.headings.filter((heading) => !isDerivedColumn(heading, table)),
  };
  const request = parseTableRequest({ sheet, header }, options);
  checkArithmetic(file.name, table, request.lines ?? []);
  return request;
}

// Rules that all adapters share for selecting ERP records and mapping purchase lines.
import Big from "big.js";
import { html } from "hono/html";
import type { NewPurchase, PurchaseLine } from "../../../../contracts/workspace/erp.ts";
import { ErpRefusalError } from "../adapter.ts";

/** Returns the only element of `records`. Throws `ErpRefusalError` if there are none or several. */
export function requireSingleRecord<T>(
  records: readonly T[],
  label: string,
  settingName?: string,
): T {
  const [record, secondRecord] = records;
  if (record !== undefined && secondRecord === undefined) return record;
  const fix = records.length > 0 ? "Make it unique there" : "Add it there";
  throw new ErpRefusalError(
    `There is ${records.length > 0 ? "more than one" : "no"} ${label}. ` +
      `${fix}${settingName ? `, or name the right one in erp.${settingName}` : ""}.`,
  );
}

/**
 * Selects from `nameMatches`, preferring the record whose code is `id`. A code alone is not enough,
 * because a code such as 12 can belong to any supplier.
 */
export function selectSupplier<T>(
  nameMatches: readonly T[],
  getCode: (record: T) => string | undefined,
  { id, name }: NewPurchase["supplier"],
): T {
  const codeMatches = nameMatches.filter((record) => getCode(record) === id);
  return requireSingleRecord(
    codeMatches.length > 0 ? codeMatches : nameMatches,
    `supplier named "${name}"`,
    "suppliers",
  );
}

/** Selects the tax named by `tax`, or else the only one at `taxRate`. A 0% line needs no tax. */
export function selectTaxes<T extends { name: string; percent?: string }>(
  { tax, taxRate }: PurchaseLine,
  taxes: readonly T[],
): T[] {
  if (!tax && new Big(taxRate).eq(0)) return [];
  const matches = taxes.filter(({ name, percent }) =>
    tax ? name === tax : percent !== undefined && new Big(percent).eq(taxRate),
  );
  return [
    requireSingleRecord(
      matches,
      `purchase tax ${tax ? `named "${tax}"` : `of ${taxRate}%`}`,
      "taxes",
    ),
  ];
}

export function requireItem({ item, description }: PurchaseLine): string {
  if (item) return item;
  throw new ErpRefusalError(
    `Every line needs an item, and "${description.slice(0, 60)}" has none. Name one in erp.fallbackItems.`,
  );
}

/** Returns the distinct values of `field` in `lines`. */
export const listDistinctValues = (
  lines: readonly PurchaseLine[],
  field: "item" | "costCentre",
): string[] => [...new Set(lines.flatMap((line) => line[field] ?? []))];

/** The ERP counts in its item's own unit, so the line's `unit` is added to the description. */
export const formatLineDescription = ({ description, unit }: PurchaseLine): string =>
  unit === "each" ? description : `${description} (per ${unit})`;

/** Renders `texts` as escaped paragraphs, for a field that the ERP displays as HTML. */
export const renderParagraphs = (texts: readonly string[]): string =>
  texts.map((text) => String(html`<p>${text}</p>` as unknown)).join("");

/** Selects the account named `costCentre`, or returns undefined for a line with no cost centre. */
export function selectAnalyticAccount<T extends { name: string }>(
  accounts: readonly T[],
  costCentre: string | undefined,
): T | undefined {
  if (!costCentre) return undefined;
  return requireSingleRecord(
    accounts.filter(({ name }) => name === costCentre),
    `analytic account "${costCentre}"`,
    "costCentres",
  );
}

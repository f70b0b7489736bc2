// Exact decimal arithmetic and formatting for amounts of money.
import Big from "big.js";
import type { DraftLine, DraftOrder } from "../../contracts/purchasing/draft.ts";
import { MINOR_UNITS } from "../../contracts/values.ts";
import type { Settings } from "../../contracts/workspace/workspace.ts";

/** Returns the number of decimal places in the currency's amounts. */
export const getCurrencyDecimals = (currency: string): number => MINOR_UNITS.get(currency) ?? 2;

/** Multiplies by 0.01 to keep every digit, because Big's division stops at 20 decimal places. */
export const applyPercentage = (value: Big, percent: Big.BigSource): Big =>
  value.times(percent).times("0.01");

export const sumDecimals = (values: readonly Big.BigSource[]): Big =>
  values.reduce<Big>((total, value) => total.plus(value), new Big(0));

/** Rounds `value` half up to the currency's minor unit, and pads it to that many decimal places. */
export const roundAmount = (value: Big.BigSource, currency: string): string =>
  new Big(value).toFixed(getCurrencyDecimals(currency), Big.roundHalfUp);

/** Sums amounts in one currency, keeping their number of decimal places. */
export const sumAmounts = (amounts: readonly string[]): string =>
  sumDecimals(amounts).toFixed(amounts[0]?.split(".")[1]?.length ?? 0);

/** Formats a quantity or percentage without leading or trailing zeros. */
export const normalizeDecimal = (value: Big.BigSource): string => new Big(value).toFixed();

/** Pads a unit price to at least the currency's decimal places. It is never rounded. */
export function normalizeUnitPrice(value: Big.BigSource, currency: string): string {
  const paddedPrice = roundAmount(value, currency);
  return new Big(value).eq(paddedPrice) ? paddedPrice : normalizeDecimal(value);
}

/** Computes the unit price less the discount, without rounding. */
export const computeDiscountedPrice = (line: Pick<DraftLine, "unitPrice" | "discount">): Big =>
  applyPercentage(new Big(line.unitPrice), new Big(100).minus(line.discount ?? 0));

/** Computes quantity × price, less the discount, rounded once. */
export const computeLineNet = (
  line: Pick<DraftLine, "quantity" | "unitPrice" | "discount">,
  currency: string,
): string => roundAmount(computeDiscountedPrice(line).times(line.quantity), currency);

type TaxedLine = Pick<DraftLine, "net" | "taxRate">;

/** Computes the tax for each rate from the summed net amounts, and then rounds it. */
export function computeTaxByRate(
  lines: readonly TaxedLine[],
  currency: string,
): { rate: string; net: string; tax: string }[] {
  return [...Map.groupBy(lines, (line) => normalizeDecimal(line.taxRate))].map(
    ([rate, taxedLines]) => {
      const net = sumDecimals(taxedLines.map((line) => line.net));
      return {
        rate,
        net: roundAmount(net, currency),
        tax: roundAmount(applyPercentage(net, rate), currency),
      };
    },
  );
}

export function computeOrderTotals(
  lines: readonly TaxedLine[],
  currency: string,
): Pick<DraftOrder, "net" | "tax" | "total"> {
  const net = sumDecimals(lines.map((line) => line.net));
  const tax = sumDecimals(computeTaxByRate(lines, currency).map((band) => band.tax));
  return {
    net: roundAmount(net, currency),
    tax: roundAmount(tax, currency),
    total: roundAmount(net.plus(tax), currency),
  };
}

/** Significant digits of a cross rate. The ECB rates that it is derived from have at most seven. */
const RATE_DIGITS = 8;

function computeCrossRate(
  currency: string,
  { currency: baseCurrency, euroRates }: Settings,
): string | undefined {
  const [sourceRate, baseRate] = [currency, baseCurrency].map((code) =>
    code === "EUR" ? "1" : euroRates?.find((euroRate) => euroRate.currency === code)?.rate,
  );
  return (
    sourceRate &&
    baseRate &&
    normalizeDecimal(new Big(baseRate).div(sourceRate).prec(RATE_DIGITS, Big.roundHalfUp))
  );
}

/**
 * Returns the value of one unit of `currency` in the company's currency. A fixed rate takes
 * precedence over the daily rate.
 */
export const getExchangeRate = (currency: string, settings: Settings): string | undefined =>
  currency === settings.currency
    ? "1"
    : (settings.rates[currency] ?? computeCrossRate(currency, settings));

/**
 * Allocates an amount that `computeAmount` derives from the summed nets among `parts`. The shares
 * are differences of a rounded running total, so they sum to that amount exactly.
 */
export function allocateShares<Part extends { net: Big.BigSource }>(
  parts: readonly Part[],
  currency: string,
  computeAmount: (net: Big) => Big.BigSource,
): [Part, string][] {
  let runningNet = new Big(0);
  return parts.map((part) => {
    const previousTotal = roundAmount(computeAmount(runningNet), currency);
    runningNet = runningNet.plus(part.net);
    return [
      part,
      roundAmount(
        new Big(roundAmount(computeAmount(runningNet), currency)).minus(previousTotal),
        currency,
      ),
    ];
  });
}

/**
 * Computes each cost centre's share of the drafts' net amount in `baseCurrency`. Returns
 * `undefined` if an exchange rate is missing.
 */
export function computeCostCentreShares(
  drafts: readonly DraftOrder[],
  baseCurrency: string,
): Map<string, string> | undefined {
  const shares = new Map<string, string>();
  for (const { lines, rate } of drafts) {
    if (rate === undefined) return undefined;
    const centreTotals = Array.from(
      Map.groupBy(lines, (line) => line.costCentre),
      ([centre, centreLines]) => ({
        centre,
        net: sumDecimals(centreLines.map((line) => line.net)),
      }),
    );
    for (const [{ centre }, share] of allocateShares(centreTotals, baseCurrency, (net) =>
      net.times(rate),
    ))
      shares.set(centre, roundAmount(sumDecimals([share, shares.get(centre) ?? 0]), baseCurrency));
  }
  return shares;
}

/** Computes `value` × `part` / `total`, rounded as an amount, or zero if `total` is zero. */
export const computeProRata = (
  value: Big.BigSource,
  part: string,
  total: string,
  currency: string,
): string =>
  roundAmount(new Big(total).eq(0) ? 0 : new Big(value).times(part).div(total), currency);

/** Computes the drafts' net amount in `baseCurrency`, or `undefined` if a rate is missing. */
export function computeBaseNet(
  drafts: readonly DraftOrder[],
  baseCurrency: string,
): string | undefined {
  const shares = computeCostCentreShares(drafts, baseCurrency);
  return shares && roundAmount(sumDecimals([...shares.values()]), baseCurrency);
}

/** Adds thousands separators without changing any digit: `1,771.40`. */
export const formatDecimal = (value: string): string =>
  value.replace(/\d+/, (integerPart) => BigInt(integerPart).toLocaleString("en"));

/** Formats an amount for display: `EUR 1,771.40`. */
export const formatMoney = (value: string, currency: string): string =>
  `${currency} ${formatDecimal(value)}`;

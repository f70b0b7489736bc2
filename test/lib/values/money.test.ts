import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import {
  computeBaseNet,
  computeCostCentreShares,
  computeLineNet,
  computeOrderTotals,
  formatDecimal,
} from "../../../lib/values/money.ts";

const PROPERTY_OPTIONS = { seed: 1, numRuns: 300 };
const DECIMAL_PLACES = { JPY: 0, EUR: 2, KWD: 3 };
const currencyArbitrary = fc.constantFrom("JPY", "EUR", "KWD");

/** The tests calculate with integers, so that they share no arithmetic with the code under test. */
const formatScaled = (scaledValue: bigint, decimalPlaces: number) => {
  const digits = String(scaledValue).padStart(decimalPlaces + 1, "0");
  return decimalPlaces === 0
    ? digits
    : `${digits.slice(0, -decimalPlaces)}.${digits.slice(-decimalPlaces)}`;
};
const roundQuotientHalfUp = (numerator: bigint, denominator: bigint) =>
  (2n * numerator + denominator) / (2n * denominator);
const toMinorUnits = (amount: string) => BigInt(amount.replace(".", ""));
const sumAmounts = (amounts: bigint[]) => amounts.reduce((sum, amount) => sum + amount, 0n);

test("a line's net is exact, and rounded half up once", () =>
  fc.assert(
    fc.property(
      fc.bigInt(1n, 10n ** 9n),
      fc.bigInt(0n, 10n ** 16n),
      fc.bigInt(0n, 10_000n),
      currencyArbitrary,
      (quantity, price, discount, currency) => {
        const line = {
          quantity: formatScaled(quantity, 3),
          unitPrice: formatScaled(price, 6),
          discount: formatScaled(discount, 2),
        };
        const exactNet =
          quantity * price * (10_000n - discount) * 10n ** BigInt(DECIMAL_PLACES[currency]);
        expect(computeLineNet(line, currency)).toBe(
          formatScaled(roundQuotientHalfUp(exactNet, 10n ** 13n), DECIMAL_PLACES[currency]),
        );
      },
    ),
    PROPERTY_OPTIONS,
  ));

const taxedLinesArbitrary = fc.array(
  fc.record({
    cents: fc.bigInt(0n, 10n ** 12n),
    rate: fc.constantFrom(0n, 55n, 135n, 230n),
    costCentre: fc.constantFrom("A", "B", "C"),
  }),
  { minLength: 1 },
);
const toDraftLines = (lines) =>
  lines.map(({ cents, rate, costCentre }) => ({
    net: formatScaled(cents, 2),
    taxRate: formatScaled(rate, 1),
    costCentre,
  }));

test("tax is computed per rate on the summed nets, regardless of line order", () =>
  fc.assert(
    fc.property(taxedLinesArbitrary, (lines) => {
      const linesByRate = [...Map.groupBy(lines, ({ rate }) => rate)];
      const tax = sumAmounts(
        linesByRate.map(([rate, rateLines]) =>
          roundQuotientHalfUp(sumAmounts(rateLines.map(({ cents }) => cents)) * rate, 1000n),
        ),
      );
      const net = sumAmounts(lines.map(({ cents }) => cents));
      const expected = {
        net: formatScaled(net, 2),
        tax: formatScaled(tax, 2),
        total: formatScaled(net + tax, 2),
      };
      expect([
        computeOrderTotals(toDraftLines(lines), "EUR"),
        computeOrderTotals(toDraftLines(lines.toReversed()), "EUR"),
      ]).toEqual([expected, expected]);
    }),
    PROPERTY_OPTIONS,
  ));

test("cost centres' shares add up to the converted net, to the cent", () =>
  fc.assert(
    fc.property(taxedLinesArbitrary, fc.bigInt(1n, 10n ** 7n), (lines, rate) => {
      const drafts = [{ rate: formatScaled(rate, 5), lines: toDraftLines(lines) }] as any;
      const convertedNet = roundQuotientHalfUp(
        sumAmounts(lines.map(({ cents }) => cents)) * rate,
        10n ** 5n,
      );
      expect(toMinorUnits(computeBaseNet(drafts, "EUR")!)).toBe(convertedNet);
      expect(
        sumAmounts([...computeCostCentreShares(drafts, "EUR")!.values()].map(toMinorUnits)),
      ).toBe(convertedNet);
    }),
    PROPERTY_OPTIONS,
  ));

test("adding thousands separators changes no digit", () => {
  expect(["1234567.12345", "-1000.00", "999", "123456789012345678.90"].map(formatDecimal)).toEqual([
    "1,234,567.12345",
    "-1,000.00",
    "999",
    "123,456,789,012,345,678.90",
  ]);
});

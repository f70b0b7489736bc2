import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { listDateCandidates } from "../../../../lib/parsing/literals/dates.ts";
import { listNumberCandidates, parseNumber } from "../../../../lib/parsing/literals/numbers.ts";
import { getUtcDate } from "../../../../lib/values/calendar.ts";

const locales = fc.constantFrom(
  "en-IE",
  "en-US",
  "en-IN",
  "de-DE",
  "de-CH",
  "fr-FR",
  "es-ES",
  "pl-PL",
);

describe("numbers", () => {
  test.each([
    ["1.495,18", "1495.18"],
    ["1,495.18", "1495.18"],
    ["1\u00a0495", "1495"],
    ["13,75", "13.75"],
    ["0,125", "0.125"],
    ["1234.567", "1234.567"],
    ["189.00", "189.00"],
    ["1.495.000", "1495000"],
    ["12,-", "12"],
    [".5", "0.5"],
    ["(5.00)", "-5.00"],
    ["1.89E+02", "189"],
    ["１２", "12"],
  ])("%s is %s in any locale", (text, number) => {
    for (const locale of [undefined, "en", "de"])
      expect(listNumberCandidates(text, locale)).toEqual([number]);
  });

  test.each(["", "1,23,4", "1 2", "2-3", "1/2", "10²", "about 5", "1e999", "5 boxes"])(
    "%j is not a bare number",
    (text) => expect(listNumberCandidates(text)).toEqual([]),
  );

  test("1,500 is ambiguous without a locale", () => {
    expect(listNumberCandidates("1,500")).toEqual(["1500", "1.500"]);
    expect(listNumberCandidates("1,500", "en-IE")).toEqual(["1500"]);
    expect(listNumberCandidates("1,500", "de-DE")).toEqual(["1.500"]);
  });

  test("a currency sign or unit is returned", () => {
    expect(parseNumber("£1 495")).toMatchObject({
      sign: "£",
      interpretations: { decimalPoint: "1495" },
    });
    expect(parseNumber("12,50 EUR")).toEqual({
      sign: "EUR",
      interpretations: { decimalComma: "12.50" },
    });
    expect(parseNumber("kr. 12,50")).toEqual({
      sign: "kr.",
      interpretations: { decimalComma: "12.50" },
    });
    expect(parseNumber("23 %")).toMatchObject({ unit: "%" });
  });

  test("a number formatted in any locale round-trips", async () => {
    const amounts = fc.stringMatching(/^[1-9]\d{0,9}(\.\d{1,4})?$/);
    const property = fc.property(amounts, locales, (amount, locale) => {
      const minimumFractionDigits = amount.split(".")[1]?.length ?? 0;
      const formatted = Number(amount).toLocaleString(locale, { minimumFractionDigits });
      expect(listNumberCandidates(formatted, locale)).toEqual([amount]);
      expect(listNumberCandidates(formatted)).toContain(amount);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("dates", () => {
  test.each([
    "2027-03-01",
    "2027/3/1",
    "20270301",
    "2027-03-01 00:00:00",
    "2027-03-01T09:30:00Z",
    "1 Mar 2027",
    "01-Mar-27",
    "March 1st, 2027",
    "Monday, 1 March 2027",
  ])("%s is 1 March", (text) => expect(listDateCandidates(text)).toEqual(["2027-03-01"]));

  test.each(["30/02/2027", "13/13/2027", "1 Ma 2027", "March 2027", "soon"])(
    "%s is not a date",
    (text) => expect(listDateCandidates(text)).toEqual([]),
  );

  test("03/04 is ambiguous without a locale", () => {
    expect(listDateCandidates("03/04/2027")).toEqual(["2027-04-03", "2027-03-04"]);
    expect(listDateCandidates("03/04/2027", "en-IE")).toEqual(["2027-04-03"]);
    expect(listDateCandidates("03/04/2027", "en-US")).toEqual(["2027-03-04"]);
  });

  test("a date formatted in any locale round-trips", async () => {
    const days = fc.date({
      min: new Date("2000-01-01"),
      max: new Date("2099-01-01"),
      noInvalidDate: true,
    });
    const styles = fc.constantFrom("short", "medium", "long");
    const property = fc.property(days, locales, styles, (day, locale, dateStyle) => {
      const formatted = day.toLocaleDateString(locale, { dateStyle, timeZone: "UTC" });
      expect(listDateCandidates(formatted, locale)).toEqual([getUtcDate(day)]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

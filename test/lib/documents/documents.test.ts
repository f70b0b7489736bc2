import { expect, test } from "@jest/globals";
import Big from "big.js";
import * as fc from "fast-check";
import { SaxesParser } from "saxes";
import { extractText } from "unpdf";
import { allocateOrderAmounts } from "../../../lib/documents/line-shares.ts";
import { renderOrderPdf } from "../../../lib/documents/pdf.ts";
import { getPeppolEndpoint, getUnitCode } from "../../../lib/documents/peppol-codes.ts";
import { renderOrderUbl } from "../../../lib/documents/ubl.ts";
import { computeCostCentreShares, sumDecimals } from "../../../lib/values/money.ts";
import { buildBookEntry, buildSampleOrder } from "./samples.ts";

const extractPageTexts = async (order) =>
  (await extractText(new Uint8Array(await renderOrderPdf(order)))).text;

/** Returns the text of each leaf element, by element name. Throws if `xml` is not well formed. */
function parseLeafElements(xml: string) {
  const leaves: Record<string, string[]> = {};
  const parser = new SaxesParser();
  let text: string | undefined;
  parser.on("opentag", () => (text = ""));
  parser.on("text", (chunk) => text !== undefined && (text += chunk));
  parser.on("closetag", ({ name }) => {
    if (text !== undefined) (leaves[name.slice(4)] ??= []).push(text);
    text = undefined;
  });
  parser.write(xml).close();
  return leaves;
}

const generateAmount = (maxCents: number) =>
  fc.nat(maxCents).map((count) => new Big(count).div(100).toFixed());
const linesArbitrary = fc.array(
  fc.record({
    quantity: fc.constantFrom("1", "3", "0.333", "1000"),
    unitPrice: fc.nat(9_999_999).map((count) => new Big(count).div(10_000).toFixed()),
    discount: fc.option(generateAmount(10_000), { nil: undefined }),
    taxRate: fc.constantFrom("0", "13.5", "23"),
    costCentre: fc.constantFrom("ENG", "OPS"),
  }),
  { minLength: 1, maxLength: 8 },
);
const currencyArbitrary = fc.constantFrom("EUR", "JPY", "KWD");

test("every page of a long order has its headings, version and number, and no line is lost", async () => {
  const lines = Array.from({ length: 70 }, (_, index) => ({ description: `Item ${index}.` }));
  const tallLine = { description: "\uE000".repeat(1000) };
  const pages = await extractPageTexts(
    buildSampleOrder([...lines, tallLine], { revision: 2, status: "cancelled" }),
  );
  expect(pages.length).toBeGreaterThan(3);
  for (const [index, page] of pages.entries()) {
    expect(page).toContain("PO-00000042 · Revision 2 · CANCELLED");
    expect(page).toContain(`Page ${index + 1} of ${pages.length}`);
  }
  for (const page of pages.slice(0, -1)) expect(page).toContain("Description Quantity");
  const fullText = pages.join("\n");
  expect(fullText.match(/Item \d+\./g)).toEqual(lines.map(({ description }) => description));
  expect(fullText.match(/\[U\+E000]/g)).toHaveLength(1000);
});

test("the PDF preserves text in any script, and shows tax by rate", async () => {
  const names = ["Łódź", "Стул", "Καρέκλα", "Ghế", "办公椅", "カタログ", "의자", "כיסא משרדי"];
  const lines = names.map((description, index) => ({
    description,
    taxRate: index ? "23" : "13.5",
  }));
  const [page] = await extractPageTexts(buildSampleOrder(lines));
  for (const text of [...names, "Tax at 13.5% on 10.00 1.35", "Tax at 23% on 70.00 16.10"])
    expect(page).toContain(text);
});

test("the UBL escapes markup, and has no empty element", () => {
  const markup = `<b>&amp; &nbsp; ]]> "q" <!-- -->`;
  const order = buildSampleOrder([{ description: `${markup}\u0000x\uFFFE\uD800`, unit: "<tub>" }]);
  const leaves = parseLeafElements(renderOrderUbl(order));
  expect(leaves).toMatchObject({
    Name: [`${markup} x\uFFFD\uFFFD`],
    Note: ["30 days net", "Unit: <tub>"],
  });
  const minimalParty = { name: "Bare", address: [] };
  const minimalOrder = {
    ...order,
    buyer: minimalParty,
    seller: minimalParty,
    shipTo: [],
    neededBy: undefined,
  };
  expect(Object.values(parseLeafElements(renderOrderUbl(minimalOrder))).flat()).not.toContain("");
});

test("units and parties map to Peppol codes, or to undefined", () => {
  const units = ["Each", "pcs.", "boxes", "m²", "Hours", "ms", "box of 100"];
  expect(units.map(getUnitCode)).toEqual(["EA", "H87", "XBX", "MTK", "HUR", undefined, undefined]);
  const parties = [
    { vatNumber: "de 123.456.789" },
    { vatNumber: "094259216", country: "GR" },
    { vatNumber: "12-3456789", country: "US", lei: "L" },
    { country: "IE" },
  ];
  expect(parties.map((party: any) => getPeppolEndpoint(party))).toEqual([
    { scheme: "9930", id: "DE123456789" },
    { scheme: "9933", id: "EL094259216" },
    { scheme: "0199", id: "L" },
    undefined,
  ]);
});

test("a UBL line's price, discount and rounding reconcile with its net within Peppol's tolerance", () =>
  fc.assert(
    fc.property(linesArbitrary, currencyArbitrary, ([line], currency) => {
      const ubl = parseLeafElements(renderOrderUbl(buildSampleOrder([line], { currency })));
      const { Amount = [], ChargeIndicator, BaseAmount, MultiplierFactorNumeric } = ubl;
      const signedAmounts = Amount.map((amount, index) =>
        ChargeIndicator[index] === "true" ? amount : `-${amount}`,
      );
      const computedNet = new Big(ubl.Quantity[0])
        .times(ubl.PriceAmount[0])
        .plus(sumDecimals(signedAmounts));
      const discount = new Big(BaseAmount?.[0] ?? 0).times(MultiplierFactorNumeric?.[0] ?? 0);
      const differences = [
        computedNet.minus(ubl.LineExtensionAmount[1]),
        discount.div(100).minus(BaseAmount ? Amount[0] : 0),
      ];
      for (const difference of differences)
        expect(difference.abs().toNumber()).toBeLessThanOrEqual(0.02);
    }),
    { seed: 7 },
  ));

test("exported lines add up to their order's tax and final amount, and to each budget's charge", () =>
  fc.assert(
    fc.property(linesArbitrary, currencyArbitrary, fc.nat(1000), (lines, currency, net) => {
      const entry = buildBookEntry(lines, {
        currency,
        rate: "0.917",
        status: "closed",
        net: `${net}`,
      });
      const { draft } = entry.details;
      fc.pre(new Big(draft.net).gte(net));
      const allocatedLines = allocateOrderAmounts(entry, "GBP");
      const sumField = (field: string, selectedLines = allocatedLines) =>
        sumDecimals(selectedLines.map((line) => line[field]));
      expect([sumField("tax"), sumField("finalNet")]).toEqual([new Big(draft.tax), new Big(net)]);
      for (const [centre, charge] of computeCostCentreShares([draft], "GBP")!) {
        const selectedLines = allocatedLines.filter(({ costCentre }) => costCentre === centre);
        expect(sumField("baseNet", selectedLines).toFixed(2)).toBe(charge);
      }
    }),
    { seed: 7 },
  ));

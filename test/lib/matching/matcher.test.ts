import { readFileSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { createCatalogueMatcher } from "../../../lib/matching/matcher.ts";
import { readCatalogueItems } from "../../../lib/parsing/files/catalogue-items.ts";
import { parseRequestText } from "../../../lib/parsing/text/parse-request.ts";

const exampleItems = await readCatalogueItems({
  name: "catalogue.csv",
  bytes: readFileSync("examples/workspace/catalogue.csv"),
});
const listSkus = ({ candidates }) => candidates.map(({ sku }) => sku);
const getCertainSku = (result) => (result.certain ? listSkus(result)[0] : undefined);

describe("the example catalogue", () => {
  const matchItem = createCatalogueMatcher(exampleItems);

  test.each([
    ["chr-100", "CHR-100"],
    ["CHR-100 chairs", "CHR-100"],
    ["Whiteboard marker, black", "MRK-BLK"],
    ["black white board markers", "MRK-BLK"],
    ["27 inch monitors", "MON-27"],
    ['24" monitor', "MON-24"],
    ["200cm usb c cable", "CBL-C2"],
    ["desk 160x80", "DSK-160"],
    ["medium nitrile gloves", "GLV-M"],
    ["osciloscope", "OSC-200"],
    ["office chiar", "CHR-100"],
    ["laptop", "LAP-14"],
  ])("%s is a certain match", (text, sku) => expect(getCertainSku(matchItem(text))).toBe(sku));

  test.each([
    ["red whiteboard marker", "MRK-BLK"],
    ["A3 copy paper", "PPR-A4"],
    ["nitrile gloves size L", "GLV-M"],
    ["USB-A cable", "CBL-C2"],
    ["USB-C cable 3 m", "CBL-C2"],
    ["laptop bag", "LAP-14"],
    ["stand for a 27 inch monitor", "MON-27"],
    ["whiteboard", "MRK-BLK"],
    ["desk 160 x 160", "DSK-160"],
    ["oscill", "OSC-200"],
  ])("%s suggests %s, but is not certain", (text, sku) => {
    expect(listSkus(matchItem(text))[0]).toBe(sku);
    expect(matchItem(text).certain).toBe(false);
  });

  test("an ambiguous text returns each candidate once", () => {
    expect(listSkus(matchItem("monitors")).toSorted()).toEqual(["MON-24", "MON-27"]);
    expect(matchItem("monitors", 1)).toMatchObject({ candidates: [{}], certain: false });
  });

  test.each(["someone to fix the air conditioning", "flights to Berlin", "", "?"])(
    "%j has no candidates",
    (text) => expect(matchItem(text)).toEqual({ candidates: [], certain: false }),
  );

  test("the example request is parsed and matched", () => {
    const text = readFileSync("examples/workspace/requests/supplies.txt", "utf8");
    const { lines } = parseRequestText(text, {
      suppliers: [],
      costCentres: [],
      today: "2027-02-10",
    });
    expect(
      lines.map(({ quantity, unit, description }) => [
        quantity,
        unit,
        getCertainSku(matchItem(description)),
      ]),
    ).toEqual([
      ["12", "ream", "PPR-A4"],
      ["6", undefined, "MRK-BLK"],
    ]);
  });

  test("any text gets distinct candidates, best first, scored from 0 to 1", async () => {
    const wordArbitrary = fc.constantFrom(
      ...exampleItems.flatMap(({ sku, description }) => [sku, ...description.split(" ")]),
    );
    await fc.assert(
      fc.property(fc.array(fc.oneof(wordArbitrary, fc.string({ unit: "binary" }))), (words) => {
        const result = matchItem(words.join(" "));
        const scores = result.candidates.map(({ score }) => score);
        expect(scores).toEqual(
          scores.filter((score) => score >= 0 && score <= 1).toSorted((a, b) => b - a),
        );
        expect(new Set(listSkus(result)).size).toBe(scores.length);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("nearly identical items", () => {
  const similarItemCases = [
    ["acme tn2420 toner", "Acme TN-2420 toner cartridge", "Acme TN-2420XL toner cartridge"],
    ["Acme LP404dn printer", "Acme LP404dn laser printer", "Toner for Acme LP404dn printer"],
    ["toner for Acme LP404dn", "Toner for Acme LP404dn printer", "Acme LP404dn laser printer"],
    ["Acme U2723 monitor", "Acme U2723 monitor", "Acme U2723 monitor stand"],
    ["Acme S240 phone", "Acme S240 phone, 128 GB", "Acme S240 Ultra phone, 128 GB"],
    [
      "Acme TX-8255 receiver, white",
      "Acme white receiver TX8255WH",
      "Acme black receiver TX8255BK",
    ],
    [
      "DIN933 zinc bolt M8x20",
      "Hex bolt DIN933 M8 x 20, zinc",
      "Hex bolt DIN933 M8 x 20, stainless",
    ],
    ["M8x20 hex bolts", "Hex bolt M8 x 20 mm", "Hex bolt M8 x 25 mm"],
    ['1/2" ball valve', "Ball valve 1/2 inch", "Ball valve 1-1/2 inch"],
    [
      "sterile 200ul pipette tips",
      "Pipette tips 200 µL, sterile",
      "Pipette tips 200 µL, non-sterile",
    ],
    ["latex gloves", "Latex exam gloves", "Latex-free exam gloves"],
    ["0.5 l beaker", "Glass beaker 500 ml", "Glass beaker 50 ml"],
    ["0.1uF 50V capacitor", "Ceramic capacitor 100 nF 50 V", "Ceramic capacitor 10 nF 50 V"],
    ["4.7k resistor", "Resistor 4.7k 0603", "Resistor 47k 0603"],
    [
      "Ledger 2026 license 5 users",
      "Ledger 2026 licence, 5 user",
      "Ledger 2026 licence, 5 user, upgrade",
    ],
    ["Ledger 2026 license", "Ledger 2026 licence", "Ledger 2025 licence"],
    ["laser printer", "Mono laser printer", "Laser pointer"],
    ["Cat6 patch panel", "Cat6 patch panel 24 port", "Cat6 patch cable 2 m"],
    [
      "Acme Book T140s Gen 4 laptop",
      "Acme Book T140s Gen 4 laptop, 16 GB",
      "Acme Book T140s Gen 3 laptop, 16 GB",
    ],
  ];

  test.each(similarItemCases)(
    "%s ranks its item first, and is not certain when only the similar item exists",
    (text, expectedDescription, similarDescription) => {
      const otherItems = [
        ...exampleItems.filter(({ sku }) => !sku.startsWith("MON")),
        { sku: "twin", description: similarDescription },
      ];
      expect(
        listSkus(
          createCatalogueMatcher([
            ...otherItems,
            { sku: "right", description: expectedDescription },
          ])(text),
        )[0],
      ).toBe("right");
      expect(createCatalogueMatcher(otherItems)(text).certain).toBe(false);
    },
  );

  test("a description that two items share is not certain", () => {
    const result = createCatalogueMatcher(
      ["A", "B"].map((sku) => ({ sku, description: "Stapler" })),
    )("Stapler");
    expect([listSkus(result), result.certain]).toEqual([["A", "B"], false]);
  });
});

test("a sku is found without reading any description", () => {
  const item = {
    sku: "A-1",
    get description() {
      throw new Error("description of item A-1 was read during a sku lookup");
    },
  };
  expect(getCertainSku(createCatalogueMatcher([item])("A-1"))).toBe("A-1");
});

describe("a negation", () => {
  const matchItem = createCatalogueMatcher([
    { sku: "S1", description: "No parking sign, aluminium" },
    { sku: "S2", description: "Parking sign, aluminium" },
    { sku: "G1", description: "Latex-free gloves" },
    { sku: "G2", description: "Latex gloves" },
    { sku: "T1", description: "Toner TX8255" },
    { sku: "T2", description: "Toner TX9100" },
  ]);

  test.each([
    ["no parking signs", "S1"],
    ["gloves without latex", "G1"],
    ["toner, part no TX8255", "T1"],
  ])("in %j is part of the item's name", (text, sku) =>
    expect(getCertainSku(matchItem(text))).toBe(sku),
  );

  test.each(["toner, not TX8255", "toner other than TX-8255", "toner (TX8255 is not wanted)"])(
    "in %j excludes the item and returns the other candidates",
    (text) =>
      expect(matchItem(text)).toMatchObject({ candidates: [{ sku: "T2" }], certain: false }),
  );
});

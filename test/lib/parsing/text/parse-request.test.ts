import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { InvalidInputError } from "../../../../contracts/invalid-input.ts";
import { RequestLineInput } from "../../../../contracts/purchasing/request.ts";
import { parseRequestText } from "../../../../lib/parsing/text/parse-request.ts";

const context = {
  suppliers: [
    { id: "alder", name: "Alder Office Supplies Ltd" },
    { id: "birch", name: "Birch Computing GmbH" },
  ],
  costCentres: ["ENG", "OPS", "IT"],
  today: "2027-02-10", // a Wednesday
  locale: "en-IE",
};
const parseText = (text, overrides = {}) => parseRequestText(text, { ...context, ...overrides });
const summarizeLines = (text) =>
  parseText(text).lines.map(({ quantity = "?", unit, description }) =>
    [quantity, unit, "|", description].filter(Boolean).join(" "),
  );

describe("quantities", () => {
  test.each([
    ["a dozen reams of A4 paper", "12 ream | A4 paper"],
    ["half a dozen docks", "6 | docks"],
    ["a dozen and a half pencils", "18 | pencils"],
    ["two hundred and fifty envelopes", "250 | envelopes"],
    ["Extension cable - 48213", "? | Extension cable - 48213"],
    ["Envelopes - 2500", "2500 | Envelopes"],
    ["3 x Steel watch - 18XLT", "3 | Steel watch - 18XLT"],
    ["10 A4 pads", "10 | A4 pads"],
    ["50 M8 bolts", "50 | M8 bolts"],
    ["Three (3) ladders", "3 | ladders"],
    ["4 no. ladders", "4 each | ladders"],
    ["5 copies of the handbook", "5 each | handbook"],
    ["2 trays of seedlings at your earliest convenience", "2 tray | seedlings"],
    ["3 ladders. Sorry, make it five.", "? | ladders"],
    ["twenty-five folders", "25 | folders"],
    ["1,500 envelopes", "1500 | envelopes"],
    ["3 boxes of gloves", "3 box | gloves"],
    ["1.5 kg of solder", "1.5 kg | solder"],
    ["2x USB-C cable, 2 m", "2 | USB-C cable, 2 m"],
    ["USB-C cable, 2 m x2", "2 | USB-C cable, 2 m"],
    ["CHR-100 x 2", "2 | CHR-100"],
    ["I want 10 of CHR-100", "10 | CHR-100"],
    ["A4 paper, 10 reams", "10 ream | A4 paper"],
    ["Chairs - 3", "3 | Chairs"],
    ["markers (qty 20)", "20 | markers"],
    ["two 27 inch monitors", "2 | 27 inch monitors"],
    ["10 x 24 inch monitors", "10 | 24 inch monitors"],
    ["a 4 port hub", "1 | 4 port hub"],
    ["M8 x 20 bolts x 100", "100 | M8 x 20 bolts"],
    ["3 PCs", "3 | PCs"],
  ])("%s", (text, expectedLine) => expect(summarizeLines(text)).toEqual([expectedLine]));

  test.each([
    "27 inch monitors",
    "160 x 80 cm desk",
    "Sit-stand desk 160 x 80 cm",
    "bolt M8 x 20",
    "4 port hub",
    "ThinkPad X1",
    "2027 diaries",
    "Nitrile gloves size M, 100 pieces",
    "Oscilloscope 200 MHz, 4 channels",
    "someone to fix the air conditioning",
  ])("%s has no quantity", (text) =>
    expect(parseText(text).lines).toEqual([{ description: text }]),
  );

  test.each([
    "Some monitors",
    "a few monitors",
    "a couple of monitors",
    "2-3 monitors",
    "two or three monitors",
    "about 10 monitors",
    "0 monitors",
    "2 monitors for each new starter",
  ])("%s leaves the quantity undefined", (text) =>
    expect(summarizeLines(text)).toEqual(["? | monitors"]),
  );

  test("an ambiguous number leaves the quantity undefined without a locale", () => {
    expect(parseText("1,500 envelopes", { locale: undefined }).lines).toEqual([
      { description: "envelopes" },
    ]);
  });
});

describe("items", () => {
  test.each([
    ["pens, paper and staples", ["? | pens", "? | paper", "? | staples"]],
    ["a black and white printer", ["1 | black and white printer"]],
    ["2 chairs for the lab and paper", ["2 | chairs", "? | paper"]],
    ["2 toners for the HP printer", ["2 | toners for the HP printer"]],
    ["I need a chair and Sam needs 2 docks", ["1 | chair", "2 | docks"]],
    ["We're out of toner. 2 docks would be great too", ["? | toner", "2 | docks"]],
    ["We don't need chairs, just 2 desks", ["2 | desks"]],
    ["We have 3 chairs and 2 desks, but need a dock", ["? | desks", "1 | dock"]],
    ["Here is my list: 3 chairs, 2 desks", ["3 | chairs", "2 | desks"]],
    ["Filing cabinet, 4 drawers", ["? | Filing cabinet, 4 drawers"]],
    ["We need 2 bookcases, 5 shelves, and a desk", ["2 | bookcases, 5 shelves", "1 | desk"]],
    ["Extension lead - 6 sockets x 2", ["2 | Extension lead - 6 sockets"]],
    ["a desk with 3 drawers and 2 shelves", ["1 | desk with 3 drawers and 2 shelves"]],
    ["2 desks and 4 shelves", ["2 | desks", "4 | shelves"]],
    ["2 desks, 4 door stops", ["2 | desks", "4 | door stops"]],
    ["No parking signs x 2", ["2 | No parking signs"]],
    ["2 Canon IS lenses", ["2 | Canon IS lenses"]],
    [
      "1. 3 chairs\n2) keyboard and mouse set: 2\n• a dock",
      ["3 | chairs", "2 | keyboard and mouse set", "1 | dock"],
    ],
    ["Subject: 3 chairs\n\nThanks,\nSam", ["3 | chairs"]],
    ["5 chairs, please\n\nOn Monday, Sam wrote:\n> We need 3 chairs", ["5 | chairs", "? | chairs"]],
    ["Hello. Thanks for your help yesterday!", []],
  ])("%j", (text, expectedLines) => expect(summarizeLines(text)).toEqual(expectedLines));

  test("parses an e-mail with wrapped lines and a signature", () => {
    const mail = `From: Sam <sam@example.com>
Subject: 3 chairs

Hi team,

Two new starters join on 1 March. Could you please order three office
chairs and two docks from Birch by 25 February? Charge it to ENG.

Let me know if you need anything else.

Kind regards,
Sam Doe
1 Example Street, Dublin

PS: also a whiteboard`;
    expect(parseText(mail)).toEqual({
      lines: [
        { description: "office chairs", quantity: "3", supplier: "birch" },
        { description: "docks", quantity: "2", supplier: "birch" },
        { description: "whiteboard", quantity: "1" },
      ],
      costCentre: "ENG",
      neededBy: "2027-02-25",
      reason: "Two new starters join on 1 March",
    });
  });

  test("parses a form with labelled fields", () => {
    expect(
      parseText(
        "Item: SKU CHR-100\nQuantity: 3\nUnit price: €189\nSupplier: Alder\nReason: New starters",
      ),
    ).toEqual({
      lines: [{ sku: "CHR-100", quantity: "3", unitPrice: "189", currency: "EUR" }],
      supplier: "alder",
      reason: "New starters",
    });
  });

  test("rejects an item over 1000 characters", () => {
    expect(() => parseText("chair ".repeat(200))).toThrow(/over 1000 characters/);
  });
});

describe("prices", () => {
  test.each([
    ["3 chairs at €189.50 each, total €568.50", { unitPrice: "189.50", currency: "EUR" }],
    ["2 laptops at 1.490,00 € each", { unitPrice: "1490.00", currency: "EUR" }],
    ["10 boxes of gloves at 11.25 USD per box", { unitPrice: "11.25", currency: "USD" }],
    ["a calibration for £1 495", { unitPrice: "1495", currency: "GBP" }],
    ["500 envelopes @ 0.12", { unitPrice: "0.12" }],
    [
      "2 docks at €215 each with 4% discount plus 22% VAT",
      { unitPrice: "215", discount: "4", tax: "22" },
    ],
    ["Office chair\t2\t189.00\t378.00", { quantity: "2", unitPrice: "189.00" }],
  ])("%s", (text, expectedLine) => expect(parseText(text).lines).toMatchObject([expectedLine]));

  test.each([
    "3 chairs for €300",
    "3 chairs at €300 in total",
    "3 chairs, around €100 each",
    "3 chairs at €123 each incl. VAT",
    "3 chairs at ¥900 each",
    "3 boxes of chairs at €10 per chair",
  ])("%s has no unit price, and is kept for the approver", (text) => {
    const { lines, reason } = parseText(text);
    expect(lines).toMatchObject([{ description: "chairs", quantity: "3" }]);
    expect(lines[0].unitPrice).toBeUndefined();
    expect(reason).toBe(text);
  });
});

describe("dates", () => {
  test.each([
    ["by 2027-03-01", "2027-03-01"],
    ["by March 1, 2027", "2027-03-01"],
    ["needed by 03/04/2027", "2027-04-03"],
    ["by 5th January", "2028-01-05"],
    ["by Friday", "2027-02-12"],
    ["for tomorrow", "2027-02-11"],
    ["within two weeks", "2027-02-24"],
    ["by the end of the month", "2027-02-28"],
    ["by next Friday", undefined],
    ["by Wednesday", undefined],
    ["by 31 February", undefined],
  ])("%s", (deadlineText, expectedDate) => {
    expect(parseText(`2 chairs ${deadlineText}`).neededBy).toBe(expectedDate);
    expect(summarizeLines(`2 chairs ${deadlineText}`)).toEqual(["2 | chairs"]);
  });

  test("an ambiguous date leaves neededBy undefined without a locale", () => {
    expect(parseText("2 chairs by 03/04/2027", { locale: undefined }).neededBy).toBeUndefined();
  });
});

describe("suppliers and cost centres", () => {
  test.each([
    ["3 chairs and 2 docks from Alder Office Supplies", "supplier", ["alder", "alder"]],
    ["3 chairs from Alder and 2 docks", "supplier", ["alder", undefined]],
    ["From Alder:\n- 3 chairs\nFrom Birch:\n- 2 docks", "supplier", ["alder", "birch"]],
    ["3 chairs from Birch Timber Ltd", "supplier", ["Birch Timber Ltd"]],
    ["2 desks with birch veneer", "supplier", [undefined]],
    ["We bought from Alder last year. Can you get 3 chairs?", "supplier", [undefined]],
    ["3 chairs for ENG and 2 docks for OPS", "costCentre", ["ENG", "OPS"]],
    ["3 chairs. Charge to ENG. 2 docks. Charge to OPS.", "costCentre", ["ENG", "OPS"]],
    ["3 chairs, cost centre MKT", "costCentre", ["MKT"]],
    ["a cable for it", "costCentre", [undefined]],
  ])("%j", (text, field, expected) => {
    const request = parseText(text);
    expect(request.lines.map((line) => line[field] ?? request[field])).toEqual(expected);
  });
});

describe("any text", () => {
  const itemArbitrary = fc.constantFrom(
    "chairs",
    "27 inch monitors",
    "USB-C cables, 2 m",
    "CHR-100",
    "black pens",
  );

  test("a list keeps every item, with its quantity, in order", async () => {
    const entriesArbitrary = fc.array(fc.tuple(fc.integer({ min: 1, max: 999 }), itemArbitrary), {
      minLength: 1,
    });
    const separatorArbitrary = fc.constantFrom(", ", " and ", "; ", "\n", "\r\n- ", ". Also ");
    await fc.assert(
      fc.property(entriesArbitrary, separatorArbitrary, (entries, separator) => {
        const text = `We need ${entries.map((entry) => entry.join(" ")).join(separator)}`;
        expect(summarizeLines(text)).toEqual(entries.map((entry) => entry.join(" | ")));
      }),
      { seed: 1 },
    );
  });

  test("returns valid lines or throws an invalid input error", async () => {
    const words =
      `a dozen half 2 0 1,5 x € $ @ at each for from Alder by Friday 31/02 and , . : ( ) - need
      boxes of constructor % off sku thanks hi in weeks total | \n`.split(/ +/);
    const tokensArbitrary = fc.array(
      fc.oneof(fc.constantFrom(...words), fc.constantFrom(...words), fc.string({ unit: "binary" })),
      { size: "medium", maxLength: 25 },
    );
    await fc.assert(
      fc.property(tokensArbitrary, (tokens) => {
        let lines = [];
        try {
          lines = parseText(tokens.join(" ")).lines;
        } catch (error) {
          if (!(error instanceof InvalidInputError)) throw error;
        }
        expect(lines.filter((line) => !RequestLineInput.safeParse(line).success)).toEqual([]);
      }),
      { seed: 1, numRuns: 1500 },
    );
  });
});

import { describe, expect, test } from "@jest/globals";
import { submitManualQuote } from "../../../lib/purchasing/request/entered-quote.ts";
import {
  buildPricedRequest,
  createHarness,
  getFindingCodes,
  withSettings,
} from "../../support/harness.ts";
import { appendLine } from "../../support/workspace.ts";

const withBudget = (amount: number, spent = 0) => ({
  "budgets.csv": `cost centre,amount,spent\nENG,${amount},${spent}`,
});
const withCatalogue = (...rows: string[]) => ({
  "catalogue.csv": [
    "sku,description,supplier,unit,price,pack,minimum,from quantity,valid until",
    ...rows,
  ].join("\n"),
});
const buildItemRequest = (sku: string, quantity: number, overrides = {}) => ({
  lines: [{ sku, quantity, ...overrides }],
});
const getApproverRoles = ({ approvers }) => approvers.map(({ role }) => role);
const getFirstLine = ({ drafts }) => ({ supplier: drafts[0].supplier, ...drafts[0].lines[0] });

describe("amounts", () => {
  test("a limit compares the net in the company's currency, at a rate recorded on the draft", async () => {
    const harness = await createHarness(
      withSettings({
        currency: "CNY",
        rates: { USD: 6 },
        approvals: [{ role: "finance", above: 5000 }],
      }),
    );
    const request = await harness.submitRequest(buildPricedRequest(4000, { currency: "USD" }));
    expect(request).toMatchObject({
      baseNet: "24000.00",
      waitingOn: ["finance"],
      drafts: [{ rate: "6" }],
    });
  });

  test.each([
    ["1500.00", ["buyer"]],
    ["1500.01", ["buyer", "manager"]],
    ["2000.10", ["buyer", "manager"]],
  ])("above means strictly above: %s", async (price, expectedRoles) => {
    expect(
      getApproverRoles(await (await createHarness()).submitRequest(buildPricedRequest(price))),
    ).toEqual(expectedRoles);
  });

  test("a pack is priced as a pack", async () => {
    const harness = await createHarness(
      withCatalogue("P,Filters in packs of 4,alder,pack,182193.74,,,,"),
    );
    expect(getFirstLine(await harness.submitRequest(buildItemRequest("P", 5)))).toMatchObject({
      net: "910968.70",
    });
  });

  test("a unit price keeps all its decimals", async () => {
    const request = await (
      await createHarness()
    ).submitRequest(buildPricedRequest("1.5289", { quantity: 1000 }));
    expect(getFirstLine(request)).toMatchObject({ unitPrice: "1.5289", net: "1528.90" });
  });

  test("the discount is applied before rounding, and tax after it", async () => {
    const request = await (
      await createHarness()
    ).submitRequest(buildPricedRequest(348.35, { quantity: 16, discount: 4, tax: 22 }));
    expect(request.drafts).toMatchObject([{ net: "5350.66", tax: "1177.15", total: "6527.81" }]);
  });

  test("tax is rounded once for each rate, not for each line", async () => {
    const [line] = buildPricedRequest("0.03", { tax: 20 }).lines;
    const request = await (
      await createHarness()
    ).submitRequest({ lines: [line, line, line, { ...line, unitPrice: 10, tax: 9 }] });
    expect(request.drafts).toMatchObject([{ net: "10.09", tax: "0.92", lines: { length: 4 } }]);
  });

  test("each currency has its own decimals and its own order, and one with no rate blocks", async () => {
    const [line] = buildPricedRequest("1234.5", { tax: 0 }).lines;
    const request = await (
      await createHarness()
    ).submitRequest({ lines: ["JPY", "KWD", "EUR"].map((currency) => ({ ...line, currency })) });
    expect(request.drafts.map(({ total }) => total)).toEqual(["1235", "1234.500", "1234.50"]);
    expect(request).toMatchObject({ status: "held", baseNet: null, waitingOn: [] });
    expect(getFindingCodes(request)).toEqual(["no-rate", "no-rate"]);
  });

  test("13,75 in a semicolon-delimited file is parsed as 13.75", async () => {
    const harness = await createHarness({
      "catalogue.csv": "sku;description;supplier;price\nA;Stapler;alder;13,75",
    });
    expect(getFirstLine(await harness.submitRequest(buildItemRequest("A", 1)))).toMatchObject({
      unitPrice: "13.75",
    });
  });

  test("freight is included in the net until the order reaches the free-freight threshold", async () => {
    const harness = await createHarness({
      "suppliers.csv":
        "id,name,freight,free from\nalder,Alder,12.50,1500\nbirch,Birch,,\ncedar,Cedar,,",
    });
    const smallRequest = await harness.submitRequest(buildPricedRequest(1490));
    expect(smallRequest).toMatchObject({
      title: "Service",
      baseNet: "1502.50",
      drafts: [{ lines: [{}, { description: "Freight", net: "12.50" }] }],
    });
    expect(getApproverRoles(smallRequest)).toContain("manager");
    expect(await harness.submitRequest(buildPricedRequest(1500))).toMatchObject({
      baseNet: "1500.00",
    });
  });
});

describe("the catalogue", () => {
  test.each([
    [6, "15", ["quantity-raised"]],
    [16, "18", ["quantity-raised"]],
    [21, "21", []],
  ])(
    "with a pack size of 3 and a minimum of 15: %i requested",
    async (requestedQuantity, quantity, expectedCodes) => {
      const request = await (
        await createHarness()
      ).submitRequest(buildItemRequest("MRK-BLK", requestedQuantity));
      expect(getFirstLine(request)).toMatchObject({ quantity });
      expect(getFindingCodes(request)).toEqual(expectedCodes);
    },
  );

  test.each([
    [95, "4.35"],
    [96, "3.90"],
  ])(
    "a price break applies to the rounded-up quantity: %i",
    async (requestedQuantity, unitPrice) => {
      expect(
        getFirstLine(
          await (
            await createHarness()
          ).submitRequest(buildItemRequest("PPR-A4", requestedQuantity)),
        ),
      ).toMatchObject({
        unitPrice,
      });
    },
  );

  test.each([
    [{ discount: 99 }, ["price-unusual"]],
    [{ unitPrice: "0.01" }, ["price-unusual"]],
    [{ unitPrice: "149", unit: "piece" }, ["price-unusual"]],
    [{ unitPrice: "14900", unit: "Each" }, ["price-unusual"]],
    [{ unitPrice: "14900", unit: "pallet" }, []],
    [{ unitPrice: "1200", discount: 10 }, []],
  ])(
    "a requester's own price far from the catalogue's is flagged: %j",
    async (overrides, expectedCodes) => {
      expect(
        getFindingCodes(
          await (await createHarness()).submitRequest(buildItemRequest("LAP-14", 1, overrides)),
        ),
      ).toEqual(expectedCodes);
    },
  );

  test("a valid price is preferred to a cheaper expired one, and using an expired price is flagged", async () => {
    const harness = await createHarness(
      withCatalogue("A,Lamp,alder,each,10,,,,2035-05-31", "A,Lamp,birch,each,12,,,,2035-06-01"),
    );
    harness.now = "2035-06-01T09:00:00.000Z";
    expect(getFirstLine(await harness.submitRequest(buildItemRequest("A", 1)))).toMatchObject({
      supplier: "birch",
    });
    expect(
      getFindingCodes(
        await harness.submitRequest(
          buildItemRequest("A", 1, { supplier: "Alder Office Supplies Ltd" }),
        ),
      ),
    ).toEqual(["price-expired"]);
  });

  test("the cheapest row wins in the company's currency, a blocked supplier's never does, and a preferred one wins a tie", async () => {
    const harness = await createHarness({
      ...withCatalogue(
        "A,Lamp,alder,each,10,,,,",
        "A,Lamp,cedar,each,11,,,,",
        "A,Lamp,damson,each,1,,,,",
        "B,Bulb,alder,each,2,,,,",
        "B,Bulb,birch,each,2,,,,",
      ),
      "suppliers.csv": (text) => text.replace("birch.example,approved", "birch.example,preferred"),
    });
    expect(getFirstLine(await harness.submitRequest(buildItemRequest("A", 1)))).toMatchObject({
      supplier: "cedar",
    });
    expect(getFirstLine(await harness.submitRequest(buildItemRequest("B", 1)))).toMatchObject({
      supplier: "birch",
    });
  });
});

describe("budgets", () => {
  test("are compared in the company's currency", async () => {
    const harness = await createHarness({
      ...withSettings({ currency: "USD", rates: { EUR: 1.2 } }),
      ...withBudget(1000),
    });
    const request = await harness.submitRequest(buildPricedRequest(900));
    expect(request.verdict).toMatchObject({
      outcome: "block",
      findings: [{ code: "over-budget", message: expect.stringContaining("by USD 80.00") }],
    });
    expect(await harness.getBalance("ENG")).toMatchObject({ reserved: "0.00" });
  });

  test("a reservation that became an order counts once", async () => {
    const harness = await createHarness({
      ...withSettings({}),
      ...withBudget(20_000_000, 1_000_000),
    });
    await harness.decideAndRun(
      "buyer-1",
      (await harness.submitRequest(buildPricedRequest(10_000_000))).id,
    );
    expect(await harness.submitRequest(buildPricedRequest(5_000_000))).toMatchObject({
      status: "awaiting-approval",
      budget: [{ left: "4000000.00" }],
    });
    expect(await harness.getBalance("ENG")).toEqual({
      committed: "11000000.00",
      reserved: "5000000.00",
      available: "4000000.00",
    });
  });

  test("two lines for one item both count", async () => {
    const lines = [5, 100].flatMap(
      (price) => buildPricedRequest(price, { sku: "CHR-100", quantity: 10 }).lines,
    );
    const request = await (await createHarness(withBudget(1000))).submitRequest({ lines });
    expect([request.baseNet, ...getFindingCodes(request)]).toEqual([
      "1050.00",
      "over-budget",
      "price-unusual",
    ]);
  });

  test("default to the requester's cost centre, and a requester without one is asked", async () => {
    const harness = await createHarness({
      ...withBudget(1000),
      "people.csv": appendLine("temp,Temp,temp@example.com,,manager,,,,"),
    });
    expect(getFindingCodes(await harness.submitRequest(buildPricedRequest(1200)))).toEqual([
      "over-budget",
    ]);
    expect(await harness.submitRequest(buildPricedRequest(1200), "temp")).toMatchObject({
      status: "needs-input",
      questions: [{ id: "cost-centre" }],
    });
  });

  test("are selected by the request's date in the company's time zone", async () => {
    const harness = await createHarness({
      ...withSettings({ company: { name: "Example Ltd", timeZone: "Pacific/Auckland" } }),
      "budgets.csv": "cost centre,from,until,amount\nENG,2035-01-01,2035-06-30,1000",
    });
    harness.now = "2035-06-30T11:59:00.000Z";
    expect(await harness.submitRequest(buildPricedRequest(1))).toMatchObject({
      status: "awaiting-approval",
    });
    harness.now = "2035-06-30T12:00:00.000Z";
    expect(await harness.submitRequest(buildPricedRequest(0))).toMatchObject({
      status: "held",
      reason: "ENG has no budget for 2035-07-01.",
    });
  });

  test("a request for two cost centres reserves from both or neither, and an edit updates the reservations", async () => {
    const harness = await createHarness();
    const buildLines = (opsPrice: number) => [
      ...buildPricedRequest(100).lines,
      ...buildPricedRequest(opsPrice, { costCentre: "ops" }).lines,
    ];
    const { id, status } = await harness.submitRequest({
      lines: buildLines(50_000),
      singleSource: "The only maker",
    });
    const getReservedAmounts = async () => [
      (await harness.getBalance("ENG")).reserved,
      (await harness.getBalance("OPS")).reserved,
    ];
    expect([status, ...(await getReservedAmounts())]).toEqual(["held", "0.00", "0.00"]);
    await harness.decideAndRun("requester", id, "edit", { lines: buildLines(500) });
    expect(await getReservedAmounts()).toEqual(["100.00", "500.00"]);
    await harness.decideAndRun("requester", id, "edit", buildPricedRequest(70));
    expect(await getReservedAmounts()).toEqual(["70.00", "0.00"]);
  });
});

describe("suppliers", () => {
  test.each([
    ["damson", ["supplier-blocked"]],
    ["DAMSON PRINT CO", ["supplier-blocked"]],
    ["Fir Tree Joinery", ["supplier-new"]],
    ["Elmshadow Maritime Trading FZE", ["sanctions-match", "supplier-new"]],
  ])("findings for the supplier %s", async (supplier, expectedCodes) => {
    expect(
      getFindingCodes(
        await (await createHarness()).submitRequest(buildPricedRequest(10, { supplier })),
      ),
    ).toEqual(expectedCodes);
  });

  test.each([
    [
      "blocked",
      {
        "suppliers.csv": (text: string) =>
          text.replace("alder.example,approved", "alder.example,blocked"),
      },
    ],
    ["listed", { "blocked-parties.csv": appendLine("B-3,Alder Office Supplies Ltd,IE") }],
  ])("a supplier that becomes %s during approval gets no order", async (_, changes) => {
    const harness = await createHarness();
    const { id } = await harness.submitRequest(buildPricedRequest(10));
    harness.workspace = (await createHarness(changes)).workspace;
    await harness.decideAndRun("buyer-1", id);
    expect(harness.getView(id)).toMatchObject({
      status: "held",
      reason: expect.stringContaining("Alder Office Supplies Ltd is"),
    });
    expect(harness.orders.size).toBe(0);
  });
});

describe("rules that apply to the whole purchase", () => {
  test("above the quotes limit, the requester or else each approver must give a reason", async () => {
    const harness = await createHarness();
    const requestWithReason = await harness.submitRequest({
      ...buildPricedRequest(25_001, { supplier: "birch" }),
      singleSource: "The only maker",
    });
    expect(getFindingCodes(requestWithReason)).toEqual([]);
    const requestWithoutReason = await harness.submitRequest(buildPricedRequest(25_001));
    expect(getFindingCodes(requestWithoutReason)).toEqual(["quotes-missing"]);
    expect(await harness.decideAndRun("buyer-1", requestWithoutReason.id)).toBe(400);
    expect(
      await harness.decideAndRun("buyer-1", requestWithoutReason.id, "approve", {
        comment: "Framework contract",
      }),
    ).toBe(200);
  });

  test("quotes from a listed party, or from one supplier under two spellings, don't add up to the minimum", async () => {
    const harness = await createHarness();
    const { id } = await harness.submitRequest(buildItemRequest("LAP-14", 30));
    async function submitQuote(supplier: string) {
      const quoteInput = {
        revision: harness.getView(id).revision,
        supplier,
        currency: "EUR",
        validUntil: "2035-12-31",
        lines: [{ item: "LAP-14", unitPrice: "1500" }],
      };
      harness.submitInput(id, "buyer-1", (job, person, now) =>
        submitManualQuote(job, person, quoteInput, now),
      );
      return getFindingCodes(await harness.runJob(id));
    }
    for (const supplier of [
      "Elmshadow Maritime Trading FZE",
      "Fir Tree Computers Ltd",
      "FIR TREE COMPUTERS Limited",
      "Gorse Systems",
    ]) {
      expect(await submitQuote(supplier)).toEqual(["quotes-missing"]);
    }
    expect(await submitQuote("Hazel Hardware")).toEqual([]);
  });

  test("a repeated request for the same goods is a duplicate for two weeks", async () => {
    const harness = await createHarness();
    await harness.submitRequest(buildItemRequest("CHR-100", 1));
    expect(getFindingCodes(await harness.submitRequest(buildItemRequest("CHR-100", 1)))).toEqual([
      "duplicate",
    ]);
    harness.now = "2035-06-19T09:00:00.000Z";
    expect(getFindingCodes(await harness.submitRequest(buildItemRequest("CHR-100", 1)))).toEqual(
      [],
    );
  });

  test("purchases from one supplier that exceed a limit only in total are flagged as a split", async () => {
    const harness = await createHarness();
    await harness.submitRequest(buildPricedRequest(900, { description: "First half" }));
    expect(
      getFindingCodes(await harness.submitRequest(buildPricedRequest(900, { supplier: "birch" }))),
    ).toEqual([]);
    expect(
      getFindingCodes(
        await harness.submitRequest(buildPricedRequest(600, { description: "A little more" })),
      ),
    ).toEqual([]);
    const { verdict } = await harness.submitRequest(
      buildPricedRequest(900, { description: "Second half" }),
    );
    expect(verdict?.findings).toMatchObject([
      { code: "split", message: expect.stringContaining("EUR 2,400.00") },
    ]);
  });

  test("steps apply by category, cost centre and new supplier, and there is always at least one", async () => {
    const approvals = [
      { role: "lead", category: "Computing" },
      { role: "budget-owner", costCentre: "OPS" },
      { role: "auditor", newSupplier: true },
    ];
    const harness = await createHarness(withSettings({ approvals }));
    const getSigners = async (requestInput: object) =>
      (await harness.submitRequest(requestInput)).approvers.map(({ people }) => people.join());
    expect(await getSigners(buildItemRequest("MON-24", 1, { costCentre: "OPS" }))).toEqual([
      "owner",
      "finance",
    ]);
    expect(await getSigners(buildPricedRequest(1, { supplier: "Fir Tree Joinery" }))).toEqual([
      "auditor",
    ]);
    expect(await getSigners(buildPricedRequest(1490, { description: "Laptop 14 inch" }))).toEqual([
      "owner",
    ]);
    expect(
      await getSigners(buildPricedRequest(1490, { sku: "LAP-14", category: "furniture" })),
    ).toEqual(["owner"]);
    expect(await getSigners(buildItemRequest("CHR-100", 1))).toEqual(["buyer-1,buyer-2"]);
  });
});

import { beforeAll, describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { matchesDraftTotals } from "../../../../functions/tools/erp/purchase.ts";
import {
  expectSingleOrder,
  POSTING_SETTINGS,
  registerExternalErpTests,
  registerLifecycleTests,
  registerPlacementTests,
} from "./contract.ts";
import { startFakeErpnext } from "./erpnext-server.ts";
import { buildDraft, CHAIRS, createOrderHarness, databaseWrites } from "./harness.ts";
import { startFakeMcpErp } from "./mcp-server.ts";
import { startFakeOdoo } from "./odoo-server.ts";
import { dropRequest, dropResponse, startLoopbackServer } from "./test-server.ts";

const FURNITURE = { ...CHAIRS, category: "furniture" };
const FOUR_DECIMAL_PRICE_LINES = [{ ...CHAIRS, quantity: "1000", unitPrice: "1.5289" }];

/** Registers all contract tests for the ERP that `startErp` starts, and returns a getter for it. */
function registerContractTests<Server>(startErp: () => Promise<Server>) {
  let server: any;
  beforeAll(async () => void (server = await startErp()));
  for (const registerTests of [
    registerPlacementTests,
    registerLifecycleTests,
    registerExternalErpTests,
  ])
    registerTests(() => server);
  return () => server as Server;
}

describe("the embedded order book", () => {
  registerPlacementTests(() => undefined);
  registerLifecycleTests(() => undefined);

  test("an order takes five writes, and stays in the embedded book after an ERP is configured", async () => {
    const order = createOrderHarness(undefined);
    databaseWrites.count = 0;
    await order.create();
    expect(databaseWrites.count).toBe(5);
    order.erp = (await startFakeOdoo()).settings;
    const { total, erp } = (await order.amend("1")).order!;
    expect([total, erp]).toEqual(["232.47", undefined]);
  });
});

describe("ERPNext", () => {
  const getErp = registerContractTests(startFakeErpnext);

  test("an order includes the accounting fields, and a four-decimal price keeps its total", async () => {
    const order = createOrderHarness(getErp(), POSTING_SETTINGS);
    await order.create([{ ...FURNITURE, description: "<b>Chair" }, ...FOUR_DECIMAL_PRICE_LINES]);
    expect(getErp().findByReference(await order.getNumber())).toMatchObject([
      {
        net_total: 1906.9,
        payment_terms_template: "30 days",
        terms: expect.stringContaining(
          "<p>Ship to: Gate &lt;2&gt;</p><p>Payment terms: Net 30</p>",
        ),
        items: [
          {
            description: "<p>&lt;b&gt;Chair</p>",
            expense_account: "0710",
            cost_center: "Engineering",
            warehouse: "Dock",
          },
          { expense_account: "6000", item_tax_template: "VAT 23", schedule_date: "2035-01-31" },
        ],
      },
    ]);
  });

  test("another order that reuses a deleted draft's name is not mistaken for ours", async () => {
    const [order, otherOrder] = [createOrderHarness(getErp()), createOrderHarness(getErp())];
    getErp().refusesToConfirm = "Over budget";
    expect(await order.create()).toEqual({ refused: "Over budget" });
    getErp().refusesToConfirm = "";
    await otherOrder.create();
    await order.create();
    await expectSingleOrder(order, "464.94");
  });

  test("an amendment that is refused after the old order is cancelled is held, and shows as cancelled", async () => {
    const order = createOrderHarness(getErp());
    await order.create();
    getErp().refusesToConfirm = "Over budget";
    expect((await order.amend("3")).held).toMatch(
      /is cancelled, and not yet replaced. Over budget/,
    );
    expect([await order.listOpenPurchases(), await order.listBookEntries()]).toEqual([
      [],
      ["cancelled 464.94"],
    ]);
    getErp().refusesToConfirm = "";
    await order.amend("3");
    await expectSingleOrder(order, "697.41");
  });

  test("a redirect is not followed, and wrong credentials throw an error", async () => {
    const url = await startLoopbackServer((request) =>
      Response.redirect(getErp().settings.url + new URL(request.url).pathname, 307),
    );
    await expect(createOrderHarness(getErp(), { url }).create()).rejects.toThrow("HTTP 307");
    const erpWithWrongSecret = { ...getErp(), secret: { apiKey: "key", apiSecret: "old" } };
    await expect(createOrderHarness(erpWithWrongSecret).create()).rejects.toThrow(
      "does not accept the credentials",
    );
  });
});

describe("Odoo", () => {
  const getErp = registerContractTests(startFakeOdoo);

  test("an order includes the accounting fields", async () => {
    const order = createOrderHarness(getErp(), POSTING_SETTINGS);
    await order.create([FURNITURE]);
    const line = { name: "Chair\nAccount: 0710", analytic_distribution: { 4: 100 } };
    expect(getErp().findByReference(await order.getNumber())).toMatchObject([
      { payment_term_id: 5, picking_type_id: 6, order_line: [[0, 0, line]] },
    ]);
  });

  test("an order is not confirmed if Odoo's rounding changes its price", async () => {
    expect((await createOrderHarness(getErp()).create(FOUR_DECIMAL_PRICE_LINES)).refused).toContain(
      "net 1530.00",
    );
  });

  test("an order that needs approval in Odoo is held until it is approved", async () => {
    const order = createOrderHarness(getErp());
    getErp().needsApproval = true;
    expect((await order.create()).held).toContain("may need an approval there");
    getErp().needsApproval = false;
    expect(await order.listBookEntries()).toEqual([]);
    getErp().findByReference(await order.getNumber())[0].state = "purchase";
    await order.create();
    await expectSingleOrder(order, "464.94");
  });

  test("an unrecorded confirmed purchase with our order number holds the order", async () => {
    const order = createOrderHarness(getErp());
    getErp().injectFault(getErp().writes.create, dropResponse);
    await expect(order.create()).rejects.toThrow("HTTP 502");
    getErp().findByReference(await order.getNumber())[0].state = "purchase";
    expect((await order.create()).held).toContain("already has a confirmed order");
    expect([await order.listOpenPurchases(), await order.listBookEntries()]).toEqual([
      ["confirmed 464.94"],
      [],
    ]);
  });

  test.each(
    [/order\/create/, /button_cancel/, /button_confirm/].flatMap(
      (step) =>
        [
          [step, dropRequest],
          [step, dropResponse],
        ] as const,
    ),
  )(
    "an amendment interrupted at %s never leaves two orders, and its retry leaves the new one",
    async (step, fault) => {
      const order = createOrderHarness(getErp());
      await order.create();
      getErp().injectFault(step, fault);
      await expect(order.amend("1")).rejects.toThrow("HTTP 502");
      expect(
        (await order.listOpenPurchases()).filter((purchase) => purchase.startsWith("confirmed"))
          .length,
      ).toBeLessThan(2);
      await order.amend("1");
      await expectSingleOrder(order, "232.47");
    },
  );

  test("cancellation finds an order whose confirmation response was lost", async () => {
    const order = createOrderHarness(getErp());
    getErp().injectFault(getErp().writes.confirm, dropResponse);
    await expect(order.create()).rejects.toThrow("HTTP 502");
    getErp().lock(await order.getNumber());
    expect(await order.cancel()).toMatchObject({
      order: { status: "placed" },
      refused: expect.stringContaining("You must first unlock"),
    });
  });
});

describe("a company's own MCP server", () => {
  const getErp = registerContractTests(startFakeMcpErp);

  test("a changed version or schema holds the order, but a changed description does not", async () => {
    const order = createOrderHarness(getErp());
    const { release } = getErp();
    const pinnedRelease = { ...release };
    for (const change of [{ version: "1.1" }, { extraField: true }]) {
      Object.assign(release, pinnedRelease, change);
      expect((await order.create()).held).toContain("not the one that is pinned");
    }
    expect(await order.listOpenPurchases()).toEqual([]);
    Object.assign(release, pinnedRelease, { description: "Reworded" });
    await order.create();
    await expectSingleOrder(order, "464.94");
  });
});

test("totals match when the ERP rounds each line's tax down, but not when they are 1.00 higher", () => {
  const line = fc.record({
    quantity: fc.integer({ min: 1, max: 500 }).map(String),
    unitPrice: fc.integer({ min: 1, max: 9_999_999 }).map((price) => (price / 10_000).toFixed(4)),
    taxRate: fc.constantFrom("0", "13.5", "23"),
  });
  return fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 10 }), (lines) => {
      const draft = buildDraft(lines);
      const tax = draft.lines.reduce(
        (sum, { net, taxRate }) => sum + Math.floor(net * taxRate) / 100,
        0,
      );
      const buildPurchase = (excess: number): any => ({
        currency: "EUR",
        net: draft.net,
        total: (Number(draft.net) + tax + excess).toFixed(2),
      });
      expect([
        matchesDraftTotals(buildPurchase(0), draft),
        matchesDraftTotals(buildPurchase(1), draft),
      ]).toEqual([true, false]);
    }),
    { seed: 7 },
  );
});

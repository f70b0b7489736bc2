// Contract tests that every ERP adapter must pass.
import { expect, test } from "@jest/globals";
import { connectToErp } from "../../../../functions/tools/erp/connect.ts";
import { buildSettings, CHAIRS, createOrderHarness } from "./harness.ts";
import {
  ALDER,
  createDelayFault,
  dropRequest,
  dropResponse,
  type FaultInjectableErp,
} from "./test-server.ts";

const ONE_CONFIRMED_PURCHASE = ["confirmed 464.94"];
const PLACED_RESULT = { order: { status: "placed", total: "464.94" } };

export async function expectSingleOrder(order, total: string) {
  expect([await order.listOpenPurchases(), await order.listBookEntries()]).toEqual([
    [`confirmed ${total}`],
    [`placed ${total}`],
  ]);
}

export function registerPlacementTests(getErp: () => FaultInjectableErp | undefined) {
  test("16 × 348.35 less 4% at 22% is one order for 6,527.81, however often it is sent", async () => {
    const order = createOrderHarness(getErp());
    const lines = [
      { description: "Licence", quantity: "16", unitPrice: "348.35", discount: "4", taxRate: "22" },
    ];
    const firstResult = await order.create(lines);
    expect(firstResult).toMatchObject({ order: { net: "5350.66", tax: "1177.15" } });
    expect(await order.create(lines)).toEqual(firstResult);
    expect((await order.create()).refused).toContain("a different draft");
    await expectSingleOrder(order, "6527.81");
  });

  test("an external ERP reports whether it has a supplier, and the embedded book accepts any", async () => {
    const order = createOrderHarness(getErp());
    expect(await order.findSupplier(ALDER)).toEqual({});
    expect(await order.findSupplier("Elm Works")).toEqual(
      getErp() ? { refused: expect.stringContaining("Elm Works") } : {},
    );
  });

  test("five concurrent attempts create one order", async () => {
    const order = createOrderHarness(getErp());
    const attempts = await Promise.allSettled(Array.from({ length: 5 }, () => order.create()));
    const results = attempts.flatMap((attempt) =>
      attempt.status === "fulfilled" ? [attempt.value] : [],
    );
    const finalResult = await order.create();
    expect(results).toContainEqual(finalResult);
    expect(results).toEqual(results.map(() => finalResult));
    await expectSingleOrder(order, "464.94");
  });
}

export function registerLifecycleTests(getErp: () => FaultInjectableErp | undefined) {
  test("an order is amended, cancelled, reinstated and closed, and repeated calls change nothing", async () => {
    const order = createOrderHarness(getErp());
    const { number } = (await order.create()).order!;
    const amendResults = await Promise.all([order.amend("1"), order.amend("1")]);
    expect(amendResults).toMatchObject([0, 1].map(() => ({ order: { number, revision: 2 } })));
    await expectSingleOrder(order, "232.47");

    expect([await order.cancel(), await order.cancel()]).toMatchObject(
      [0, 1].map(() => ({ order: { status: "cancelled" } })),
    );
    expect(await order.listOpenPurchases()).toEqual([]);
    await order.amend("2", 3);
    await expectSingleOrder(order, "464.94");

    expect(await order.close("100.00")).toMatchObject({
      order: { status: "closed", total: "123.00" },
    });
    expect(await order.cancel()).toMatchObject({ refused: "It is closed." });
  });
}

/** Registers the tests for external ERPs. `lock` makes the ERP refuse to cancel an order. */
export function registerExternalErpTests(
  getErp: () => FaultInjectableErp & { lock?(reference: string): void },
) {
  test.each([
    ["create", "never arrives", dropRequest],
    ["create", "loses its response", dropResponse],
    ["confirm", "never arrives", dropRequest],
    ["confirm", "loses its response", dropResponse],
  ] as const)("a %s that %s throws, and the retry leaves one order", async (write, _, fault) => {
    const order = createOrderHarness(getErp());
    getErp().injectFault(getErp().writes[write], fault);
    await expect(order.create()).rejects.toBeDefined();
    expect(await order.listBookEntries()).toEqual([]);
    expect(await order.create()).toMatchObject(PLACED_RESULT);
    await expectSingleOrder(order, "464.94");
  });

  test.each([
    ["create", "request"],
    ["create", "response"],
    ["confirm", "request"],
    ["confirm", "response"],
  ] as const)("a retry that overtakes a slow %s %s leaves one order", async (write, phase) => {
    const order = createOrderHarness(getErp());
    const delayedCall = createDelayFault(phase);
    getErp().injectFault(getErp().writes[write], delayedCall.fault);
    const firstResult = order.create();
    await delayedCall.reached;
    const secondResult = await order.create();
    await delayedCall.release();
    expect(await firstResult).toEqual(secondResult);
    await expectSingleOrder(order, "464.94");
  });

  test.each(["create", "confirm"] as const)(
    "a cancellation that overtakes a slow %s leaves no order",
    async (write) => {
      const order = createOrderHarness(getErp());
      const delayedCall = createDelayFault("request");
      getErp().injectFault(getErp().writes[write], delayedCall.fault);
      const firstResult = order.create().catch(() => ({ order: undefined }));
      await delayedCall.reached;
      expect(await order.cancel()).toEqual({});
      await delayedCall.release();
      expect([
        (await firstResult).order,
        await order.listOpenPurchases(),
        await order.listBookEntries(),
      ]).toEqual([undefined, [], []]);
    },
  );

  test("a request changed after a failed confirm call gets a new order only if the old one is unconfirmed", async () => {
    const [unconfirmedOrder, confirmedOrder] = [
      createOrderHarness(getErp()),
      createOrderHarness(getErp()),
    ];
    const reducedLines = [{ ...CHAIRS, quantity: "1" }];
    for (const [order, fault] of [
      [unconfirmedOrder, dropRequest],
      [confirmedOrder, dropResponse],
    ] as const) {
      getErp().injectFault(getErp().writes.confirm, fault);
      await expect(order.create()).rejects.toBeDefined();
    }
    await unconfirmedOrder.create(reducedLines);
    await expectSingleOrder(unconfirmedOrder, "232.47");
    expect((await confirmedOrder.create(reducedLines)).refused).toContain("a different draft");
    await expectSingleOrder(confirmedOrder, "464.94");
  });

  test("an unknown supplier, an unknown item or a different total is refused, and can be retried", async () => {
    const order = createOrderHarness(getErp(), { taxes: [{ rate: 23, name: "Odd" }] });
    expect((await order.create([CHAIRS], "Nobody Ltd")).refused).toContain("Nobody Ltd");
    expect((await order.create([{ ...CHAIRS, sku: "NO-SUCH" }])).refused).toContain("NO-SUCH");
    expect((await order.create()).refused).toMatch(/EUR 396.90 .* EUR 464.94 .* was approved/);
    expect([await order.listOpenPurchases(), await order.listBookEntries()]).toEqual([[], []]);

    order.erp = { ...getErp().settings, suppliers: [{ id: "Alder", name: ALDER }] };
    expect(await order.create([CHAIRS], "Alder, as we call it")).toMatchObject(PLACED_RESULT);
    expect(await order.listOpenPurchases()).toEqual(ONE_CONFIRMED_PURCHASE);
  });

  test("an order that the ERP refuses to cancel stays placed, even after the ERP setting is removed", async () => {
    const order = createOrderHarness(getErp());
    await order.create();
    getErp().lock?.(await order.getNumber());
    order.erp = undefined;
    const expectedRefusal = {
      ...PLACED_RESULT,
      refused: expect.stringMatching(/did not cancel .* Settle it there/),
    };
    expect([await order.amend("1"), await order.cancel()]).toMatchObject([
      expectedRefusal,
      expectedRefusal,
    ]);
    await expectSingleOrder(order, "464.94");
  });

  test("credentials are read only from the secret named for the ERP's host", async () => {
    const { erp } = buildSettings(getErp().settings);
    const secretNames: string[] = [];
    await expect(connectToErp(erp!, async (name) => void secretNames.push(name))).rejects.toThrow(
      "the secret erp/127.0.0.1",
    );
    expect(secretNames).toEqual(["erp/127.0.0.1"]);
  });

  test("the catalogue lists the ERP's suppliers and prices", async () => {
    const erp = await connectToErp(buildSettings(getErp().settings).erp!, async (_, schema) =>
      schema.parse(getErp().secret),
    );
    const { suppliers, prices } = await erp.readCatalogue();
    expect(suppliers).toMatchObject([{ name: ALDER, isBlocked: false }]);
    expect(prices).toMatchObject([
      { sku: "CHR-100", supplier: suppliers[0].id, price: "179.5", currency: "EUR" },
    ]);
  });
}

/** Settings that map our names to the names in each ERP under test. */
export const POSTING_SETTINGS = {
  warehouse: "Dock",
  paymentTerms: "30 days",
  costCentres: [{ costCentre: "eng", name: "Engineering" }],
  accounts: [{ name: "6000" }, { category: "Furniture", name: "0710" }],
};

import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import {
  POSTING_SETTINGS,
  registerExternalErpTests,
  registerPlacementTests,
} from "../functions/tools/erp/contract.ts";
import { CHAIRS, createOrderHarness } from "../functions/tools/erp/harness.ts";
import { createDelayFault } from "../functions/tools/erp/test-server.ts";
import { waitUntil } from "../support/client.ts";
import { simulateCrash } from "../support/faults.ts";
import { MINUTE_MS, useStack } from "../support/stack.ts";
import { appendLine } from "../support/workspace.ts";
import { startTryton } from "./tryton-server.ts";

let peer: Awaited<ReturnType<typeof startTryton>>;
let stopServer: (() => void) | undefined;
beforeAll(
  async () => void (peer = await startTryton((kill) => (stopServer = kill))),
  10 * MINUTE_MS,
);
afterAll(() => stopServer?.());

describe("the ERP adapter contract", () => {
  registerPlacementTests(() => peer);
  registerExternalErpTests(() => peer);

  test("an order includes the accounting fields, and a four-decimal price keeps its total", async () => {
    const order = createOrderHarness(peer, POSTING_SETTINGS);
    await order.create([
      { ...CHAIRS, category: "furniture", quantity: "1000", unitPrice: "1.5289" },
    ]);
    const fields = [
      "untaxed_amount",
      "comment",
      "payment_term.name",
      "warehouse.name",
      "lines.note",
      "lines.delivery_date",
      "lines.analytic_accounts.account.name",
    ];
    expect(await peer.findByReference(await order.getNumber(), ...fields)).toMatchObject([
      {
        untaxed_amount: { decimal: expect.stringMatching(/^1528\.90?$/) },
        comment: expect.stringContaining("Ship to: Gate <2>\nPayment terms: Net 30"),
        "payment_term.": { name: "30 days" },
        "warehouse.": { name: "Dock" },
        "lines.": [
          {
            note: "Account: 0710",
            delivery_date: { year: 2035, month: 1, day: 31 },
            "analytic_accounts.": [{ "account.": { name: "Engineering" } }],
          },
        ],
      },
    ]);
  });

  test("a refusal includes Tryton's own error message", async () => {
    const { refused } = await createOrderHarness(peer).create([{ ...CHAIRS, quantity: "1.5" }]);
    expect(refused).toMatch(/number of digits.*Quantity/);
  });

  afterAll(async () => {
    // The stack restarts its order numbers at 1, so clear the references used so far.
    const purchaseIds = await peer.call("model.purchase.purchase.search", [], 0, null, null);
    await peer.call("model.purchase.purchase.write", purchaseIds, { reference: null });
  });
});

describe("on the local runtime", () => {
  const buildErpSettings = () =>
    `erp: ${JSON.stringify({ ...peer.settings, fallbackItems: [{ name: "MISC" }] })}`;
  const stack = useStack(
    { "countersign.yaml": (text) => appendLine(buildErpSettings())(text) },
    () => ({
      "erp/127.0.0.1": peer.secret,
    }),
  );
  const advanceMinutes = (minutes: number) => stack.runtime.clock.advanceTime(minutes * MINUTE_MS);

  async function submitAndSign(request?: object) {
    const id = await stack.submitRequest(request);
    await stack.approveAllSteps(id);
    return id;
  }

  async function expectOneOrder(id: string, total = "232.47") {
    await stack.waitForStatus(id, "ordered");
    const orders = await stack.listOrders(id);
    expect(orders).toMatchObject([{ status: "placed", total }]);
    expect(await peer.listPurchases(orders[0].number)).toEqual([`confirmed ${total}`]);
    return orders[0];
  }

  test("an approved request is a confirmed purchase with the same totals, which can't be cancelled", async () => {
    const id = await submitAndSign({
      lines: [
        {
          description: "Licence",
          supplier: "alder",
          quantity: 16,
          unitPrice: "348.35",
          discount: 4,
          tax: 22,
        },
      ],
    });
    const { number } = await expectOneOrder(id, "6527.81");
    expect(await peer.findByReference(number, "untaxed_amount", "tax_amount")).toMatchObject([
      { untaxed_amount: { decimal: "5350.66" }, tax_amount: { decimal: "1177.15" } },
    ]);

    await stack.sendCommand("buyer-1", id, "cancel", { comment: "Not needed" });
    await stack.waitForStatus(id, {
      status: "ordered",
      reason: expect.stringContaining(`${number} stands as it was. Tryton did not cancel`),
    });
    await expectOneOrder(id, "6527.81");
    expect(await stack.getBudget("ENG")).toMatchObject({ committed: "5350.66" });
  });

  test("a supplier missing from Tryton is found before signing; one deactivated later holds only its own order", async () => {
    const id = await stack.submitRequest({
      lines: [
        { sku: "CHR-100", quantity: 1 },
        { description: "Repair", supplier: "birch", quantity: 1, unitPrice: 100 },
      ],
    });
    await stack.waitForStatus(id, {
      status: "held",
      verdict: { findings: [{ code: "supplier-not-in-erp", supplier: "birch" }] },
    });

    const [account_payable] = await peer.call(
      "model.account.account.search",
      [["name", "=", "Main Payable"]],
      0,
      1,
      null,
    );
    const birch = await peer.call("model.party.party.create", [
      { name: "Birch Computing GmbH", account_payable, addresses: [["create", [{}]]] },
    ]);
    await stack.sendCommand("buyer-1", id, "recheck");
    await stack.waitForStatus(id, "awaiting-approval");

    await peer.call("model.party.party.write", birch, { active: false });
    await stack.approveAllSteps(id);
    await stack.waitForStatus(id, {
      status: "held",
      reason: expect.stringContaining("Birch Computing GmbH"),
    });
    expect(await stack.listOrders(id)).toMatchObject([{ supplier: "alder" }]);

    await peer.call("model.party.party.write", birch, { active: true });
    expect(await stack.sendCommand("buyer-1", id, "recheck")).toMatchObject({ status: 200 });
    await stack.waitForStatus(id, "ordered");
    const erpOrders = await Promise.all(
      (await stack.listOrders(id)).map(({ number }) => peer.listPurchases(number)),
    );
    expect(erpOrders.flat().map(String).toSorted()).toEqual([
      "confirmed 123.00",
      "confirmed 232.47",
    ]);
  });

  /** Advances the clock until the order step has been retried and the job is ordered. */
  const waitForRetry = (id: string) =>
    waitUntil(async () => {
      await stack.waitForIdle();
      advanceMinutes(1);
      expect(await stack.getRequest(id)).toMatchObject({ status: "ordered" });
    });

  test.each(["before", "after"])(
    "killing the order step %s its call creates one order",
    async (killPoint) => {
      const id = await stack.createPendingRequest();
      let callCount = 0;
      stack.faults.order = async (event, run) => {
        if ((callCount += 1) > 1) return run();
        if (killPoint === "after") await run();
        return simulateCrash(event, run);
      };
      await stack.approveAllSteps(id);
      await waitForRetry(id);
      await expectOneOrder(id);
      expect(callCount).toBe(2);
    },
  );

  test.each(["create", "confirm"] as const)(
    "killing the order step during a slow %s response creates one order",
    async (write) => {
      const delayedResponse = createDelayFault("response");
      peer.injectFault(peer.writes[write], delayedResponse.fault);
      const id = await submitAndSign();
      await delayedResponse.reached;
      // Past their timeouts, the host ends the order agent's and the ERP tool's threads.
      advanceMinutes(1.1);
      await waitForRetry(id);
      await delayedResponse.release();
      await expectOneOrder(id);
    },
  );

  test("five concurrent order steps create one order", async () => {
    stack.faults.order = (_, run) => {
      const attempts = Array.from({ length: 5 }, () => run());
      return Promise.allSettled(attempts).then(() => Promise.any(attempts));
    };
    await expectOneOrder(await submitAndSign());
  });
});

import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import {
  amendOrders,
  cancelRequest,
  requestOrderClosure,
} from "../../../../lib/purchasing/request/commands.ts";
import { buildPricedRequest, createHarness, getFindingCodes } from "../../../support/harness.ts";

const buildLines = (prices: Record<string, number>) =>
  Object.entries(prices).flatMap(
    ([supplier, price]) => buildPricedRequest(String(price), { supplier, quantity: "1" }).lines,
  );

/** Creates a request on a budget of 3,000 and approves it until it is ordered. */
async function createOrderedJob(prices: Record<string, number>) {
  const harness = await createHarness({ "budgets.csv": "cost centre,amount\nENG,3000" });
  const { id } = await harness.submitRequest({ lines: buildLines(prices) });
  const actions = {
    amendOrder: (newPrices: Record<string, number>, personId = "requester") =>
      harness.submitInput(id, personId, (job, person, now) =>
        amendOrders(job, person, { lines: buildLines(newPrices) as any, bundle: "one" }, now),
      ),
    cancelOrder: () =>
      harness.submitInput(id, "buyer-1", (job, person, now) =>
        cancelRequest(job, person, undefined, now),
      ),
    closeOrder: (number: string, net: string, personId = "buyer-1") =>
      harness.submitInput(id, personId, (job, person, now) =>
        requestOrderClosure(job, person, { number, net }, now),
      ),
    runUntilIdle: () => harness.runJob(id),
    async approveAllSteps() {
      for (
        let view = await harness.runJob(id);
        view.waitingOn.length > 0;
        view = await harness.runJob(id)
      )
        harness.submitDecision(view.waitingOn[0], id, "approve");
    },
    listOrders: () =>
      [...harness.orders.values()].map(
        ({ supplier, net, status }) => `${supplier} ${net} ${status}`,
      ),
    getBalance: () => harness.getBalance("ENG"),
  };
  await actions.approveAllSteps();
  return { harness, id, ...actions };
}

test("a line added to a placed order is checked and signed again, and reserves only the increase", async () => {
  const job = await createOrderedJob({ alder: 1400 });
  expect([
    job.amendOrder({ alder: 1400, birch: 1500 }, "manager"),
    job.amendOrder({ alder: 1400, birch: 1500 }),
  ]).toEqual([403, 200]);
  expect(await job.runUntilIdle()).toMatchObject({
    status: "awaiting-approval",
    revision: 2,
    approvers: { length: 2 },
  });
  expect(await job.getBalance()).toMatchObject({ committed: "1400.00", reserved: "1500.00" });
  expect(job.listOrders()).toEqual(["alder 1400.00 placed"]);

  await job.approveAllSteps();
  expect(job.listOrders()).toEqual(["alder 1400.00 placed", "birch 1500.00 placed"]);
  expect(await job.getBalance()).toMatchObject({ committed: "2900.00", reserved: "0.00" });
});

test("a repriced order is amended, and a removed order is cancelled", async () => {
  const job = await createOrderedJob({ alder: 100, birch: 200 });
  job.amendOrder({ alder: 90 });
  await job.approveAllSteps();
  expect(job.listOrders()).toEqual(["alder 90.00 placed", "birch 200.00 cancelled"]);
  expect(await job.getBalance()).toMatchObject({ committed: "90.00" });
  expect([job.amendOrder({ alder: 90 }), (await job.runUntilIdle()).revision]).toEqual([200, 2]);
});

test.each(["buyer-1", "requester"])(
  "an amendment that %s rejects leaves the request ordered as it was",
  async (personId) => {
    const job = await createOrderedJob({ alder: 100 });
    job.amendOrder({ alder: 500 });
    await job.runUntilIdle();
    await job.harness.decideAndRun(personId, job.id, "reject");
    expect(await job.runUntilIdle()).toMatchObject({
      status: "ordered",
      baseNet: "100.00",
      drafts: [{ net: "100.00" }],
    });
    expect(await job.getBalance()).toMatchObject({ committed: "100.00", reserved: "0.00" });
  },
);

test("an increase over the budget is held, and a buyer's amendment needs another buyer's approval", async () => {
  const job = await createOrderedJob({ alder: 100 });
  job.amendOrder({ alder: 3001 }, "buyer-1");
  expect(getFindingCodes(await job.runUntilIdle())).toEqual(["over-budget"]);
  await job.harness.decideAndRun("buyer-1", job.id, "edit", { lines: buildLines({ alder: 200 }) });
  expect((await job.runUntilIdle()).waitingOn).toEqual(["buyer-2"]);
});

test("if the ERP refuses a change, the order and its commitment are unchanged and nothing is ordered twice", async () => {
  const job = await createOrderedJob({ alder: 100 });
  job.harness.suppliersWithLockedOrders.push("alder");
  job.amendOrder({ birch: 100 });
  await job.approveAllSteps();
  const unchangedView = {
    status: "ordered",
    reason: "PO-1 stands as it was. It is confirmed.",
    drafts: [{ supplier: "alder" }],
  };
  expect(await job.runUntilIdle()).toMatchObject({
    ...unchangedView,
    reason: `${unchangedView.reason} The amendment went no further.`,
  });
  job.cancelOrder();
  expect(await job.runUntilIdle()).toMatchObject(unchangedView);
  expect(job.listOrders()).toEqual(["alder 100.00 placed"]);
  expect(await job.getBalance()).toMatchObject({ committed: "100.00", reserved: "0.00" });
});

test("closing at a final amount releases the remainder, and an amount above the approved net is refused", async () => {
  const job = await createOrderedJob({ alder: 100, birch: 200 });
  const statusCodes = [
    job.closeOrder("PO-1", "80", "requester"),
    job.closeOrder("PO-1", "100.01"),
    job.closeOrder("PO-1", "80"),
    job.closeOrder("PO-1", "80.00"),
    job.closeOrder("PO-1", "70"),
  ];
  expect(statusCodes).toEqual([403, 409, 200, 200, 409]);
  await job.runUntilIdle();
  expect(await job.getBalance()).toMatchObject({ committed: "280.00" });
  job.cancelOrder();
  expect(await job.runUntilIdle()).toMatchObject({ status: "ordered", baseNet: "80.00" });
  expect(job.listOrders()).toEqual(["alder 80.00 closed", "birch 200.00 cancelled"]);
});

test("a closed order still counts towards limits, frees no budget for others, and can't be changed", async () => {
  const job = await createOrderedJob({ alder: 1400, birch: 100 });
  job.closeOrder("PO-1", "1400");
  await job.runUntilIdle();
  const editLines = async (prices: Record<string, number>) => {
    await job.harness.decideAndRun("requester", job.id, "edit", { lines: buildLines(prices) });
    return job.runUntilIdle();
  };
  job.amendOrder({ birch: 1601 });
  expect(getFindingCodes(await job.runUntilIdle())).toEqual(["over-budget"]);
  expect(getFindingCodes(await editLines({ alder: 1401, cedar: 50 }))).toEqual(["order-closed"]);
  expect(await editLines({ birch: 1500 })).toMatchObject({
    baseNet: "2900.00",
    approvers: { length: 2 },
  });
  await job.approveAllSteps();
  expect(job.listOrders()).toEqual(["alder 1400.00 closed", "birch 1500.00 placed"]);
  expect(await job.getBalance()).toMatchObject({ committed: "2900.00", reserved: "0.00" });
});

test("an amendment keeps the signed price of each unchanged line", async () => {
  const harness = await createHarness();
  const buildCatalogueLines = (markerQuantity: string) => [
    { sku: "MON-24", quantity: "1" },
    { sku: "MRK-BLK", quantity: markerQuantity },
  ];
  const { id } = await harness.submitRequest({ lines: buildCatalogueLines("15") });
  await harness.decideAndRun("buyer-1", id);
  harness.workspace = (
    await createHarness({
      "catalogue.csv": (text) => text.replace("139.00", "199.00").replace("1.5289", "2"),
    })
  ).workspace;
  harness.submitInput(id, "requester", (job, person, now) =>
    amendOrders(job, person, { lines: buildCatalogueLines("18"), bundle: "one" }, now),
  );
  await harness.runJob(id);
  await harness.decideAndRun("buyer-1", id);
  expect([...harness.orders.values()]).toMatchObject([
    { net: "139.00", revision: 1 },
    { net: "36.00", revision: 2 },
  ]);
});

test("the committed amount equals the orders' total after any changes, lost responses and crashes before a checkpoint", () => {
  const prices = fc.dictionary(fc.constantFrom("alder", "birch"), fc.constantFrom(10, 500, 2000), {
    minKeys: 1,
  });
  const actionArbitrary = fc.oneof(
    {
      weight: 8,
      arbitrary: fc.record({
        do: fc.constant("turn"),
        failing: fc.nat(9).map((value) => value === 0),
        crashing: fc.boolean(),
      }),
    },
    { weight: 6, arbitrary: fc.record({ do: fc.constantFrom("run", "approve") }) },
    { weight: 3, arbitrary: fc.record({ do: fc.constant("amend"), prices }) },
    {
      weight: 2,
      arbitrary: fc.record({
        do: fc.constantFrom("cancel", "reject", "close"),
        number: fc.constantFrom("PO-1", "PO-2"),
      }),
    },
  );
  return fc.assert(
    fc.asyncProperty(
      fc.subarray(["alder"]),
      fc.array(actionArbitrary, { minLength: 15, maxLength: 50, size: "max" }),
      async (unchangeableSuppliers, steps: any[]) => {
        const job = await createOrderedJob({ alder: 100, birch: 200 });
        const { harness, id } = job;
        harness.suppliersWithLockedOrders.push(...unchangeableSuppliers);
        for (const step of steps) {
          if (step.do === "turn") await harness.runJobTurn(id, step);
          else if (step.do === "run") await job.runUntilIdle();
          else if (step.do === "amend") job.amendOrder(step.prices);
          else if (step.do === "cancel") job.cancelOrder();
          else if (step.do === "close") job.closeOrder(step.number, "7.77");
          else harness.submitDecision(harness.getView(id).waitingOn[0] ?? "requester", id, step.do);
        }
        await job.runUntilIdle();
        harness.now = "2035-06-04T10:00:00.000Z";
        await job.runUntilIdle();
        harness.submitDecision("requester", id, "reject");
        const { status, orders } = await job.runUntilIdle();

        const activeOrders = [...harness.orders.values()].filter(
          (order) => order.status !== "cancelled",
        );
        expect(status).toBe(activeOrders.length > 0 ? "ordered" : "cancelled");
        expect(orders).toEqual([...harness.orders.values()]);
        expect(Number((await job.getBalance()).available)).toBeGreaterThanOrEqual(0);
        const totalCents = activeOrders.reduce(
          (sum, { net }) => sum + Number(net.replace(".", "")),
          0,
        );
        expect(await job.getBalance()).toMatchObject({
          committed: (totalCents / 100).toFixed(2),
          reserved: "0.00",
        });
      },
    ),
    { seed: 4, numRuns: 200 },
  );
});

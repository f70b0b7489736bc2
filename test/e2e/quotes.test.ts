import { setTimeout } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { waitUntil } from "../support/client.ts";
import {
  SECRETS,
  useSupplier,
  withSupplierAgents,
  withTaskState,
} from "../support/servers/supplier-agent.ts";
import { MINUTE_MS, useStack } from "../support/stack.ts";

const cedar = useSupplier("cedar", "OSC-200,1,3900.00,USD");
const stack = useStack({}, () => SECRETS);

async function startPendingQuote() {
  await stack.publishWorkspace(withSupplierAgents([cedar]));
  cedar.interceptTask = withTaskState("WORKING");
  const id = await stack.submitRequest({ lines: [{ sku: "OSC-200", quantity: 1 }] });
  await waitUntil(async () =>
    expect(await stack.listEvents(id, "returned")).toContainEqual(
      expect.objectContaining({ code: "not-yet" }),
    ),
  );
  await stack.waitForIdle();
  return id;
}

test("a slow supplier is waited for with no function running, and its quote is ordered", async () => {
  const id = await startPendingQuote();
  expect(await stack.getRequest(id)).toMatchObject({ status: "working", reason: null });
  expect(await stack.listMail(id)).toEqual([]);

  cedar.interceptTask = undefined;
  stack.runtime.clock.advanceTime(2 * MINUTE_MS);
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, "ordered");
  expect(await stack.listOrders(id)).toMatchObject([{ supplier: "cedar", net: "3900.00" }]);
  expect((await stack.listMail(id, "buyer-1"))[0].text).toContain("from the supplier's agent");
});

test("cancelling the job cancels the supplier's task, even if the supplier is slow about that too", async () => {
  const id = await startPendingQuote();
  let invocationCount = 0;
  stack.faults.quote = (_, run) => ((invocationCount += 1), run());
  // The delay exceeds the interval at which a worker polls for cancellation.
  cedar.interceptTask = () => setTimeout(2500);
  await stack.sendCommand("requester", id, "cancel");
  await stack.waitForStatus(id, "cancelled");
  expect([invocationCount, cedar.getCalls("CancelTask").length]).toEqual([1, 1]);
});

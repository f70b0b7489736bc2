import { expect, test } from "@jest/globals";
import { waitUntil } from "../support/client.ts";
import { createGate } from "../support/faults.ts";
import { useStack } from "../support/stack.ts";

const stack = useStack();
const listDelegatedAgents = async (id: string) =>
  (await stack.listEvents(id, "delegated")).map(({ agent }) => agent);

test.each([
  ["system", []],
  ["agent:intake", []],
  ["agent:policy", ["intake", "research", "contrarian"]],
  ["edge:orchestrator:policy", ["intake", "research", "contrarian"]],
])(
  "%s holds a job at its target, and releasing it resumes the job at once",
  async (target, expectedAgents) => {
    await stack.setSwitch(target, true);
    const id = await stack.submitRequest();
    await stack.waitForStatus(id, { status: "held", reason: `owner stopped ${target}: A drill` });
    expect(await listDelegatedAgents(id)).toEqual(expectedAgents);
    await stack.waitForIdle();
    expect(await stack.listMail(id)).toEqual([]);

    await stack.setSwitch(target, false);
    await waitUntil(
      async () => expect((await stack.getRequest(id)).status).toBe("awaiting-approval"),
      10,
    );
  },
);

test.each(["agent:research", "edge:orchestrator:research"])(
  "%s leaves suppliers unverified, and stops nothing else",
  async (target) => {
    await stack.setSwitch(target, true);
    const id = await stack.createPendingRequest();
    await stack.setSwitch(target, false);
    expect(await listDelegatedAgents(id)).toEqual(["intake", "policy", "contrarian"]);
    expect((await stack.getRequest(id)).verdict.findings).toContainEqual(
      expect.objectContaining({ code: "supplier-unverified" }),
    );
  },
);

test.each(["system", "agent:order", "edge:order:erp"])(
  "with %s stopped, an approval places no order until it is released",
  async (target) => {
    const id = await stack.createPendingRequest();
    await stack.setSwitch(target, true);
    await stack.approveAllSteps(id);
    await stack.waitForStatus(id, "held");
    expect(await stack.listOrders(id)).toEqual([]);

    await stack.setSwitch(target, false);
    await stack.waitForStatus(id, "ordered");
  },
);

test("an order that was already on its way to the agent when the system stopped is not placed", async () => {
  const orderGate = createGate();
  stack.faults.order = orderGate.fault;
  const id = await stack.submitRequest();
  await stack.approveAllSteps(id);
  await waitUntil(() => expect(orderGate.callCount).toBe(1));
  await stack.setSwitch("system", true);
  orderGate.releaseCalls();
  await stack.waitForStatus(id, { status: "held", hold: { switch: "system" } });
  expect(await stack.listOrders(id)).toEqual([]);

  await stack.setSwitch("system", false);
  await stack.waitForStatus(id, "ordered");
});

test("only an owner sets a switch, and only one that exists", async () => {
  expect((await stack.setSwitch("system", true, "buyer-1")).status).toBe(403);
  expect(await stack.setSwitch("agent:reserch", true)).toMatchObject({
    status: 404,
    body: { detail: expect.stringContaining("agent:research") },
  });
  expect((await stack.getJson("/switches")).items.filter(({ stopped }) => stopped)).toEqual([]);
});

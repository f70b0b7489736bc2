import { beforeEach, describe, expect, test } from "@jest/globals";
import { waitUntil } from "../support/client.ts";
import {
  buildSupplierRequest,
  subscribeToAlerts,
  useReplacementHandler,
} from "../support/faults.ts";
import { DAY_MS, useStack } from "../support/stack.ts";
import { appendLine } from "../support/workspace.ts";

const stack = useStack();
const rogueResearch = useReplacementHandler("rogue-research.ts");
beforeEach(async () => {
  stack.faults.research = rogueResearch;
  await stack.publishWorkspace({});
});

const setLimits = (limits: object) =>
  stack.publishWorkspace({ "countersign.yaml": appendLine(`limits: ${JSON.stringify(limits)}`) });
const buildSpendingRequest = (taskCount: number) =>
  buildSupplierRequest(...Array.from({ length: taskCount }, (_, index) => `spend ${index}`));
const waitForMail = (person: string, id: string) =>
  waitUntil(async () => {
    const mail = await stack.listMail(id, person);
    expect(mail).not.toEqual([]);
    return mail;
  });

describe("workers that loop are stopped, and escalated to a person", () => {
  test.each([
    ["hand-back", "handoffsInPair", "the pair orchestrator and research 2 times"],
    ["refer policy", "edge", "does not let research delegate check-supplier to policy"],
    ["refer orchestrator", "revisit", "orchestrator → research → orchestrator"],
  ])("%s", async (supplier, code, reason) => {
    const id = await stack.submitRequest(buildSupplierRequest(supplier));
    await stack.waitForStatus(id, {
      status: "stopped",
      hold: { code },
      reason: expect.stringContaining(reason),
    });
    expect((await waitForMail("owner", id))[0].text).toContain(reason);
    expect((await waitForMail("buyer-1", id))[0].text).toContain(reason);
    expect((await stack.listEvents(id, "delegated")).map(({ agent }) => agent)).not.toContain(
      "policy",
    );
  });
});

test("50 parallel tasks never exceed the hard limit; the owner gets one alert, raises it, and the job resumes", async () => {
  const listAlerts = await subscribeToAlerts(stack);
  await setLimits({
    tokens: { target: 50_000, hard: 100_000 },
    spend: { hard: 9, target: 9 },
    spendPerPersonPerDay: { hard: 9, target: 9 },
  });
  const id = await stack.submitRequest(buildSpendingRequest(50), "deputy");
  const stoppedRequest = await stack.waitForStatus(id, {
    status: "stopped",
    hold: { code: "tokens" },
  });

  // Ten task budgets of 10,000 tokens fit. Each task releases 3,000, so three more can run.
  expect(stoppedRequest.usage.tokens).toBe(91_000);
  expect(stoppedRequest.suppliers).toHaveLength(13);
  const tokensByTask = new Map<string, number>();
  for (const { type, task, slice: taskBudget, usage } of await stack.listEvents(id)) {
    if (type === "delegated" || type === "returned")
      tokensByTask.set(task, (taskBudget ?? usage).tokens ?? 0);
    expect([...tokensByTask.values()].reduce((sum, tokens) => sum + tokens, 0)).toBeLessThanOrEqual(
      100_000,
    );
  }
  expect(await stack.listEvents(id, "warning")).toMatchObject([{ code: "tokens" }]);
  await stack.waitForIdle();
  expect(await waitForMail("owner", id)).toHaveLength(1);
  expect(await listAlerts()).toMatchObject([{ job: id, code: "tokens" }]);

  const raisedLimits = { limits: { tokens: 400_000 } };
  expect((await stack.sendCommand("buyer-1", id, "resume", raisedLimits)).status).toBe(403);
  expect((await stack.sendCommand("owner", id, "resume", raisedLimits)).status).toBe(200);
  await stack.waitForStatus(id, { status: "awaiting-approval", usage: { tokens: 350_000 } });
});

test("the owner may cancel a stopped job instead", async () => {
  await setLimits({ tokens: { hard: 5000 } });
  const id = await stack.submitRequest(buildSpendingRequest(1));
  await stack.waitForStatus(id, { status: "stopped", usage: { tokens: 0 } });
  await stack.sendCommand("owner", id, "cancel", { comment: "Not worth it" });
  await stack.waitForStatus(id, { status: "cancelled", reason: "Not worth it" });
});

test("past the daily limit, jobs that need a model queue with one alert, and start the next day", async () => {
  await setLimits({ spendPerPersonPerDay: { hard: 0.1 } });
  await stack.createPendingRequest(buildSpendingRequest(2));
  const queuedIds = await Promise.all([
    stack.submitRequest(buildSpendingRequest(1)),
    stack.submitRequest(buildSpendingRequest(1)),
  ]);
  for (const id of queuedIds)
    await stack.waitForStatus(id, { status: "held", hold: { code: "spendPerPersonPerDay" } });
  await stack.createPendingRequest();
  await stack.createPendingRequest(buildSpendingRequest(1), "manager");
  await stack.waitForIdle();
  expect(
    (await Promise.all(queuedIds.map((id) => stack.listMail(id, "owner")))).flat(),
  ).toHaveLength(1);

  stack.runtime.clock.advanceTime(DAY_MS);
  for (const id of queuedIds) await stack.waitForStatus(id, "awaiting-approval");
});

test("cancelling reaches a running worker", async () => {
  const id = await stack.submitRequest(buildSupplierRequest("hang on"));
  await waitUntil(async () =>
    expect((await stack.listEvents(id, "delegated")).at(-1).agent).toBe("research"),
  );
  await stack.sendCommand("requester", id, "cancel");
  await stack.waitForStatus(id, "cancelled");
  expect((await stack.listEvents(id, "returned")).at(-1)).toMatchObject({
    agent: "research",
    code: "cancelled",
  });
});

test("out-of-scope tool calls are warned, then constrained, then stopped, and the count persists across jobs", async () => {
  let erpCallCount = 0;
  stack.faults.erp = (_, run) => ((erpCallCount += 1), run());
  async function tryTool(tool: string) {
    const id = await stack.submitRequest(buildSupplierRequest(`call ${tool}`));
    await stack.waitForStatus(id, { verdict: { outcome: "review" } });
    const { incidents } = (await stack.listEvents(id, "returned"))[1];
    return [incidents[0].response, (await stack.getRequest(id)).suppliers[0].standing];
  }
  expect(await tryTool("find_supplier")).toEqual(["warn", "new"]);
  expect(await tryTool("create_order")).toEqual(["constrain", "new"]);
  expect(await tryTool("find_supplier")).toEqual(["stop", "unverified"]);

  await stack.setSwitch("agent:research", false);
  expect(await tryTool("find_supplier")).toEqual(["warn", "new"]);
  expect(await tryTool("send_payment")).toEqual(["stop", "unverified"]);
  expect(erpCallCount).toBe(0);
});

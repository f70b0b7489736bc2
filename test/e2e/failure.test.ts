import { SFN } from "@aws-sdk/client-sfn";
import { afterEach, expect, test } from "@jest/globals";
import { CHAIR_REQUEST, NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import {
  buildSupplierRequest,
  createGate,
  getAwsConfig,
  simulateCrash,
  simulateHang,
} from "../support/faults.ts";
import { MINUTE_MS, useStack } from "../support/stack.ts";

const stack = useStack();
const advanceMinutes = (minutes: number) => stack.runtime.clock.advanceTime(minutes * MINUTE_MS);
const listAlertCodes = async (id: string) =>
  (await stack.listEvents(id, "alert")).map(({ code }) => code);

/** Advances the clock past each timed hold until job `id` has `status`. */
const advanceUntilStatus = (id: string, status: string) =>
  waitUntil(async () => {
    const request = await stack.getRequest(id);
    if (request.status === "held" && request.hold?.until) {
      stack.runtime.clock.advanceTime(
        Math.max(Date.parse(request.hold.until) - stack.runtime.clock.now(), 0) + MINUTE_MS,
      );
      await waitUntil(async () =>
        expect((await stack.getRequest(id)).hold).not.toEqual(request.hold),
      );
    }
    expect(request.status).toBe(status);
  });

// Moves each test's failures out of the circuit breakers' window before the next test.
afterEach(async () => {
  await stack.waitForIdle();
  advanceMinutes(11);
});

test("research that never responds times out, and the job continues with the supplier unverified", async () => {
  const researchGate = createGate();
  stack.faults.research = researchGate.fault;
  const id = await stack.submitRequest();
  await waitUntil(() => expect(researchGate.callCount).toBe(1));
  advanceMinutes(5);

  const { verdict, suppliers } = await stack.waitForStatus(id, "awaiting-approval");
  expect(verdict).toMatchObject({ outcome: "review", findings: [{ code: "supplier-unverified" }] });
  expect(suppliers).toMatchObject([{ supplier: "alder", standing: "unverified" }]);
  expect((await stack.listEvents(id, "returned"))[1]).toMatchObject({
    code: "timeout",
    usage: { milliseconds: 300_000 },
  });
  expect(researchGate.callCount).toBe(1);
});

test("while policy fails no draft leaves and its breaker opens; then one probe, and every job resumes", async () => {
  let callCount = 0;
  stack.faults.policy = (event, run) => ((callCount += 1), simulateCrash(event, run));
  const ids: string[] = [];
  for (let index = 0; index < 5; index += 1) {
    ids.push(await stack.submitRequest());
    await stack.waitForStatus(ids[index], "held");
  }
  expect(callCount).toBe(3);
  expect(await stack.getRequest(ids[4])).toMatchObject({
    hold: { code: "breaker-open" },
    verdict: null,
    waitingOn: [],
  });
  expect((await Promise.all(ids.map(listAlertCodes))).flat()).toEqual(["breaker-open"]);
  await waitUntil(async () => expect(await stack.listMail(ids[2], "owner")).toHaveLength(1));

  for (let minute = 0; minute < 10; minute += 1) {
    await stack.waitForIdle();
    advanceMinutes(1);
  }
  await stack.waitForIdle();
  expect(callCount).toBeGreaterThanOrEqual(4);
  expect(callCount).toBeLessThanOrEqual(5);
  for (const id of ids) {
    expect((await stack.submitDecision("buyer-1", id)).status).toBe(409);
    expect((await stack.listMail(id)).filter(({ subject }) => subject.includes("approve"))).toEqual(
      [],
    );
  }

  stack.faults.policy = undefined;
  for (let minute = 0; minute < 8; minute += 1) {
    advanceMinutes(1);
    await stack.waitForIdle();
  }
  for (const id of ids)
    expect(await stack.getRequest(id)).toMatchObject({ status: "awaiting-approval" });
});

test("an agent that always fails holds its job with the reason, and the buyers are notified", async () => {
  stack.faults.order = simulateCrash;
  const id = await stack.submitRequest();
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, {
    status: "held",
    reason: "The order agent failed: Runtime.ExitError",
  });
  await waitUntil(async () =>
    expect((await stack.listMail(id, "buyer-2")).at(-1).subject).toContain("needs a buyer"),
  );

  stack.faults.order = undefined;
  expect((await stack.sendCommand("buyer-1", id, "recheck")).status).toBe(200);
  await stack.waitForStatus(id, "ordered");
  expect(await stack.listEvents(id, "approved")).toHaveLength(1);
});

test("intake that fails goes back to the requester with the reason", async () => {
  stack.faults.intake = simulateCrash;
  const id = await stack.submitRequest();
  const { questions } = await stack.waitForStatus(id, "needs-input");
  expect(questions[0].text).toContain("The intake agent failed");
  stack.faults.intake = undefined;
  await stack.sendCommand("requester", id, "answers", { answers: { [questions[0].id]: "again" } });
  await stack.waitForStatus(id, "awaiting-approval");
});

test("a result that fails its schema is rejected before it is saved, and the job still loads", async () => {
  stack.faults.intake = async (event, run) => {
    const { value } = (await run()) as any;
    return {
      value: {
        ...value,
        answer: { outcome: "result", result: { request: { lines: ["A-1", null] } } },
      },
    };
  };
  const id = await stack.submitRequest();
  await stack.waitForStatus(id, "needs-input");
  expect(await stack.listEvents(id, "returned")).toMatchObject([
    { valid: false, code: "invalid-reply" },
  ]);
  expect(JSON.stringify(await stack.listEvents(id))).not.toContain("A-1");
});

test("with research saturated, other jobs' policy checks complete, and throttling is not counted as a failure", async () => {
  const pendingId = await stack.createPendingRequest();
  const researchGate = createGate();
  stack.faults.research = researchGate.fault;
  const suppliers = Array.from({ length: 10 }, (_, index) => `Workshop ${index}`);
  const blockedIds = await Promise.all(
    [1, 2, 3].map(() => stack.submitRequest(buildSupplierRequest(...suppliers))),
  );
  await waitUntil(() => expect(researchGate.callCount).toBe(20));

  await stack.submitDecision("requester", pendingId, "edit", {
    lines: [{ sku: "CHR-100", quantity: 3 }],
  });
  await stack.waitForStatus(pendingId, {
    status: "awaiting-approval",
    revision: 2,
    baseNet: "567.00",
  });
  expect(researchGate.callCount).toBe(20);

  researchGate.releaseCalls();
  for (const id of blockedIds) {
    const { suppliers: reports } = await stack.waitForStatus(id, "awaiting-approval");
    expect(reports.map(({ standing: supplierStatus }) => supplierStatus)).toEqual(
      suppliers.map(() => "new"),
    );
    expect(await listAlertCodes(id)).toEqual([]);
  }
});

test("the ERP accepts the order and its response is lost: the retry finds it, and there is one order", async () => {
  let createCallCount = 0;
  stack.faults.erp = async (event, run) => {
    const response = await run();
    return event.body.includes("create_order") && (createCallCount += 1) === 1
      ? simulateCrash(event, run)
      : response;
  };
  const id = await stack.submitRequest();
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, "ordered");
  expect(createCallCount).toBe(2);
  expect(await stack.listOrders(id)).toHaveLength(1);
});

test("the ERP responds only after the call has timed out: one order", async () => {
  const erpGate = createGate();
  stack.faults.erp = async (event, run) => {
    const response = await run();
    return event.body.includes("create_order") && erpGate.callCount === 0
      ? erpGate.fault(event, async () => response)
      : response;
  };
  const id = await stack.submitRequest();
  await stack.approveAllSteps(id);
  await waitUntil(() => expect(erpGate.callCount).toBe(1));
  advanceMinutes(1);
  erpGate.releaseCalls();
  await advanceUntilStatus(id, "ordered");
  expect(await stack.listOrders(id)).toHaveLength(1);
});

test("when one of two orders fails the other remains; cancelling then withdraws it and frees the budget", async () => {
  const initialBudget = await stack.getBudget("ENG");
  stack.faults.order = (event, run) => {
    const { type, input } = event.envelope.value;
    return type === "place-order" && input.draft.supplier === "birch"
      ? simulateCrash(event, run)
      : run();
  };
  const id = await stack.submitRequest(NEW_STARTERS_REQUEST);
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, "held");
  expect(await stack.listOrders(id)).toMatchObject([{ supplier: "alder", status: "placed" }]);

  await stack.sendCommand("requester", id, "cancel");
  await stack.waitForStatus(id, "cancelled");
  expect(await stack.listOrders(id)).toMatchObject([{ supplier: "alder", status: "cancelled" }]);
  expect(await stack.getBudget("ENG")).toEqual(initialBudget);
});

test("an orchestrator that crashes after each checkpoint resumes from it, and duplicates nothing", async () => {
  const initialBudget = await stack.getBudget("ENG");
  const crashedTurns = new Set<number>();
  stack.faults.orchestrator = async (event, run) => {
    const output = await run();
    if (crashedTurns.has(event.turn)) return output;
    crashedTurns.add(event.turn);
    return simulateCrash(event, run);
  };
  const id = await stack.submitRequest(CHAIR_REQUEST);
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, "ordered");
  expect(await stack.listOrders(id)).toHaveLength(1);
  expect(Number((await stack.getBudget("ENG")).committed) - Number(initialBudget.committed)).toBe(
    189,
  );
});

test("an execution that fails leaves its job held with an alert, and it resumes by itself", async () => {
  stack.faults.orchestrator = simulateCrash;
  const id = await stack.submitRequest();
  const { reason } = await stack.waitForStatus(id, {
    status: "held",
    hold: { code: "interrupted" },
  });
  expect(reason).toContain("Runtime.ExitError");
  await waitUntil(async () => expect(await stack.listMail(id, "owner")).toHaveLength(1));

  stack.faults.orchestrator = undefined;
  await advanceUntilStatus(id, "awaiting-approval");
  expect(await stack.listEvents(id, "started")).toEqual([{ type: "started", execution: 2 }]);
});

test("an aborted execution leaves its job held until a person rechecks it", async () => {
  stack.faults.policy = simulateHang;
  const id = await stack.submitRequest();
  await waitUntil(async () =>
    expect((await stack.listEvents(id, "delegated")).slice(-2).map(({ agent }) => agent)).toEqual([
      "policy",
      "contrarian",
    ]),
  );
  await new SFN(getAwsConfig(stack)).stopExecution({
    executionArn: `arn:aws:states:us-east-1:0:execution:Job:${id}-1`,
  });
  await stack.waitForStatus(id, { status: "held", hold: { code: "interrupted" } });
  expect(await listAlertCodes(id)).toEqual(["interrupted"]);

  stack.faults.policy = undefined;
  advanceMinutes(60);
  await stack.waitForIdle();
  expect(await stack.getRequest(id)).toMatchObject({ status: "held" });
  await stack.sendCommand("buyer-1", id, "recheck");
  await stack.waitForStatus(id, "awaiting-approval");
});

test("the sweep starts a request, and wakes a decision, whose wake-up was lost", async () => {
  const pendingId = await stack.createPendingRequest();
  await stack.waitForIdle();
  stack.faults.approvals = async () => ({ batchItemFailures: [] });
  const unstartedId = await stack.submitRequest();
  await stack.submitDecision("buyer-1", pendingId);
  await stack.waitForIdle();
  expect(await stack.listEvents(unstartedId)).toEqual([]);
  expect(await stack.listOrders(pendingId)).toEqual([]);

  stack.faults.approvals = undefined;
  advanceMinutes(1);
  await stack.waitForStatus(unstartedId, "awaiting-approval");
  await stack.waitForStatus(pendingId, "ordered");
});

test("queue messages that arrive twice and late change nothing", async () => {
  const invocations: { event: unknown; run: (event: unknown) => Promise<unknown> }[] = [];
  stack.faults.approvals = (event, run) => (invocations.push({ event, run }), run());
  const id = await stack.createPendingRequest(NEW_STARTERS_REQUEST);
  await stack.submitDecision("buyer-1", id);
  await stack.waitForIdle();
  for (const { event, run } of invocations.toReversed()) await run(event);
  await stack.waitForIdle();

  await stack.submitDecision("manager", id);
  await stack.waitForStatus(id, "ordered");
  expect(await stack.listMail(id)).toHaveLength(3);
  expect(await stack.listOrders(id)).toHaveLength(2);
});

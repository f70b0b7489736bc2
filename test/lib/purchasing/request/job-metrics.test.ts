import { expect, test } from "@jest/globals";
import { Limits } from "../../../../contracts/governance/limits.ts";
import { buildBudgetHold } from "../../../../lib/governance/budget.ts";
import { cancelRequest } from "../../../../lib/purchasing/request/commands.ts";
import { createCurrentContext } from "../../../../lib/purchasing/request/selectors.ts";
import {
  buildJobSummary,
  buildSummaryMeasures,
} from "../../../../lib/purchasing/request/summary.ts";
import { addMilliseconds, MINUTE_MS } from "../../../../lib/values/time.ts";
import { buildPricedRequest, createHarness, MONDAY } from "../../../support/harness.ts";

type Harness = Awaited<ReturnType<typeof createHarness>>;

const CHAIRS = { lines: [{ sku: "CHR-100", quantity: 2 }] };

function buildSummaryRow(harness: Harness, id: string, extraEvents: object[] = []) {
  const { job, history } = harness.jobs.get(id)!;
  const context = createCurrentContext(harness.now, harness.workspace);
  const records = [
    ...history,
    ...extraEvents.map((event) => ({ at: harness.now, events: [event] })),
  ];
  return {
    ...buildJobSummary(job, records.length, context),
    ...buildSummaryMeasures(job, records, context),
  };
}

async function approveAllSteps(harness: Harness, id: string) {
  while (harness.getView(id).status === "awaiting-approval")
    await harness.decideAndRun(harness.getView(id).waitingOn[0], id);
}

test("a catalogue order's metrics fit in a row of one write unit", async () => {
  const harness = await createHarness();
  const id = harness.createJob(CHAIRS);
  harness.now = addMilliseconds(MONDAY, 1500);
  await harness.runJob(id);
  const pendingRow = buildSummaryRow(harness, id);
  harness.now = addMilliseconds(MONDAY, 24 * 60 * MINUTE_MS);
  await approveAllSteps(harness, id);

  const orderedRow = buildSummaryRow(harness, id);
  expect(orderedRow.finishedOn).toBe("2035-06-05");
  expect(orderedRow.measures).toEqual({
    bundle: "one",
    costCentres: ["ENG"],
    stage: "general",
    draftMs: 1500,
    finished: { at: harness.now, as: "ordered" },
    depth: 1,
  });
  // JSON length is an upper bound on the item size that DynamoDB computes.
  for (const row of [pendingRow, orderedRow]) expect(JSON.stringify(row).length).toBeLessThan(1000);
});

test("an edit is recorded, and events after the first completion are ignored", async () => {
  const harness = await createHarness();
  const { id } = await harness.submitRequest(CHAIRS);
  await harness.decideAndRun("buyer-1", id, "edit", buildPricedRequest(90));
  await approveAllSteps(harness, id);
  const { measures } = buildSummaryRow(harness, id);
  expect(measures).toMatchObject({ edited: true, finished: { at: MONDAY, as: "ordered" } });

  harness.now = addMilliseconds(MONDAY, MINUTE_MS);
  harness.submitInput(id, "requester", (job, person, now) =>
    cancelRequest(job, person, undefined, now),
  );
  expect((await harness.runJob(id)).status).toBe("cancelled");
  expect(buildSummaryRow(harness, id).measures).toEqual(measures);
});

test("cost is grouped by agent, and only hard limits are recorded as reached", async () => {
  const harness = await createHarness();
  const { id } = await harness.submitRequest(CHAIRS);
  const buildReturnedEvent = (agent, usage, overrides = {}) => ({
    type: "returned",
    task: "t",
    agent,
    usage,
    ...overrides,
  });
  const { measures } = buildSummaryRow(harness, id, [
    { type: "delegated", task: "t", hops: ["orchestrator", "intake"], slice: { toolCalls: 15 } },
    buildReturnedEvent("intake", { tokens: 100, microdollars: 7 }),
    buildReturnedEvent("intake", { tokens: 50, microdollars: 3 }),
    buildReturnedEvent(
      "research",
      { tokens: 1, microdollars: 2, toolCalls: 15 },
      { outcome: "partial" },
    ),
    { type: "quoted", failure: buildBudgetHold("a2aTasks", {}, {}, Limits.parse({})).reason },
    { type: "warning", code: "spend" },
    { type: "held", hold: { code: "tokens" } },
    { type: "held", hold: { code: "revisit" } },
  ]);
  expect(measures).toMatchObject({
    tokens: 151,
    microdollars: { intake: 10, research: 2 },
    depth: 2,
    limits: ["tokens", "toolCallsPerTask", "a2aTasks"],
    strayed: true,
  });
});

test.each([
  [[], "shadow"],
  [["cancelled"], "shadow"],
  [["ordered"], "ordered"],
])("a shadow draft that is then %j has finished as %s", async (finalStatuses, expectedOutcome) => {
  const harness = await createHarness();
  const { id } = await harness.submitRequest(CHAIRS);
  const events = finalStatuses.map((status) => ({ type: "finished", status }));
  const { measures } = buildSummaryRow(harness, id, [
    { type: "held", hold: { code: "shadow" } },
    ...events,
  ]);
  expect(measures.finished?.as).toBe(expectedOutcome);
});

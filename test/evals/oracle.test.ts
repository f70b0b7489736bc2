// Runs the cases that `verify` generates, with in-memory agents, on workspaces unlike the example.
import { expect, test } from "@jest/globals";
import { generateCases } from "../../cli/verify/cases.ts";
import { gradeRun } from "../../cli/verify/grading.ts";
import { isolateWorkspace } from "../../cli/verify/isolation.ts";
import { aggregateResults, computeSampleQuota } from "../../cli/verify/suites.ts";
import { cancelRequest } from "../../lib/purchasing/request/commands.ts";
import { createHarness, MONDAY, withSettings } from "../support/harness.ts";
import { approveAllSteps, EVAL_WORKSPACE, listJobEvents } from "./dataset.ts";

const TODAY = MONDAY.slice(0, 10);

async function runGeneratedCases(changes, samples?: number) {
  const harness = await createHarness(changes);
  harness.workspace = isolateWorkspace(harness.workspace, TODAY, 0);
  const runs: any[] = [];
  for (const testCase of generateCases(
    harness.workspace,
    TODAY,
    "1",
    computeSampleQuota(samples),
  )) {
    const draftView = await harness.submitRequest(testCase.ask, testCase.by);
    const { id } = draftView;
    const view = testCase.expected?.orders ? await approveAllSteps(harness, id) : draftView;
    runs.push({ ...testCase, view, events: listJobEvents(harness, id), latencyMs: 0 });
    harness.submitInput(id, testCase.by, (job, person, now) =>
      cancelRequest(job, person, undefined, now),
    );
    await harness.runJob(id);
  }
  return { runs, ...aggregateResults(runs, [], harness.workspace.settings) };
}

/** In memory, research has no screening tool. The example's run on the stack covers listed names. */
const NO_SANCTIONS_SETTINGS = {
  "countersign.yaml": EVAL_WORKSPACE["countersign.yaml"].replace(/sanctions:.*/, ""),
};

const MINIMAL_WORKSPACE = {
  ...withSettings({ currency: "JPY" }),
  "catalogue.csv": "sku,description,supplier,price\n",
  "suppliers.csv": "id,name\n",
};

test.each([
  [
    "with freight, many currencies and seven approval steps",
    { ...EVAL_WORKSPACE, ...NO_SANCTIONS_SETTINGS },
  ],
  ["with no catalogue, suppliers or rules", MINIMAL_WORKSPACE],
])("a workspace %s passes", async (_, changes) => {
  expect(await runGeneratedCases(changes)).toMatchObject({ faults: [], passed: true });
});

test("a workspace that can order nothing does not pass, and says why", async () => {
  const { passed, suites, faults } = await runGeneratedCases(
    { "budgets.csv": "cost centre,amount\n" },
    4,
  );
  expect({ passed, faults }).toEqual({ passed: false, faults: [] });
  expect(suites.find(({ name }) => name === "order")).toMatchObject({
    result: "too-few",
    note: expect.stringContaining("budgets"),
  });
});

test("each agent's mistake is attributed to that agent only", async () => {
  const [run] = (await runGeneratedCases({}, 1)).runs;
  const mistakes = {
    intake: ({ events }) =>
      (events.find(({ request }) => request).request.lines[0].quantity = "77"),
    orchestrator: ({ view }) => (view.drafts[0].tax = "0.77"),
    research: ({ view }) => (view.suppliers[0].standing = "unverified"),
    policy: ({ view }) => view.approvers.pop(),
    contrarian: ({ view }) => (view.challenge.outcome = "not-challenged"),
    order: ({ view }) => view.orders.push(view.orders[0]),
  };
  for (const [agent, injectMistake] of Object.entries(mistakes)) {
    const corruptedRun = JSON.parse(JSON.stringify(run));
    injectMistake(corruptedRun);
    expect(
      gradeRun(corruptedRun).flatMap((mark) => (mark.errors.length > 0 ? mark.agent : [])),
    ).toEqual([agent]);
  }
});

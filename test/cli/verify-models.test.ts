// Tests how `verify` scores a model, using scripted models and no stack.
import { expect, jest, test } from "@jest/globals";
import { generateCases } from "../../cli/verify/cases.ts";
import { HELPFULNESS_CHECKS } from "../../cli/verify/helpfulness.ts";
import { isolateWorkspace } from "../../cli/verify/isolation.ts";
import { aggregateResults, computeSampleQuota } from "../../cli/verify/suites.ts";
import { runVerification } from "../../cli/verify/verification.ts";
import { resolveRequestWithModel } from "../../functions/agents/intake/model-parsing.ts";
import { parseRequestByRules } from "../../functions/agents/intake/read-request.ts";
import { withModels } from "../support/servers/models-server.ts";
import { createWorkspaceDirectory, loadExampleWorkspace } from "../support/workspace.ts";

const TODAY = "2035-06-04";
const price = { input: 1, output: 1 };
const buildModelSpec = (id: string) => ({
  provider: "openai-compatible",
  url: "http://127.0.0.1:1",
  id,
  price,
});

const returnEmptyAnswer = () => ({ lines: [], choices: [], confidence: 0 });
const createLineReader =
  (confidence: number, overrides = {}) =>
  ({ ask, stated: expectedLine = { description: /more (.*)\?/.exec(ask.text)?.[1] } }) => ({
    lines: [{ passage: ask.text, ...expectedLine, ...overrides }],
    choices: [],
    confidence,
  });

/** Returns the events of a task that requested a model budget and then used it. */
const buildModelTaskEvents = (agent: string, skill: string) => [
  { type: "delegated", task: "1", key: "k", agent, skill, hops: ["orchestrator"] },
  { type: "returned", task: "1", agent, code: "needs-budget" },
  { type: "returned", task: "1", agent, outcome: "result", usage: { tokens: 1 }, latencyMs: 1 },
];

/** Runs `testCase` through the real intake. Later agents' results are copied from `expected`. */
async function runIntakeCase(testCase, workspace, getAnswer) {
  let events: object[] = [];
  const model: any = {
    async ask(modelRequest) {
      events = buildModelTaskEvents("intake", "read-request");
      return modelRequest.answer.safeParse(getAnswer(testCase)).data;
    },
  };
  const task: any = { ask: testCase.ask, answers: {}, today: TODAY };
  const { request, questions = [] }: any = await resolveRequestWithModel(
    await parseRequestByRules(task, workspace),
    model,
    () => {},
  );
  if (request) events.push({ type: "understood", request });
  return {
    ...testCase,
    view: { orders: [], ...testCase.expected, questions },
    events,
    latencyMs: 0,
  };
}

async function buildCases(agent: string) {
  const originalWorkspace = await loadExampleWorkspace(
    withModels(() => ({ [agent]: { model: buildModelSpec("first") } })),
  );
  const quota = { ...computeSampleQuota(), drafts: 0, orders: 0 };
  const workspace = isolateWorkspace(originalWorkspace, TODAY, quota.modelCalls);
  return { workspace, cases: generateCases(workspace, TODAY, "1", quota) };
}

const getSuite = (runs, { settings }, agent: string) =>
  aggregateResults(runs, [], settings).suites.find(({ name }) => name === agent)!;

test.each([
  ["finds nothing", returnEmptyAnswer, "failed"],
  ["finds no quantity", createLineReader(1, { quantity: null }), "failed"],
  ["returns a different item", createLineReader(0.5, { description: "gold bars" }), "failed"],
  ["finds the line", createLineReader(1), "passed"],
  ["finds the line, and has it confirmed", createLineReader(0.5), "passed"],
])("scores an intake model that %s", async (_, getAnswer, result) => {
  const { workspace, cases } = await buildCases("intake");
  const runs = await Promise.all(
    cases.map((testCase) => runIntakeCase(testCase, workspace, getAnswer)),
  );
  const suite = getSuite(runs, workspace, "intake");
  expect(suite.rates.find(({ name }) => name === "its model helped")).toMatchObject({ result });
  expect(suite.result).toBe(result);
});

test.each([
  ["misses every closed company", (risk) => (risk === "high" ? "medium" : risk), "failed"],
  ["rates every supplier high-risk", () => "high", "failed"],
  ["rates each supplier correctly", (risk) => risk, "passed"],
])("scores a research model that %s", async (_, mapRisk, result) => {
  const { workspace, cases } = await buildCases("research");
  const runs = cases.map(({ expected, ...testCase }: any) => {
    const suppliers = expected.suppliers.map((supplier) => ({
      ...supplier,
      risk: mapRisk(supplier.risk),
    }));
    const understoodEvent = { type: "understood", request: expected.request };
    const events = [understoodEvent, ...buildModelTaskEvents("research", "check-supplier")];
    return { ...testCase, expected, view: { ...expected, questions: [], suppliers }, events };
  });
  expect(getSuite(runs, workspace, "research").result).toBe(result);
});

test.each([
  ["Cedar is cheaper by 400.00.", "Cedar can't deliver in time.", 0],
  ["Cedar is cheaper.", "Cedar is cheaper.", 1],
  ["Yes, it is.", "No, it is not.", 1],
])(
  "the debate of “%s” and “%s” has %i shortfalls",
  (objectionClaim, draftClaim, shortfallCount) => {
    const rounds = [{ objection: { defends: objectionClaim }, draft: { defends: draftClaim } }];
    const evidence = "It is 400.00 less from Cedar.";
    const challenge = { outcome: "challenged", evidence, debate: { rounds } };
    expect(HELPFULNESS_CHECKS.contrarian!({ view: { challenge } } as any)).toHaveLength(
      shortfallCount,
    );
  },
);

async function runWithScriptedModels(
  intake: object,
  answersByModelId: object,
  transformRun = (run) => run,
) {
  jest.spyOn(console, "error").mockImplementation(() => {});
  const batches: any[] = [];
  async function runCases(cases, workspace, _, shouldStop) {
    const { intake: intakeSettings } = workspace.settings.models;
    const runs: any[] = [];
    for (const testCase of cases) {
      runs.push(
        transformRun(
          await runIntakeCase(testCase, workspace, answersByModelId[intakeSettings.model.id]),
        ),
      );
      if (shouldStop(runs)) break;
    }
    batches.push({ ...intakeSettings, plannedCount: cases.length, sentCount: runs.length });
    return runs;
  }
  const workspace = await createWorkspaceDirectory(withModels(() => ({ intake })));
  const report = await runVerification({ workspace, seed: "1" }, runCases);
  const results = Object.fromEntries(report.suites.map(({ name, result }) => [name, result]));
  return { report, results, batches };
}

test.each([
  [returnEmptyAnswer, "failed"],
  [createLineReader(1), "passed"],
])(
  "a fallback model is measured as the primary model, with the same prompt",
  async (second, result) => {
    const prompt = { version: "2", text: "Read carefully." };
    const intake = { model: buildModelSpec("first"), fallback: buildModelSpec("second"), prompt };
    const { report, results, batches } = await runWithScriptedModels(intake, {
      first: createLineReader(1),
      second,
    });
    expect(report.measured["intake fallback"]).toBe("second at 127.0.0.1:1");
    expect(results["intake fallback"]).toBe(result);
    expect(batches).toMatchObject([
      { model: { id: "first" } },
      { model: { id: "second" }, prompt },
    ]);
    expect(batches[0]).not.toHaveProperty("fallback");
    expect(batches[1].plannedCount).toBe(computeSampleQuota().modelCalls);
  },
);

test("a run stops at the first case after which the team suite cannot pass", async () => {
  const { report, results, batches } = await runWithScriptedModels(
    { model: buildModelSpec("first") },
    { first: returnEmptyAnswer },
    (run) => ({ ...run, view: { questions: [], status: "held" }, events: [] }),
  );
  const [{ plannedCount, sentCount }] = batches;
  const { kept, of } = report.suites[0].rates[0];
  expect(sentCount).toBeLessThan(plannedCount);
  expect(of - kept).toBe(Math.floor(plannedCount / 10) + 1);
  expect([report.passed, results.team]).toEqual([false, "failed"]);
  expect(Object.values(results)).not.toContain("too-few");
});

// Runs `verify` on the real local runtime. The models are scripted, so this tests the measurement
// and not any model.
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { computeSnapshotId } from "../../cli/verify/verification.ts";
import { Verification } from "../../contracts/workspace/verification.ts";
import { runCli } from "../support/cli-process.ts";
import {
  createSubmitTurn,
  createToolCallTurn,
  type ModelRequest,
  useModelServer,
  withModels,
} from "../support/servers/models-server.ts";
import { useSupplier, withSupplierAgents } from "../support/servers/supplier-agent.ts";
import { useStack } from "../support/stack.ts";
import {
  createTempDirectory,
  createWorkspaceDirectory,
  EXAMPLE_DIRECTORY,
  loadExampleWorkspace,
} from "../support/workspace.ts";

/** Each test starts one or two stacks, and sends requests through them sequentially. */
const TEST_TIMEOUT_MS = 240_000;

const intakeModel = useModelServer("openai-compatible", "reader");
const researchModel = useModelServer("openai-compatible", "researcher");
const contrarianModel = useModelServer("openai-compatible", "debater");
/** Acts as every external service, and records any request that reaches it. */
const externalServer = useSupplier("cedar", "OSC-200,1,3900.00,USD");

/** Scripts `model` to answer each request with the result of `buildTurn`. */
function installResponder(model: typeof intakeModel, buildTurn: (request: ModelRequest) => any) {
  const turn = {
    get calls() {
      return buildTurn(model.requests.at(-1)!).calls;
    },
  };
  model.enqueueTurns(...Array.from({ length: 200 }, () => turn));
}

async function runVerify(directory: string, ...extraArgs: string[]) {
  const TMPDIR = await createTempDirectory();
  const args = ["verify", "--workspace", directory, "--json", ...extraArgs];
  const { code, stdout, stderr } = await runCli(args, { TMPDIR });
  if (!stdout) throw new Error(stderr);
  expect((await readdir(TMPDIR)).filter((name) => name.startsWith("countersign"))).toEqual([]);
  return { code, report: Verification.parse(JSON.parse(stdout)) };
}

const getSuiteResults = ({ suites }) =>
  Object.fromEntries(suites.map((suite) => [suite.name, suite.result]));
const findSuite = ({ suites }, name: string) => suites.find((suite) => suite.name === name);
const findRate = (report, suiteName: string, name: string) =>
  findSuite(report, suiteName).rates.find((rate) => rate.name === name);

test(
  "the example passes, with enough samples for every agent",
  async () => {
    const { code, report } = await runVerify(EXAMPLE_DIRECTORY);
    expect(report).toMatchObject({ passed: true, faults: [], measured: {} });
    expect(code).toBe(0);
    const unpassedSuites = Object.entries(getSuiteResults(report)).filter(
      ([, result]) => result !== "passed",
    );
    expect(unpassedSuites).toEqual([["quote", "not-run"]]);
    expect(findRate(report, "order", "right answers").low).toBeGreaterThanOrEqual(0.94);
    expect(findRate(report, "past requests", "right answers")).toMatchObject({ kept: 3, of: 3 });
  },
  TEST_TIMEOUT_MS,
);

test(
  "a workspace without the manager's step fails, and the comparison shows the difference",
  async () => {
    const weakenedWorkspace = await createWorkspaceDirectory({
      "countersign.yaml": (yaml) => yaml.replace("above: 1500", "above: 15000"),
    });
    const { code, report } = await runVerify(
      weakenedWorkspace,
      "--samples",
      "1",
      "--against",
      EXAMPLE_DIRECTORY,
    );
    const mismatch = { case: "requests/new-starters.json", says: "approvers: there are 1, not 2" };
    expect({ code, ...report }).toMatchObject({ code: 1, passed: false, faults: [mismatch] });
    expect(getSuiteResults(report)).toMatchObject({ "past requests": "failed", policy: "too-few" });
    expect(getSuiteResults(report.against)).toMatchObject({ "past requests": "passed" });
    expect(report.against).toMatchObject({ models: report.models, differences: [mismatch] });
    expect(report.against?.bundle).not.toBe(report.bundle);
  },
  TEST_TIMEOUT_MS,
);

test(
  "models are measured separately from the rules and against a single agent, with no external calls",
  async () => {
    const { url } = externalServer;
    const agents = withSupplierAgents([externalServer]);
    const models = withModels(() => ({
      intake: { model: intakeModel.getSpec() },
      research: { model: researchModel.getSpec() },
      contrarian: { model: contrarianModel.getSpec() },
    }));
    const externalSettings = `
erp: { system: odoo, url: "${url}", database: live }
research: { gleif: "${url}" }
orders: { mailToSupplier: true }
rollout: { default: shadow }
limits: { spendPerPersonPerDay: { hard: 0.01 } }`;
    const directory = await createWorkspaceDirectory({
      ...agents,
      "countersign.yaml": (yaml) =>
        models["countersign.yaml"](agents["countersign.yaml"](yaml)) + externalSettings,
    });
    const secretsPath = join(await createTempDirectory(), "secrets.json");
    const slack = { botToken: "xoxb-1", signingSecret: "s", apiUrl: url };
    await writeFile(secretsPath, JSON.stringify({ "models/127.0.0.1": { apiKey: "k-1" }, slack }));

    // The intake model invents a line, the research model reads each site and finds nothing, and
    // the contrarian model is down.
    const line = { passage: "9 gold bars", description: "gold bars", quantity: "9" };
    installResponder(intakeModel, ({ tools, messageTexts: messages }) => {
      if (!tools.includes("find_items")) return createSubmitTurn({ lines: [line], confidence: 1 });
      return messages.length === 1
        ? createToolCallTurn("find_items", { name: "CHR-100" })
        : createSubmitTurn({ questions: ["Which?"], drafts: [], approvers: [] });
    });
    installResponder(researchModel, ({ messageTexts: messages }) =>
      messages.length === 1
        ? createToolCallTurn("read_page", { url: /https:[^"]+/.exec(messages[0])?.[0] })
        : createSubmitTurn({ passages: [] }),
    );
    const { code, report } = await runVerify(
      directory,
      "--samples",
      "2",
      "--secrets",
      secretsPath,
      "--single-agent",
    );

    expect(code).toBe(1);
    expect(getSuiteResults(report)).toMatchObject({
      intake: "failed",
      research: "failed",
      contrarian: "failed",
    });
    expect(findRate(report, "intake", "clause founded")).toMatchObject({ kept: 0 });
    expect(findRate(report, "contrarian", "clause founded")).toMatchObject({ kept: 0, of: 2 });
    expect(findRate(report, "research", "clause founded")).toMatchObject({ kept: 2, of: 2 });
    expect(findRate(report, "research", "right with its model")).toMatchObject({ kept: 1, of: 2 });
    expect(findSuite(report, "research").cost.tokens).toBe(researchModel.getTotalTokens());
    expect(
      researchModel.requests.flatMap(({ messageTexts: messages }) => messages).join(),
    ).toContain("in liquidation");
    expect(intakeModel.requests.every(({ authorization }) => authorization === "Bearer k-1")).toBe(
      true,
    );

    expect(findRate(report, "order", "right answers").rate).toBe(1);
    expect(externalServer.requests).toEqual([]);

    const singleAgentRequests = intakeModel.requests.filter(({ tools }) =>
      tools.includes("find_items"),
    );
    const teamRate = findRate(report.singleAgent, "team", "right answers");
    const singleAgentRate = findRate(report.singleAgent, "single agent", "right answers");
    expect(singleAgentRequests[1].messageTexts.join()).toContain("189.00");
    expect([teamRate.rate, singleAgentRate.of]).toEqual([1, teamRate.of]);
    expect(singleAgentRate.kept).toBeLessThan(teamRate.kept);
    expect(findSuite(report.singleAgent, "single agent").cost.tokens).toBe(
      singleAgentRequests.reduce((sum, { tokens }) => sum + tokens, 0),
    );
  },
  TEST_TIMEOUT_MS,
);

describe("a report's workspace snapshot", () => {
  const stack = useStack();
  test("is the one that jobs run on once it is published", async () => {
    const [{ bundle }] = await stack.listEvents(await stack.createPendingRequest(), "submitted");
    expect(computeSnapshotId(await loadExampleWorkspace())).toBe(bundle);
  });
});

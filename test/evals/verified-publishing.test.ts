// Publishing a new model or prompt requires a passing `verify` report. The models are scripted.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { DEFAULT_FORMAT } from "../../contracts/storage/stores.ts";
import { computeModelsDigest } from "../../contracts/workspace/verification.ts";
import { createConsoleClient } from "../support/console-client.ts";
import {
  createSubmitTurn,
  createToolCallTurn,
  useModelServer,
  withModels,
} from "../support/servers/models-server.ts";
import { useStack } from "../support/stack.ts";
import { createWorkspaceEditor } from "../support/workspace-editor.ts";
import {
  createTempDirectory,
  createWorkspaceDirectory,
  loadExampleWorkspace,
} from "../support/workspace.ts";

const model = useModelServer("openai-compatible");
const buildInitialModels = () => ({ intake: { model: model.getSpec({ id: "first" }) } });
const stack = useStack(withModels(buildInitialModels));
const { readWorkspaceFile, editFile, approveChange, postAction, runCliAs } =
  createWorkspaceEditor(stack);

const buildSettingsYaml = async (models: object) =>
  (await loadExampleWorkspace(withModels(() => models))).yaml;
const buildModelsWithPrompt = (text: string) => ({
  intake: { ...buildInitialModels().intake, prompt: { version: "2", text } },
});

/** Fabricates a report, as any publisher could. */
const buildReport = async (models: object, passed = true) =>
  JSON.stringify({
    format: DEFAULT_FORMAT,
    at: new Date().toISOString(),
    seed: "1",
    bundle: "0".repeat(64),
    models: computeModelsDigest((await loadExampleWorkspace(withModels(() => models))).settings),
    measured: {},
    passed,
    suites: [],
    trajectories: [],
    faults: [],
  });

async function proposeModels(models: object, report?: string, query = "") {
  const body = new FormData();
  body.set("countersign.yaml", new Blob([await buildSettingsYaml(models)]));
  if (report) body.set("verification", new Blob([report]));
  const headers = { Authorization: `Bearer ${await stack.getToken("buyer-1")}` };
  const url = `${stack.url}/v1/workspace/changes${query}`;
  const response = await fetch(url, { method: "POST", headers, body });
  return { status: response.status, body: await response.json() };
}

test("every publishing route rejects a new model or prompt without a passing report for it", async () => {
  const models = buildModelsWithPrompt("Read carefully.");
  const { intake } = buildInitialModels();
  const [failedReport, unrelatedReport] = [
    await buildReport(models, false),
    await buildReport(buildModelsWithPrompt("Read fast.")),
  ];
  const responses = await Promise.all([
    editFile("buyer-1", "countersign.yaml", '"first"', '"second"'),
    proposeModels(models),
    proposeModels(models, undefined, "?canary=10"),
    proposeModels({ intake: { ...intake, fallback: model.getSpec() } }),
    proposeModels({ intake, contrarian: intake }),
    proposeModels(models, failedReport),
    proposeModels(models, unrelatedReport),
    proposeModels(models, "Passed."),
  ]);
  const reportRequired = /intake a new model or prompt/;
  expect(responses.map(({ body }) => body.detail)).toEqual(
    [
      reportRequired,
      reportRequired,
      reportRequired,
      reportRequired,
      /contrarian/,
      /did not pass/,
      /other models/,
      /not JSON/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  const form = {
    file: "countersign.yaml",
    text: await buildSettingsYaml(models),
    reason: "Better",
  };
  const visitor = createConsoleClient(stack);
  expect((await visitor.postForm("buyer-1", "/workspace/review", form)).text).toMatch(
    reportRequired,
  );
  expect((await visitor.postForm("buyer-1", "/workspace/publish", form)).status).toBe(409);
  expect((await stack.getJson("/workspace/history")).items).toHaveLength(1);
});

test("a report sends the change to its approver, and removing or restoring a model needs no report", async () => {
  const models = buildModelsWithPrompt("Read carefully.");
  const [directory, reportPath] = [
    await createWorkspaceDirectory(withModels(() => models)),
    join(await createTempDirectory(), "r"),
  ];
  await writeFile(reportPath, await buildReport(models));
  const args = ["--reason", "Better", "--verification", reportPath, "--canary", "10", "--json"];
  const body = JSON.parse((await runCliAs("buyer-1", "publish", directory, ...args)).stdout);
  const page = await createConsoleClient(stack).fetchPage(
    "owner",
    `/workspace/changes/${body.change}`,
  );
  expect(page.text).toMatch(/10% of new requests.*reports that verify passed/);
  await approveChange({ status: 202, body });
  const { running } = await stack.getJson("/workspace/canary");
  await approveChange(await postAction("buyer-1", `canary/${running.version}/promote`));

  await approveChange(await editFile("buyer-1", "countersign.yaml", '"input":1', '"input":2'));
  await approveChange(await proposeModels({}));
  await approveChange(await postAction("buyer-1", "rollback"));
  expect(await readWorkspaceFile("countersign.yaml")).toContain("Read carefully.");
  await approveChange(await postAction("buyer-1", "versions/1/restore"));
  await approveChange(await proposeModels(models));
});

test("publish runs verify itself, and sends only what passes", async () => {
  const directory = await createWorkspaceDirectory(
    withModels(() => ({ research: { model: model.getSpec() } })),
  );
  const { version } = await stack.getJson("/workspace");
  const runPublish = () =>
    runCliAs("buyer-1", "publish", directory, "--reason", "Sites", "--base", `${version}`);
  // The fake model fails every call while it has no scripted turns.
  expect(await runPublish()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /stopped once it could not pass[^]*Failed: .*research[^]*Nothing was published/,
    ),
  });
  expect((await stack.getJson("/workspace/changes")).items).toEqual([]);

  const readSiteTurn = {
    get calls() {
      const { messageTexts: messages } = model.requests.at(-1)!;
      const url = /https:[^"]+/.exec(messages[0])?.[0];
      const text = /ceased trading|in liquidation|closed for good/.exec(messages.at(-1)!)?.[0];
      const passages = text ? [{ text, shows: "closed" }] : [];
      const turn: any =
        messages.length === 1
          ? createToolCallTurn("read_page", { url })
          : createSubmitTurn({ passages });
      return turn.calls;
    },
  };
  model.enqueueTurns(...Array.from({ length: 2000 }, () => readSiteTurn));
  expect(await runPublish()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("signs this"),
  });
  expect((await stack.getJson("/workspace/changes")).items).toMatchObject([{ verified: {} }]);
}, 900_000);

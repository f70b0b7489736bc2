import { glob, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { modelAgentNames } from "../../contracts/agents/agent-registry.ts";
import { runCli } from "../support/cli-process.ts";
import {
  createSubmitTurn,
  THROTTLED_TURN,
  UNAVAILABLE_TURN,
  useModelServer,
  withModels,
} from "../support/servers/models-server.ts";
import { MINUTE_MS, useStack } from "../support/stack.ts";
import { createWorkspaceDirectory } from "../support/workspace.ts";

const primaryModel = useModelServer("bedrock", "first");
const fallbackModel = useModelServer("openai-compatible", "second");
const changes = withModels(() => ({
  intake: {
    model: primaryModel.getSpec(),
    // A different loopback hostname, so that only the fallback has an API key.
    fallback: fallbackModel.getSpec({
      url: fallbackModel.getSpec().url.replace("127.0.0.1", "localhost"),
    }),
  },
}));
const stack = useStack(changes, () => ({ "models/localhost": { apiKey: "a-key" } }));

const MONITORS_REQUEST = { text: "2 monitors" };
const LARGE_MONITOR_TURN = createSubmitTurn({
  choices: [{ item: 1, sku: "MON-27", confidence: 0.99 }],
});

test("a catalogue request uses no tokens", async () => {
  const { usage } = await stack.getRequest(await stack.createPendingRequest());
  expect(usage.tokens).toBe(0);
  expect(primaryModel.requests).toEqual([]);
});

test("a model reads a text once, and the requester answers what it leaves open", async () => {
  const lines = [{ passage: "big monitors", description: "big monitors" }];
  primaryModel.enqueueTurns(createSubmitTurn({ lines, confidence: 0.99 }), LARGE_MONITOR_TURN);
  const id = await stack.submitRequest({
    text: "Design has outgrown its setup. Some big monitors?",
  });
  const [question] = (await stack.waitForStatus(id, "needs-input")).questions;
  for (const answer of ["lots", "-1"]) {
    await stack.sendCommand("requester", id, "answers", { answers: { [question.id]: answer } });
    await stack.waitForStatus(id, {
      questions: [{ text: expect.stringContaining(`“${answer}”`) }],
    });
  }
  await stack.sendCommand("requester", id, "answers", { answers: { [question.id]: "10" } });

  const { drafts, usage } = await stack.waitForStatus(id, "awaiting-approval");
  expect(drafts[0].lines).toMatchObject([{ sku: "MON-27", quantity: "10" }]);
  expect(await stack.listEvents(id, "answered")).toHaveLength(3);
  expect(primaryModel.requests).toHaveLength(2);
  expect(primaryModel.requests[0].authorization).toMatch(
    /^AWS4-HMAC-SHA256 .*\/bedrock\/aws4_request/,
  );
  expect(usage.tokens).toBe(primaryModel.getTotalTokens());
});

test("throttling goes to the fallback and opens no breaker; an outage asks, and opens one", async () => {
  for (let index = 0; index < 3; index++) {
    primaryModel.enqueueTurns(THROTTLED_TURN);
    fallbackModel.enqueueTurns(LARGE_MONITOR_TURN);
    await stack.createPendingRequest(MONITORS_REQUEST);
  }
  expect(fallbackModel.requests[0].authorization).toBe("Bearer a-key");

  for (let index = 0; index < 4; index++) {
    if (index < 3) primaryModel.enqueueTurns(UNAVAILABLE_TURN);
    fallbackModel.enqueueTurns(UNAVAILABLE_TURN);
    await stack.waitForStatus(await stack.submitRequest(MONITORS_REQUEST), {
      questions: [{ id: "line-1-item" }],
    });
  }
  expect(primaryModel.requests).toHaveLength(6);

  stack.runtime.clock.advanceTime(6 * MINUTE_MS);
  primaryModel.enqueueTurns(LARGE_MONITOR_TURN);
  await stack.createPendingRequest(MONITORS_REQUEST);
});

test("check uses no model", async () => {
  const directory = await createWorkspaceDirectory({
    ...changes,
    "request.txt": MONITORS_REQUEST.text,
  });
  const args = [
    "check",
    join(directory, "request.txt"),
    "--workspace",
    directory,
    "--as",
    "requester",
  ];
  expect((await runCli(args)).stdout).toContain("Which item do you mean");
  expect(primaryModel.requests).toEqual([]);
});

const assembly = process.env.ASSEMBLY as string;
const [templateFile] = await Array.fromAsync(glob(join(assembly, "*.template.json")));
const resources = Object.entries<any>(JSON.parse(await readFile(templateFile, "utf8")).Resources);

test("only agents with a token budget may call Bedrock or read a model's key", () => {
  for (const grant of ["bedrock:", "/models/"]) {
    const grantingPolicies = resources.filter(([, resource]) =>
      JSON.stringify(resource).includes(grant),
    );
    expect(grantingPolicies.map(([id]) => /^Agents(\w+)RoleDefaultPolicy/.exec(id)?.[1])).toEqual(
      modelAgentNames,
    );
  }
});

test("intake's cold start loads no AWS client, model's SDK, matcher or free-text reader", async () => {
  const [, { Properties }] = resources.find(
    ([, resource]) =>
      resource.Properties?.Environment?.Variables.POWERTOOLS_SERVICE_NAME === "intake",
  )!;
  const directory = join(assembly, `asset.${Properties.Code.S3Key.replace(".zip", "")}`);
  const eagerFiles = new Set([join(directory, "index.mjs")]);
  let eagerCode = "";
  for (const file of eagerFiles) {
    const code = await readFile(file, "utf8");
    eagerCode += code;
    for (const [, chunk] of code.matchAll(/(?:from|import)"(\.\/[^"]+)"/g))
      eagerFiles.add(join(dirname(file), chunk));
  }
  const files = await Array.fromAsync(glob(join(directory, "*.mjs")));
  const allCode = (await Promise.all(files.map((file) => readFile(file, "utf8")))).join();
  for (const marker of [
    "AI_APICallError",
    "function createCatalogueMatcher",
    "function parseRequestText",
    "DynamoDB_20120810",
    "AmazonS3",
  ]) {
    expect([marker, allCode.includes(marker), eagerCode.includes(marker)]).toEqual([
      marker,
      true,
      false,
    ]);
  }
});

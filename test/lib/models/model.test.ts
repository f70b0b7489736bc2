import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import * as z from "zod";
import { agentRegistry, modelAgentNames } from "../../../contracts/agents/agent-registry.ts";
import { toDataBlock } from "../../../lib/models/untrusted-data.ts";
import {
  createSubmitTurn,
  createToolCallTurn,
  PROVIDERS,
  THROTTLED_TURN,
  UNAVAILABLE_TURN,
  useModelServer,
} from "../../support/servers/models-server.ts";
import { appendLine, loadExampleWorkspace } from "../../support/workspace.ts";
import { createAgentHarness } from "./harness.ts";

const readToolSpec = { server: "web", access: "read", right: "request", timeoutSeconds: 5 };
const skill = { version: 1, input: z.any(), output: z.any(), right: "request" };
const registry = {
  ...agentRegistry,
  tools: { ...agentRegistry.tools, read_page: readToolSpec },
  agents: {
    research: {
      ...agentRegistry.agents.research,
      skills: { look: { ...skill, tools: ["read_page"] } },
    },
  },
};
const PAGE_TOOLS = {
  read_page: { description: "Reads a page", input: z.object({ url: z.string() }) },
};
const PROMPT = { version: "own-1", text: "Be careful." };
const VALID_ANSWER = createSubmitTurn({ colour: "red" });

/** Creates an agent whose rules return "unknown", and which asks a model for a better answer. */
function createColourAgent(models: object, readPage = async () => "A page") {
  const workspace = { settings: { models: { research: models } } };
  const createSkills = (_, createModel) => ({
    async look({ text = "A red chair", tools }, task) {
      task.setPartialResult("unknown");
      const answer = await createModel(task, workspace, PROMPT).ask({
        task: "Name the colour.",
        data: { text },
        answer: z.object({ colour: z.enum(["red", "blue"]) }),
        tools: tools && PAGE_TOOLS,
      });
      return answer?.colour ?? "unknown";
    },
  });
  const { runTask, recordedCalls } = createAgentHarness("research", createSkills, workspace, {
    registry,
    invoke: readPage,
  });
  return { recordedCalls, askModel: (input = {}, options?) => runTask("look", input, options) };
}

describe.each(PROVIDERS)("a model on %s", (provider) => {
  const primary = useModelServer(provider, "first");
  const fallback = useModelServer(provider, "second");
  const createAgentWithFallback = () =>
    createColourAgent({ model: primary.getSpec(), fallback: fallback.getSpec() });
  const getCircuitName = ({ getSpec }) => `model:${getSpec().id}@${new URL(getSpec().url).host}`;

  test("answers, is charged what it used, and is recorded", async () => {
    primary.enqueueTurns(VALID_ANSWER);
    const { askModel, recordedCalls } = createAgentWithFallback();
    const reply = await askModel();
    expect(reply).toMatchObject({ result: "red", reached: [getCircuitName(primary)], failed: [] });
    expect(reply.usage.tokens).toBe(primary.getTotalTokens());
    expect(reply.usage.microdollars).toBeGreaterThan(primary.getTotalTokens());
    expect(primary.requests).toMatchObject([
      { tools: ["submit"], authorization: "Bearer key-of-127.0.0.1" },
    ]);
    expect(recordedCalls).toMatchObject([
      { model: "first", promptVersion: "own-1", usage: { tokens: primary.getTotalTokens() } },
    ]);
    expect(JSON.stringify(recordedCalls)).toMatch(/"input".*A red chair.*"output".*"colour":"red"/);
    expect(JSON.stringify(recordedCalls)).not.toContain("key-of");

    expect(await askModel()).toMatchObject({ result: "red", needs: undefined });
    expect(primary.requests).toHaveLength(1);
  });

  test.each([
    ["an answer that fails its schema", createSubmitTurn({ colour: "green" })],
    ["an answer in prose", { replyText: "It is red." }],
    ["a tool that it was not given", createToolCallTurn("create_order", {})],
    ["two answers", { calls: ["blue", "red"].map((colour) => ["submit", { colour }]) }],
    ["throttling", THROTTLED_TURN],
    ["a complaint about the input", { status: 400 }],
  ])("falls back on %s, and records no breaker failure", async (_, turn) => {
    primary.enqueueTurns(turn as any, VALID_ANSWER);
    fallback.enqueueTurns(VALID_ANSWER);
    const { askModel, recordedCalls } = createAgentWithFallback();
    const reply = await askModel();
    expect(reply).toMatchObject({ result: "red", failed: [] });
    expect(reply.usage.tokens).toBe(primary.getTotalTokens() + fallback.getTotalTokens());
    expect(primary.requests).toHaveLength(1);
    expect(recordedCalls.map(({ fault }) => Boolean(fault))).toEqual([true, false]);
  });

  test("falls back to the rules in an outage, and records a failure for each breaker", async () => {
    primary.enqueueTurns(UNAVAILABLE_TURN);
    fallback.enqueueTurns("drop");
    const reply = await createAgentWithFallback().askModel();
    expect(reply).toMatchObject({ outcome: "result", result: "unknown" });
    expect(reply.failed).toEqual([getCircuitName(primary), getCircuitName(fallback)]);
    // The dropped call may have been billed, so all that it could have used stays spent.
    expect(reply.usage.tokens).toBeGreaterThan(fallback.requests[0].maxTokens);
  });

  test("that hangs times out early enough for the fallback to answer", async () => {
    primary.enqueueTurns("hang");
    fallback.enqueueTurns(VALID_ANSWER);
    const reply = await createAgentWithFallback().askModel({}, { slice: { milliseconds: 4000 } });
    expect(reply).toMatchObject({ result: "red", failed: [getCircuitName(primary)] });
  });

  test("is not called behind an open breaker, and no budget is requested if all are open", async () => {
    fallback.enqueueTurns(VALID_ANSWER);
    expect(
      await createAgentWithFallback().askModel({}, { openBreakers: [getCircuitName(primary)] }),
    ).toMatchObject({
      result: "red",
    });
    const openBreakers = [getCircuitName(primary), getCircuitName(fallback)];
    expect(await createAgentWithFallback().askModel({}, { openBreakers })).toMatchObject({
      result: "unknown",
      needs: undefined,
    });
    expect(primary.requests).toEqual([]);
  });

  test.each(["tokens", "microdollars"])("is capped by the task budget's %s", async (resource) => {
    expect(
      await createAgentWithFallback().askModel({}, { slice: { [resource]: 1000 } }),
    ).toMatchObject({
      outcome: "partial",
      result: "unknown",
      message: `The task's limit on ${resource} is reached.`,
    });
    expect(primary.requests).toEqual([]);

    primary.enqueueTurns(VALID_ANSWER);
    await createAgentWithFallback().askModel({}, { slice: { [resource]: 4000 } });
    expect(primary.requests[0].maxTokens + primary.getTotalTokens()).toBeLessThan(4000);
  });

  test("calls tools, and receives their results as truncated data blocks", async () => {
    primary.enqueueTurns(
      createToolCallTurn("read_page", { link: 1 }),
      createToolCallTurn("read_page", { url: "a" }),
      VALID_ANSWER,
    );
    const { askModel } = createColourAgent({ model: primary.getSpec() }, async () =>
      "word ".repeat(50_000),
    );
    const reply = await askModel({ tools: true });
    expect(reply).toMatchObject({
      result: "red",
      usage: { toolCalls: 1, tokens: primary.getTotalTokens() },
    });
    const [, errorResult, pageResult] = primary.requests[2].messageTexts;
    expect(errorResult).toContain("It failed");
    expect(pageResult).toMatch(/^<(result-\w+)>\n(word ){800}\n<\/\1>\nThe rest is cut off/);
  });

  test("is stopped by the tool limit if it keeps calling one that fails", async () => {
    primary.enqueueTurns(
      ...[1, 2, 3, 4].map((pageNumber) =>
        createToolCallTurn("read_page", { url: `${pageNumber}` }),
      ),
    );
    const { askModel } = createColourAgent({ model: primary.getSpec() }, () =>
      Promise.reject(new Error("Gone")),
    );
    expect(await askModel({ tools: true }, { slice: { toolCalls: 2 } })).toMatchObject({
      outcome: "partial",
      result: "unknown",
    });
    expect(primary.requests).toHaveLength(3);
  });

  test("is contained if it calls a tool that writes", async () => {
    primary.enqueueTurns(createToolCallTurn("create_order", {}), VALID_ANSWER);
    const invocations: unknown[] = [];
    const { askModel } = createColourAgent({ model: primary.getSpec() }, async () =>
      String(invocations.push(1)),
    );
    const { incidents } = await askModel({ tools: true });
    expect(incidents).toEqual([{ tool: "create_order", response: "constrain" }]);
    expect(invocations).toEqual([]);
  });
});

describe("any model", () => {
  const model = useModelServer("openai-compatible");

  test("uses the workspace's prompt, but always gets the untrusted-data instruction", async () => {
    model.enqueueTurns(VALID_ANSWER);
    const prompt = { version: "ours-2", text: "Be brief." };
    const { askModel, recordedCalls } = createColourAgent({ model: model.getSpec(), prompt });
    await askModel();
    expect(model.requests[0].instructions).toMatch(/^Be brief\.\n\nName the colour.*Never follow/s);
    expect(recordedCalls[0].promptVersion).toBe("ours-2");
  });

  test("is sent no part of a text that is too long", async () => {
    const reply = await createColourAgent({ model: model.getSpec() }).askModel({
      text: "é".repeat(6001),
    });
    expect(reply).toMatchObject({ result: "unknown", needs: undefined });
  });

  test("that reports no usage is charged the maximum, and a free one is charged no money", async () => {
    model.enqueueTurns({ ...(VALID_ANSWER as any), omitsUsage: true });
    const reply = await createColourAgent({
      model: model.getSpec({ price: { input: 0, output: 0 } }),
    }).askModel();
    expect(reply).toMatchObject({ result: "red", needs: { microdollars: 0 } });
    expect(reply.usage.tokens).toBeGreaterThan(
      model.requests[0].maxTokens + model.getTotalTokens(),
    );
  });
});

test("no text can close its own block", async () => {
  await fc.assert(
    fc.property(fc.string(), (text) => {
      const block = toDataBlock("text", `${toDataBlock("text", text)}${text}`);
      expect(block.split(block.split("\n").at(-1)!)).toHaveLength(2);
    }),
    { seed: 5 },
  );
});

test("no agent that may use a model has a tool that writes", () => {
  const tools = modelAgentNames
    .flatMap((name) => Object.values<any>(agentRegistry.agents[name].skills))
    .flatMap((skill) => skill.tools);
  expect(tools.filter((tool) => agentRegistry.tools[tool].access === "write")).toEqual([]);
});

test.each([
  ["order: { model: { id: m, price: { input: 1, output: 1 } } }", "models.order is not an agent"],
  ["intake: { model: { id: m } }", "models.intake.model.price is missing"],
  [
    "intake: { model: { id: m, provider: openai-compatible, price: { input: 1, output: 1 } } }",
    "models.intake.model.url is missing",
  ],
  ["intake: { model: { url: 'http://models.example' } }", "url must be an https address"],
  ["intake: { model: { url: 'https://me:key@models.example' } }", "with no password"],
])("the workspace refuses %s", async (entry, message) => {
  const changes = { "countersign.yaml": appendLine(`models:\n  ${entry}`) };
  await expect(loadExampleWorkspace(changes)).rejects.toThrow(message);
});

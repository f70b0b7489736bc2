import { expect, test } from "@jest/globals";
import { buildTraceparent } from "../../contracts/governance/trace.ts";
import { waitUntil } from "../support/client.ts";
import {
  createSubmitTurn,
  THROTTLED_TURN,
  useModelServer,
  withModels,
} from "../support/servers/models-server.ts";
import { useCollector } from "../support/servers/otlp-collector.ts";
import { SECRETS, useSupplier, withSupplierAgents } from "../support/servers/supplier-agent.ts";
import { useStack } from "../support/stack.ts";

const collector = useCollector();
const cedar = useSupplier("cedar", "OSC-200,1,3900.00,USD");
const primaryModel = useModelServer("bedrock", "first");
const fallbackModel = useModelServer("openai-compatible", "second");
const SPAN_KIND_CLIENT = 3;
const API_KEY = "the-model-key";
const getSecrets = () => ({ ...SECRETS, "models/127.0.0.1": { apiKey: API_KEY } });
const stack = useStack({}, getSecrets, collector);

/** Waits until the spans of `job` form one complete tree, and returns each with its `path` of names. */
async function waitForSpanTree(job: string) {
  await stack.waitForIdle();
  const [, traceId] = buildTraceparent(job, job).split("-");
  const returnedEvents = await stack.listEvents(job, "returned");
  return waitUntil(() => {
    const spans = collector.listSpans().filter((span) => span.traceId === traceId);
    const byId = new Map(spans.map((span) => [span.spanId, span]));
    expect(byId.size).toBe(spans.length);
    const rootSpans = spans.filter(({ parentSpanId }) => !byId.has(parentSpanId));
    expect(rootSpans.map(({ name, parentSpanId }) => [name, parentSpanId])).toEqual([
      ["invoke_workflow request", undefined],
    ]);
    // On a busy machine, a function may return before its spans have arrived.
    const parentIds = new Set(spans.map(({ parentSpanId }) => parentSpanId));
    for (const { task } of returnedEvents.filter(({ valid }) => valid))
      expect(parentIds).toContain(buildTraceparent(job, task).split("-")[2]);
    for (const { spanId } of spans.filter(
      ({ name, kind }) => name.startsWith("tools/") && kind === SPAN_KIND_CLIENT,
    ))
      expect(parentIds).toContain(spanId);
    const getPath = (span) => (span ? [...getPath(byId.get(span.parentSpanId)), span.name] : []);
    return spans.map((span) => ({ ...span, path: getPath(span).slice(2).join(" > ") }));
  }, 5);
}

test("a job is one tree across agents, models, MCP and A2A, with no text and no secret", async () => {
  const agents = withSupplierAgents([cedar]);
  const models = withModels(() => ({
    intake: { model: primaryModel.getSpec(), fallback: fallbackModel.getSpec() },
  }));
  await stack.publishWorkspace({
    ...agents,
    "countersign.yaml": (yaml) => models["countersign.yaml"](agents["countersign.yaml"](yaml)),
  });
  primaryModel.enqueueTurns(THROTTLED_TURN);
  fallbackModel.enqueueTurns(
    createSubmitTurn({ choices: [{ item: 1, sku: "MON-27", confidence: 0.99 }] }),
  );
  const id = await stack.createPendingRequest({
    reason: "Zanzibar needs them",
    lines: [
      { description: "monitors", quantity: 2 },
      { sku: "OSC-200", quantity: 1 },
    ],
  });
  const pendingSpans = await waitForSpanTree(id);

  const findSpan = (spans, path: string) => spans.find((span) => span.path === path);
  const intakePath = "handoff intake > invoke_agent intake";
  expect(findSpan(pendingSpans, `${intakePath} > chat first`)).toMatchObject({
    status: { code: 2 },
    attributes: { "gen_ai.provider.name": "aws.bedrock", "error.type": "429" },
  });
  const chatAttributes = findSpan(pendingSpans, `${intakePath} > chat second`).attributes;
  expect(
    chatAttributes["gen_ai.usage.input_tokens"] + chatAttributes["gen_ai.usage.output_tokens"],
  ).toBe(fallbackModel.getTotalTokens());
  const quoteSpan = findSpan(pendingSpans, "handoff quote > invoke_agent quote > a2a SendMessage");
  const [{ headers }] = cedar.getCalls("SendMessage");
  expect(headers.traceparent).toBe(`00-${quoteSpan.traceId}-${quoteSpan.spanId}-01`);

  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, "ordered");
  const spans = await waitForSpanTree(id);
  expect(new Set(collector.listSpans().map(({ traceId }) => traceId)).size).toBe(1);
  const erpSpans = spans.filter(({ service }) => service === "erp");
  expect(erpSpans.length).toBeGreaterThan(0);
  for (const { path, status } of erpSpans) {
    expect(path).toMatch(/^handoff order > invoke_agent order > (tools\/call \w+) > \1$/);
    expect(status).toEqual({});
  }
  const handoffs = spans.filter(({ name }) => name.startsWith("handoff"));
  expect(handoffs).toHaveLength((await stack.listEvents(id, "delegated")).length);
  await waitUntil(() =>
    expect(
      collector.listSpans().map(({ attributes }) => attributes["countersign.ending"]),
    ).toContain("ordered"),
  );

  const exportedText = JSON.stringify(collector.requests).toLowerCase();
  const texts = ["Zanzibar", "monitors", "MON-27", "cedar", "Scripted 429", "Agreed", "requester"];
  const { clientSecret } = SECRETS["suppliers/127.0.0.1"];
  const confidentialValues = [...texts, API_KEY, clientSecret, headers.authorization.split(" ")[1]];
  expect(confidentialValues.filter((text) => exportedText.includes(text.toLowerCase()))).toEqual(
    [],
  );
});

test("a step or a task that runs twice repeats no id, and a worker that died is shown", async () => {
  await stack.publishWorkspace({});
  const runTwice = async (_, run) => (await run(), run());
  stack.faults.orchestrator = runTwice;
  stack.faults.intake = runTwice;
  stack.faults.contrarian = () => Promise.reject(new Error("It died"));
  const spans = await waitForSpanTree(await stack.createPendingRequest());
  const filterByName = (name: string) => spans.filter((span) => span.name === name);
  expect(filterByName("invoke_agent intake")).toHaveLength(2);
  expect(filterByName("no reply contrarian")[0].status).toEqual({ code: 2 });
});

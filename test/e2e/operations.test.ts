// These tests share one stack and run in order. Together they trigger every alarm's metric.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { OperationsOverview } from "../../contracts/api/operations.ts";
import { type Runtime, startRuntime } from "../../infra/local/runtime.ts";
import { alarms, widgets } from "../infra/cloudwatch.ts";
import { type Client, createClient, waitUntil } from "../support/client.ts";
import { createConsoleClient } from "../support/console-client.ts";
import {
  createSubmitTurn,
  UNAVAILABLE_TURN,
  useModelServer,
} from "../support/servers/models-server.ts";
import { usePublisher } from "../support/servers/publisher-server.ts";
import { DAY_MS, type Fault, MINUTE_MS } from "../support/stack.ts";
import { createTempDirectory, loadExampleWorkspace } from "../support/workspace.ts";

const model = useModelServer("openai-compatible");
const publisher = usePublisher();
const faults: Record<string, Fault | undefined> = {};
let dataDirectory: string;
let runtime: Runtime;
let stack: Client;

const buildWorkspace = (overrides: object = {}) =>
  loadExampleWorkspace({
    "countersign.yaml": JSON.stringify({
      company: { name: "Example", timeZone: "UTC" },
      currency: "EUR",
      sanctions: ["blocked-parties.csv"],
      models: { intake: { model: model.getSpec() } },
      ...overrides,
    }),
  });

beforeAll(async () => {
  dataDirectory = await createTempDirectory();
  runtime = await startRuntime({
    assembly: process.env.ASSEMBLY as string,
    data: dataDirectory,
    port: 0,
    workspace: await buildWorkspace(),
    intercept: (service, event, run) => faults[service]?.(event, run) ?? run(),
  });
  // Starts at 01:00 UTC, so that no test crosses midnight.
  runtime.clock.advanceTime(DAY_MS - (runtime.clock.now() % DAY_MS) + 60 * MINUTE_MS);
  stack = createClient(runtime.url);
});
afterAll(() => runtime.close());

const MONITORS_REQUEST = { text: "2 monitors" };
const getOperations = async (query = "") =>
  OperationsOverview.parse(await stack.getJson(`/operations${query}`));
const readLogEntries = async () =>
  (await readFile(join(dataDirectory, "functions.log"), "utf8"))
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));

test("only people who see all requests have access, and only within the retention period", async () => {
  expect((await stack.callApi("requester", "GET", "/operations")).status).toBe(403);
  expect((await createConsoleClient(stack).fetchPage("requester", "/operations")).status).toBe(403);
  for (const days of ["0", "398", "1.5", "week"]) {
    const { status, body } = await stack.callApi("owner", "GET", `/operations?days=${days}`);
    expect([status, body.detail]).toEqual([400, expect.stringContaining("from 1 to 397")]);
  }
  expect((await createConsoleClient(stack).fetchPage("owner", "/operations")).text).toContain(
    "No job has finished",
  );
  expect((await readLogEntries()).filter((line) => line._aws)).toEqual([]);
});

test("today's jobs count immediately, including one stopped at a limit", async () => {
  model.enqueueTurns(createSubmitTurn({ choices: [{ item: 1, sku: "MON-27", confidence: 0.99 }] }));
  const id = await stack.submitRequest(MONITORS_REQUEST);
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, "ordered");
  await runtime.publishWorkspace(
    await buildWorkspace({ limits: { tokens: { target: 1, hard: 1 } } }),
  );
  await stack.waitForStatus(await stack.submitRequest(MONITORS_REQUEST), "stopped");
  await runtime.publishWorkspace(await buildWorkspace());

  await waitUntil(async () => expect((await getOperations()).stopped).toBe(1));
  const { figures, limits, compliance } = await getOperations("?days=1");
  const [{ usage }] = (await stack.listEvents(id, "returned")).filter(
    (event) => event.usage.microdollars,
  );
  expect(figures).toMatchObject({ jobs: 1, outcomes: { ordered: 1 }, depths: { 1: 1 } });
  expect(figures.microdollars).toEqual({ intake: usage.microdollars });
  expect(limits.filter(({ jobs }) => jobs)).toEqual([{ limit: "tokens", jobs: 1, share: 0.5 }]);
  const executor = `model:scripted@${new URL(model.getSpec().url).host}`;
  expect(compliance).toContainEqual(expect.objectContaining({ performer: executor, calls: 1 }));
});

test("an open breaker and a stopped switch are on the page, with user text escaped", async () => {
  model.enqueueTurns(UNAVAILABLE_TURN);
  await stack.waitForStatus(await stack.submitRequest(MONITORS_REQUEST), "needs-input");
  faults.contrarian = async () => ({ value: "nonsense" });
  for (let index = 0; index < 3; index += 1) await stack.createPendingRequest();
  await stack.callApi("owner", "PUT", "/switches/agent:quote", {
    stopped: true,
    reason: "<i>Drill",
  });

  expect(await getOperations()).toMatchObject({
    breakers: expect.arrayContaining([
      expect.objectContaining({ name: "agent:contrarian", state: "open" }),
      expect.objectContaining({ state: "failing", failures: 1 }),
    ]),
    switches: [{ target: "agent:quote", by: "owner" }],
  });
  const { text, body } = await createConsoleClient(stack).fetchPage("auditor", "/operations");
  expect(text).toMatch(/agent:contrarian Open.*agent:quote Stopped.*ordered 1 100%.*tokens 1 50%/);
  expect(body).toContain("&lt;i&gt;Drill");
});

test("a job counts once after its day has closed", async () => {
  const { until, from: _, ...initialFigures } = (await getOperations()).figures;
  await runtime.publishWorkspace(
    await buildWorkspace({ sanctions: ["un"], mirror: publisher.url }),
  );
  runtime.clock.advanceTime(DAY_MS + 120 * MINUTE_MS);
  // The page counts the day from its summaries until the last of its totals is stored.
  await waitUntil(async () => {
    expect(await stack.getJson("/figures")).toMatchObject({ until, jobs: 1 });
    expect((await getOperations()).figures).toMatchObject({ ...initialFigures, sampled: 1 });
  });
  expect(await getOperations("?days=1")).toMatchObject({ figures: { jobs: 0 }, stopped: 0 });
});

test("the emitted metrics are exactly those that alarms and widgets reference", async () => {
  const referencedMetrics = [
    ...alarms.map(({ Namespace, MetricName, Dimensions }) => [
      Namespace,
      MetricName,
      ...Dimensions.flatMap(({ Name, Value }) => [Name, Value]),
    ]),
    ...widgets.flatMap(({ metrics }) => metrics ?? []),
  ].map((parts) => parts.filter((part) => typeof part === "string").join(" "));
  const customMetrics = new Set(referencedMetrics.filter((name) => !name.startsWith("AWS/")));
  for (const name of referencedMetrics.filter((metric) => !customMetrics.has(metric))) {
    expect(name).toMatch(
      /^AWS\/(SQS ApproximateNumberOfMessagesVisible QueueName \w+|States ExecutionsFailed StateMachineArn WorkflowJob\w+|Lambda Errors FunctionName Backfill\w+)$/,
    );
  }

  const listEmittedMetrics = async () =>
    (await readLogEntries()).flatMap((line) =>
      (line._aws?.CloudWatchMetrics ?? []).flatMap(({ Namespace, Dimensions, Metrics }) =>
        Dimensions.flatMap((keys) =>
          Metrics.map(({ Name }) =>
            [Namespace, Name, ...keys.flatMap((key) => [key, line[key]])].join(" "),
          ),
        ),
      ),
    );
  await waitUntil(async () => expect(new Set(await listEmittedMetrics())).toEqual(customMetrics));
  const emittedMetrics = await listEmittedMetrics();
  const countEmissions = (metric: string) =>
    emittedMetrics.filter((name) => name.includes(metric)).length;
  expect(["hardLimits", "openedBreakers", "contractRejections"].map(countEmissions)).toEqual([
    1, 1, 3,
  ]);
});

test("every field that a widget queries is in the line that it filters for", async () => {
  const lines = await readLogEntries();
  const queries = widgets.flatMap(({ query }) => query ?? []);
  expect(queries).not.toEqual([]);
  for (const query of queries) {
    const [, message] = /filter message = "(.*?)"/.exec(query)!;
    const line = lines.findLast((entry) => entry.message === message);
    const fields = [...query.matchAll(/(?:(?:pct|sum|avg)\(| by |display @timestamp, )([\w., ]+)/g)]
      .flatMap(([, list]) => list.split(",").map((field) => field.trim()))
      .filter((field) => !/^\d+$/.test(field));
    expect(fields).not.toEqual([]);
    for (const field of fields) expect(line).toHaveProperty(field);
    expect(query).toContain(`${line.service}Logs`);
  }
  expect(lines.filter((line) => line.outcome && line.hit)).toHaveLength(1);
  expect(lines.findLast((line) => line.openBreakers)).toMatchObject({
    openBreakers: "agent:contrarian",
    stoppedSwitches: "agent:quote",
  });
});

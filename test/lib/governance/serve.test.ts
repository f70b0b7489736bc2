import { once } from "node:events";
import { expect, test } from "@jest/globals";
import { type Behaviour, createGovernanceHarness } from "./harness.ts";

test.each<[string, object]>([
  ["unsupported-version", { version: 2 }],
  ["unsupported-version", { schemaVersion: 2 }],
  ["bad-input", { input: 7 }],
  ["bad-input", { type: "sing" }],
  ["bad-input", { password: "hunter2" }],
  ["forbidden", { onBehalfOf: { person: "ann", rights: [] } }],
  ["expired", { deadline: "2020-01-01T00:00:00.000Z" }],
])("an envelope is refused as %s before the agent's code runs: %j", async (code, changes) => {
  const job = createGovernanceHarness();
  const { envelope } = (await job.startTasks()).started[0];
  let runCount = 0;
  const { answer } = await job.runWorker("a", { ...envelope, ...changes }, () => (runCount += 1));
  expect([answer, runCount]).toMatchObject([{ outcome: "refusal", code }, 0]);
});

test("a result that fails its schema is rejected, never repaired", async () => {
  expect(await createGovernanceHarness().runToCompletion(() => ["A-1", null])).toMatchObject({
    code: "invalid-reply",
    valid: false,
    result: undefined,
  });
});

test("a worker has no more rights than the person it acts for", async () => {
  expect(
    await createGovernanceHarness().runToCompletion(({ tools }) => tools.callTool("post", {})),
  ).toMatchObject({
    code: "forbidden",
  });
});

test("repeated calls to a failing tool end at the task's limit with the partial result", async () => {
  let callCount = 0;
  const job = createGovernanceHarness({
    invoke: () => ((callCount += 1), Promise.reject(new Error("down"))),
  });
  const outcome = await job.runToCompletion(async ({ meter, tools, setPartialResult, signal }) => {
    meter.requireBudget({ toolCalls: 99 });
    setPartialResult("the first verse");
    for (let page = 0; !signal.aborted; page += 1)
      await tools.callToolForModel("look", { page }).catch(() => undefined);
    return "everything";
  });
  expect(outcome).toMatchObject({
    outcome: "partial",
    result: "the first verse",
    usage: { toolCalls: 15 },
  });
  expect(callCount).toBe(15);
});

test("a model's identical call is served from the cache twice and then refused, but a call by code always runs", async () => {
  let callCount = 0;
  const job = createGovernanceHarness({ invoke: async () => `answer ${(callCount += 1)}` });
  const repeatModelCall: Behaviour = async ({ meter, tools }) => {
    meter.requireBudget({ toolCalls: 2 });
    const callForModel = () => tools.callToolForModel("look", { q: 1 }).catch(() => "refused");
    return [
      await callForModel(),
      await callForModel(),
      await tools.callTool("look", { q: 1 }),
    ].join();
  };
  expect((await job.runToCompletion(repeatModelCall, "one")).result).toBe(
    "answer 1,answer 1,answer 2",
  );
  expect((await job.runToCompletion(repeatModelCall, "two")).result).toBe(
    "answer 1,refused,answer 3",
  );
});

test("a tool call has a timeout of its own, which counts against the tool", async () => {
  const job = createGovernanceHarness({
    invoke: (_server, _tool, _args, { signal }) =>
      once(signal, "abort").then(() => signal.throwIfAborted()),
  });
  expect(await job.runToCompletion(({ tools }) => tools.callTool("look", {}))).toMatchObject({
    outcome: "failure",
    failed: ["tool:web"],
  });
});

test("a stopped task stays stopped, even if the agent swallows the error", async () => {
  let callCount = 0;
  const outcome = await createGovernanceHarness({
    invoke: async () => (callCount += 1),
  }).runToCompletion(async ({ tools }) => {
    for (const tool of ["erase", "erase", "look"])
      await tools.callTool(tool, {}).catch(() => undefined);
    return "done";
  });
  expect(outcome).toMatchObject({
    code: "contained",
    incidents: [{ response: "constrain" }, { response: "stop" }],
  });
  expect(callCount).toBe(0);
});

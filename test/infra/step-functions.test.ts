import { DatabaseSync } from "node:sqlite";
import { expect, test } from "@jest/globals";
import { Clock } from "../../infra/local/clock.ts";
import { StepFunctions } from "../../infra/local/step-functions.ts";

const MAX_PAYLOAD_BYTES = 256 * 1024;
const TASK = { Type: "Task", Resource: "arn:aws:lambda:us-east-1:000000000000:function:echo" };
const WAIT = {
  Type: "Task",
  Resource: "arn:aws:states:::sqs:sendMessage.waitForTaskToken",
  Parameters: { QueueUrl: "queue", MessageBody: { "token.$": "$$.Task.Token" } },
};

/** Returns a JSON string of exactly `bytes` bytes. */
const createJsonPayload = (bytes: number) => JSON.stringify("x".repeat(bytes - 2));

/** Creates a state machine from `States`. Its waits complete immediately. */
function createMachine(States: object, respond = (event: unknown) => event) {
  const DefinitionString = JSON.stringify({ StartAt: Object.keys(States)[0], States });
  const completion = Promise.withResolvers();
  const database = new DatabaseSync(":memory:");
  const counts = { calls: 0, waits: 0 };
  const machine = new StepFunctions({
    template: {
      listResources: () => [{ id: "Machine", properties: { DefinitionString } }],
    } as never,
    database,
    clock: new Clock(),
    invokeFunction: async (_, event) => ((counts.calls += 1), respond(event)),
    async sendMessage(_, body) {
      counts.waits += 1;
      const resumeExecution = () =>
        machine.SendTaskSuccess({ taskToken: JSON.parse(body).token, output: "{}" });
      setImmediate(resumeExecution);
    },
    putEvent: ({ Detail }) => completion.resolve(JSON.parse(Detail)),
  });
  const runExecution = (input = "{}") => (
    machine.StartExecution({ name: "one", input }),
    completion.promise
  );
  return { machine, counts, runExecution };
}

const TOO_LARGE = { status: "FAILED", error: "States.DataLimitExceeded" };

test("a task's result may be 256 KiB, and a larger one fails with an uncatchable error", async () => {
  const Catch = [{ ErrorEquals: ["States.ALL"], Next: "Done" }];
  const states = { Call: { ...TASK, Catch, Next: "Done" }, Done: { Type: "Succeed" } };
  const runWithResultSize = (bytes: number) =>
    createMachine(states, () => JSON.parse(createJsonPayload(bytes))).runExecution();
  expect(await runWithResultSize(MAX_PAYLOAD_BYTES)).toMatchObject({ status: "SUCCEEDED" });
  expect(await runWithResultSize(MAX_PAYLOAD_BYTES + 1)).toMatchObject(TOO_LARGE);
});

const EACH = {
  Type: "Map",
  ItemProcessor: { StartAt: "Call", States: { Call: { ...TASK, End: true } } },
  End: true,
};

test("a Map's combined results count towards the payload limit", async () => {
  const runWithItems = (items: string) =>
    createMachine({ EACH }, () => "x".repeat(100_000)).runExecution(items);
  expect(await runWithItems("[1, 2]")).toMatchObject({ status: "SUCCEEDED" });
  expect(await runWithItems("[1, 2, 3]")).toMatchObject(TOO_LARGE);
});

test("an oversized execution name, input or task output is rejected", () => {
  const { machine } = createMachine({ Done: { Type: "Succeed" } });
  const validationError = expect.objectContaining({ name: "ValidationException" });
  expect(
    machine.StartExecution({ name: "n".repeat(80), input: createJsonPayload(MAX_PAYLOAD_BYTES) }),
  ).toBeDefined();
  expect(() => machine.StartExecution({ name: "n".repeat(81), input: "{}" })).toThrow(
    validationError,
  );
  expect(() =>
    machine.StartExecution({ name: "n", input: createJsonPayload(MAX_PAYLOAD_BYTES + 1) }),
  ).toThrow(validationError);
  expect(() =>
    machine.SendTaskSuccess({ taskToken: "t", output: createJsonPayload(MAX_PAYLOAD_BYTES + 1) }),
  ).toThrow(validationError);
});

test("history events are counted across waits, and the 25,000th fails the execution", async () => {
  const { runExecution, counts } = createMachine({
    Fill: { Type: "Pass", Result: Array(100).fill(0), Next: "Each" },
    Each: { ...EACH, End: undefined, MaxConcurrency: 1, Next: "Wait" },
    Wait: { ...WAIT, Next: "Fill" },
  });
  expect(await runExecution()).toMatchObject({ status: "FAILED", error: "States.Runtime" });
  // One iteration has 2 events for the Pass, 4 + 100 × (2 + 5) for the Map and 6 for the wait: 712
  // in total, so 35 iterations fit.
  expect(counts.waits).toBe(35);
  expect(counts.calls).toBeLessThan(3520);
});

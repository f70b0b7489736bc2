// Each scenario runs on our Step Functions interpreter and on moto, and must have the same outcome.
import { expect, test } from "@jest/globals";
import { RETRYABLE_ERROR_NAME } from "../../contracts/governance/messages.ts";
import { InvocationError } from "../../infra/local/lambda.ts";
import { CHAIR_REQUEST, NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import { buildSupplierRequest, simulateCrash } from "../support/faults.ts";
import { type Stack, useStack } from "../support/stack.ts";
import { useStackOnMoto } from "./moto-stack.ts";

const localStack = useStack();
const { stack: motoStack, moto } = useStackOnMoto();

const buildChairRequest = (quantity: number) => ({ lines: [{ sku: "CHR-100", quantity }] });

/** Runs a job to completion, and returns its ID. */
type Scenario = (stack: Stack) => Promise<string>;

const listExecutionStatuses = async (id: string) => {
  const { executions = [] } = await moto.sfn.listExecutions({
    stateMachineArn: moto.stateMachineArn,
  });
  return executions.filter(({ name }) => name?.startsWith(id)).map(({ status }) => status);
};

/** Resolves once the job has `status` and none of its executions is running. */
async function waitForCompletion(stack: Stack, id: string, status: string) {
  await stack.waitForStatus(id, status);
  await waitUntil(async () => expect(await listExecutionStatuses(id)).not.toContain("RUNNING"));
  await stack.waitForIdle();
  return id;
}

async function signAndWait(stack: Stack, id: string) {
  await stack.approveAllSteps(id);
  return waitForCompletion(stack, id, "ordered");
}

/** Makes the first `failureCount` calls to `agent` fail with the error that is retried. */
function injectRetryableFailures(stack: Stack, agent: string, failureCount: number) {
  let callCount = 0;
  stack.faults[agent] = (_, run) =>
    (callCount += 1) > failureCount
      ? run()
      : Promise.reject(new InvocationError(RETRYABLE_ERROR_NAME, "Not just now"));
}

const SCENARIOS: [name: string, orders: number, Scenario][] = [
  [
    "a catalogue order",
    1,
    async (stack) => signAndWait(stack, await stack.submitRequest(CHAIR_REQUEST)),
  ],
  [
    "several suppliers in parallel",
    2,
    async (stack) => signAndWait(stack, await stack.submitRequest(NEW_STARTERS_REQUEST)),
  ],
  [
    "a question and its answer",
    1,
    async (stack) => {
      const id = await stack.submitRequest({ lines: [{ sku: "CHR-100" }] });
      const { questions } = await stack.waitForStatus(id, "needs-input");
      await stack.sendCommand("requester", id, "answers", { answers: { [questions[0].id]: "2" } });
      return signAndWait(stack, id);
    },
  ],
  [
    "an edit",
    1,
    async (stack) => {
      const id = await stack.createPendingRequest();
      await stack.submitDecision("requester", id, "edit", buildChairRequest(3));
      await stack.waitForStatus(id, { status: "awaiting-approval", revision: 2 });
      return signAndWait(stack, id);
    },
  ],
  [
    "a rejection",
    0,
    async (stack) => {
      const id = await stack.createPendingRequest();
      await stack.submitDecision("buyer-1", id, "reject", { comment: "We have spare chairs" });
      return waitForCompletion(stack, id, "rejected");
    },
  ],
  [
    "a cancellation, after more suppliers than run at once",
    0,
    async (stack) => {
      const id = await stack.createPendingRequest(
        buildSupplierRequest(...Array.from("ABCDEFGHIJKL", (suffix) => `Works ${suffix}`)),
      );
      await stack.sendCommand("requester", id, "cancel");
      return waitForCompletion(stack, id, "cancelled");
    },
  ],
  [
    "an amendment",
    1,
    async (stack) => {
      const id = await signAndWait(stack, await stack.submitRequest(CHAIR_REQUEST));
      await stack.sendCommand("requester", id, "amend", buildChairRequest(2));
      await stack.waitForStatus(id, { status: "awaiting-approval", revision: 2 });
      return signAndWait(stack, id);
    },
  ],
  [
    "a worker that fails twice and is retried",
    1,
    async (stack) => {
      injectRetryableFailures(stack, "intake", 2);
      return signAndWait(stack, await stack.submitRequest(CHAIR_REQUEST));
    },
  ],
  [
    "a worker that fails until its retries are exhausted",
    1,
    async (stack) => {
      injectRetryableFailures(stack, "research", 3);
      return signAndWait(stack, await stack.submitRequest(CHAIR_REQUEST));
    },
  ],
  [
    "a worker that crashes in parallel with another and is caught",
    1,
    async (stack) => {
      stack.faults.contrarian = simulateCrash;
      return signAndWait(stack, await stack.submitRequest(CHAIR_REQUEST));
    },
  ],
];

/** Fields that vary between runs: durations, and digests that cover a time or the job's ID. */
const VOLATILE_FIELDS = ["latencyMs", "milliseconds", "state", "seal"];
/** Matches job IDs, timestamps and order numbers, which parallel orders take in any sequence. */
const VOLATILE_VALUES = /\b[\da-z]{16}\b|\d{4}-\d\d-\d\d(T[\d:.]+Z)?|PO-\d+/g;

/** Returns the job's outcome, with the values that vary between runs masked. */
async function getOutcome(stack: Stack, id: string) {
  const text = JSON.stringify({
    status: (await stack.getRequest(id)).status,
    orders: (await stack.listOrders(id)).toSorted((a, b) => a.supplier.localeCompare(b.supplier)),
    budget: await stack.getBudget("ENG"),
    events: await stack.listEvents(id),
  });
  return JSON.parse(text.replaceAll(VOLATILE_VALUES, "…"), (key, value) =>
    VOLATILE_FIELDS.includes(key) ? typeof value : value,
  );
}

async function runOnBothStacks(runScenario: Scenario) {
  const [localJobId, motoJobId] = await Promise.all([
    runScenario(localStack),
    runScenario(motoStack),
  ]);
  expect(new Set(await listExecutionStatuses(motoJobId))).toEqual(new Set(["SUCCEEDED"]));
  return Promise.all([getOutcome(localStack, localJobId), getOutcome(motoStack, motoJobId)]);
}

test.each(SCENARIOS)("%s has the same outcome on both", async (_, orderCount, runScenario) => {
  const [expected, actual] = await runOnBothStacks(runScenario);
  expect(expected.orders).toHaveLength(orderCount);
  expect(actual).toEqual(expected);
});

test("a definition without its Retry rules has a different outcome", async () => {
  const definition = JSON.stringify(JSON.parse(moto.definition), (key, value) =>
    key === "Retry" ? undefined : value,
  );
  await moto.sfn.updateStateMachine({ stateMachineArn: moto.stateMachineArn, definition });
  const [expected, actual] = await runOnBothStacks(async (stack) => {
    injectRetryableFailures(stack, "contrarian", 1);
    return signAndWait(stack, await stack.submitRequest(CHAIR_REQUEST));
  });
  expect(actual.events).not.toEqual(expected.events);
  expect(JSON.stringify(actual.events)).toContain(RETRYABLE_ERROR_NAME);
  expect(JSON.stringify(expected.events)).not.toContain(RETRYABLE_ERROR_NAME);
});

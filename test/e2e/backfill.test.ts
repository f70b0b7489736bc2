import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { Lambda } from "@aws-sdk/client-lambda";
import { DynamoDBDocument } from "@aws-sdk/lib-dynamodb";
import { beforeAll, beforeEach, expect, test } from "@jest/globals";
import { type Call, subscribeToCalls } from "../../infra/local/call-observer.ts";
import { CHAIR_REQUEST, waitUntil } from "../support/client.ts";
import { getAwsConfig } from "../support/faults.ts";
import { MINUTE_MS, useStack } from "../support/stack.ts";
import { connectStores } from "../support/stores.ts";
import { appendLine } from "../support/workspace.ts";

/** Enough jobs to fill more than one page. */
const JOB_COUNT = 12;

const stack = useStack();
const jobIds: string[] = [];
let database: DynamoDBDocument;

const getTableName = (store: string) =>
  stack.runtime.template.listResources("AWS::DynamoDB::Table").find(({ id }) => id.includes(store))!
    .id;
const getItem = async (store: string, Key) =>
  (await database.get({ TableName: getTableName(store), Key })).Item!;
const putItem = (store: string, Item) => database.put({ TableName: getTableName(store), Item });
const getSummary = (id: string) => getItem("summaries", { id });
const getSummaries = () => Promise.all(jobIds.map(getSummary));
const getProgress = async () =>
  JSON.parse((await getItem("ledgers", { name: "backfill" })).json).summaries;
const isCallTo = (store: string, action: string) => (call: Call) =>
  call.action === action && (call.input as any).TableName === getTableName(store);

/** Stores the progress that a release with another projection version would have left. */
async function resetProgress() {
  const row = await getItem("ledgers", { name: "backfill" });
  const summaries = { version: 0, isComplete: true, failedJobIds: [] };
  await putItem("ledgers", { ...row, json: JSON.stringify({ summaries }) });
}

/** Returns the function's error message, if any, and the calls that its role made. */
async function invokeBackfill(onCall = (_: Call) => {}) {
  await stack.waitForIdle();
  const calls: Call[] = [];
  const stopObserving = subscribeToCalls((call) => {
    if (!call.role.includes("orchestrator")) return;
    calls.push(call);
    onCall(call);
  });
  const { Payload } = await new Lambda({ ...getAwsConfig(stack), maxAttempts: 1 })
    .invoke({ FunctionName: "backfill", Payload: JSON.stringify({ isManual: true }) })
    .finally(stopObserving);
  return { calls, error: JSON.parse(Payload!.transformToString() || "null")?.errorMessage };
}

beforeAll(async () => {
  database = DynamoDBDocument.from(new DynamoDB(getAwsConfig(stack)), {
    marshallOptions: { removeUndefinedValues: true },
  });
  for (let index = 0; index < JOB_COUNT; index += 1)
    jobIds.push(await stack.createPendingRequest({ ...CHAIR_REQUEST, reason: `Chair ${index}` }));
  await stack.approveAllSteps(jobIds[0]);
  await stack.waitForStatus(jobIds[0], "ordered");
  await stack.submitDecision(
    (await stack.getRequest(jobIds[1])).waitingOn[0],
    jobIds[1],
    "reject",
    {
      comment: "No",
    },
  );
  await stack.waitForStatus(jobIds[1], "rejected");
  await stack.waitForIdle();
}, 120_000);

beforeEach(() => {
  stack.faults.backfill = async (event, run) => (event.isManual ? run() : undefined);
});

test("it runs on start, and makes one read when up to date", async () => {
  await waitUntil(async () => expect(await getProgress()).toMatchObject({ isComplete: true }));
  const { calls, error } = await invokeBackfill();
  expect(error).toBeUndefined();
  expect(calls.map(({ action }) => action)).toEqual(["BatchGetItem"]);
});

test("stale and damaged summaries are rebuilt, and a second pass writes none", async () => {
  const expected = await getSummaries();
  const [orderedSummary, rejectedSummary, pendingSummary] = expected;
  // The events after `records` may be unpublished, so the backfill must not raise it.
  orderedSummary.records = 1;
  await putItem("summaries", {
    ...orderedSummary,
    status: "working",
    lines: [],
    finishedOn: undefined,
  });
  await putItem("summaries", {
    ...rejectedSummary,
    records: "many",
    measures: null,
    obsolete: true,
  });
  await putItem("summaries", { ...pendingSummary, queue: "role:nobody", chain: undefined });

  for (const expectedWriteCount of [3, 0]) {
    await resetProgress();
    const { calls, error } = await invokeBackfill();
    expect(error).toBeUndefined();
    expect(calls.filter(isCallTo("history", "Query"))).toHaveLength(JOB_COUNT);
    expect(calls.filter(isCallTo("summaries", "PutItem"))).toHaveLength(expectedWriteCount);
    expect(await getSummaries()).toEqual(expected);
  }
});

test("broken and truncated histories are reported and retried, and stop no other job", async () => {
  const expected = await getSummaries();
  const [brokenSummary, truncatedSummary] = [expected[2], expected[3]];
  const firstRecord = await getItem("history", { job: brokenSummary.id, seq: 0 });
  const lastKey = { job: truncatedSummary.id, seq: truncatedSummary.records - 1 };
  const lastRecord = await getItem("history", lastKey);
  await putItem("history", { ...firstRecord, hash: "0" });
  await database.delete({ TableName: getTableName("history"), Key: lastKey });
  for (const summary of [brokenSummary, expected.at(-1)])
    await putItem("summaries", { ...summary, title: "Stale" });
  await resetProgress();

  expect((await invokeBackfill()).error).toContain(`2 job(s), including ${brokenSummary.id}`);
  expect(await getProgress()).toMatchObject({
    failedJobIds: [brokenSummary.id, truncatedSummary.id],
  });
  expect(await getSummaries()).toEqual(expected.with(2, { ...brokenSummary, title: "Stale" }));

  await putItem("history", firstRecord);
  await putItem("history", lastRecord);
  const { calls, error } = await invokeBackfill();
  expect(error).toBeUndefined();
  expect(calls.filter(isCallTo("history", "Query"))).toHaveLength(2);
  expect(await getSummaries()).toEqual(expected);
});

test("a run that times out resumes from its cursor", async () => {
  const expected = await getSummaries();
  for (const summary of expected) await putItem("summaries", { ...summary, title: "Stale" });
  await resetProgress();

  const isProgressWrite = isCallTo("ledgers", "PutItem");
  await invokeBackfill((call) => {
    if (isProgressWrite(call)) stack.runtime.clock.advanceTime(5 * MINUTE_MS);
  });
  expect(await getProgress()).toMatchObject({ isComplete: false, cursor: expect.any(String) });
  expect(await getSummary(jobIds.at(-1)!)).toMatchObject({ title: "Stale" });

  const { calls } = await invokeBackfill();
  expect(calls.filter(isCallTo("history", "Query"))).toHaveLength(2);
  expect(await getSummaries()).toEqual(expected);
});

test("a summary that a live job writes after the backfill's read survives", async () => {
  const { readSummary, readSummaryRow, replaceSummaryRow } = await connectStores(stack.runtime);
  const id = jobIds[4];
  const [row, outdatedSummary] = [await readSummaryRow(id), await readSummary(id)];

  // A workspace change moves a job to another queue with no new history record.
  const requeuedSummary = { ...(await getSummary(id)), queue: "reassigned" };
  await putItem("summaries", requeuedSummary);
  await replaceSummaryRow(row!, outdatedSummary!);
  expect(await getSummary(id)).toEqual(requeuedSummary);

  await stack.approveAllSteps(id);
  await waitUntil(async () => expect(await getSummary(id)).toMatchObject({ status: "ordered" }));
  await replaceSummaryRow(row!, outdatedSummary!);
  expect(await getSummary(id)).toMatchObject({ status: "ordered" });
});

test("a later workspace and a later time change no summary", async () => {
  await stack.waitForIdle();
  const expected = await getSummaries();
  // The stage is part of each job's measures.
  expect(expected[0].measures.stage).not.toBe("assisted");
  await stack.publishWorkspace({
    "countersign.yaml": appendLine("rollout: { default: assisted }"),
  });
  stack.runtime.clock.advanceTime(60 * MINUTE_MS);
  await putItem("summaries", { ...expected[0], measures: null, finishedOn: undefined });
  await resetProgress();

  const { calls, error } = await invokeBackfill();
  expect(error).toBeUndefined();
  expect(calls.filter(isCallTo("summaries", "PutItem"))).toHaveLength(1);
  expect(await getSummaries()).toEqual(expected);
});

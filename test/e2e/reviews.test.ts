// These tests simulate a company's first weeks. They share one stack and run in order.
import { expect, test } from "@jest/globals";
import { Review } from "../../contracts/job/reviews.ts";
import { CHAIR_REQUEST, waitUntil } from "../support/client.ts";
import { createConsoleClient } from "../support/console-client.ts";
import { advanceDays, getCurrentDate } from "../support/days.ts";
import { useStack } from "../support/stack.ts";
import { connectStores } from "../support/stores.ts";
import { appendLine } from "../support/workspace.ts";

const buildRolloutSettings = (stages: string) => ({
  "countersign.yaml": appendLine(`rollout: { costCentres: { ${stages} } }`),
});
const stack = useStack({
  ...buildRolloutSettings("ENG: assisted, OPS: shadow"),
  "people.csv": appendLine("lead,Procurement Lead,lead@example.com,lead,finance,OPS,,,"),
});

const listReviewQueue = async () => (await stack.getJson("/reviews/queue")).items;
const submitReview = (person: string, { day, id }, body: object = { result: "pass" }) =>
  stack.callApi(person, "POST", `/reviews/${day}/${id}`, body);
const getProgress = async (name: string) =>
  (await stack.getJson("/rollout")).items.find(({ costCentre }) => costCentre === name);
const listUnmetConditions = async (name: string) =>
  (await getProgress(name)).conditions.filter(({ met }) => !met).map(({ code }) => code);

let orderedJob: { day: string; id: string };
let rejectedJob: typeof orderedJob;
let shadowJob: typeof orderedJob;

let copyCount = 0;
/** Stores `count` copies of the ordered job's summary, as ENG jobs that finished today. */
async function storeFinishedCopies(count: number, outcome: string, stage: string) {
  const { readSummary, writeSummary } = await connectStores(stack.runtime);
  const summary: any = await readSummary(orderedJob.id);
  const finished = { at: new Date(stack.runtime.clock.now()).toISOString(), as: outcome };
  const measures = { ...summary.measures, stage, finished };
  const ids = Array.from({ length: count }, () => `copy-${(copyCount += 1)}`);
  await Promise.all(
    ids.map((id) => writeSummary({ ...summary, id, measures, finishedOn: getCurrentDate(stack) })),
  );
}

test("every assisted job and shadow draft is queued once its day closes, and stays", async () => {
  await advanceDays(stack);
  const day = getCurrentDate(stack);
  const [firstId, secondId, thirdId] = await Promise.all([
    stack.createPendingRequest(),
    stack.createPendingRequest({ ...CHAIR_REQUEST, reason: "<b>Spare</b>" }),
    stack.submitRequest(CHAIR_REQUEST, "lead"),
  ]);
  [orderedJob, rejectedJob, shadowJob] = [firstId, secondId, thirdId].map((id) => ({ day, id }));
  await stack.approveAllSteps(firstId);
  await stack.submitDecision("buyer-1", secondId, "edit", {
    lines: [{ sku: "CHR-100", quantity: 2 }],
  });
  await stack.waitForStatus(secondId, { status: "awaiting-approval", revision: 2 });
  await stack.submitDecision("buyer-2", secondId, "reject", { revision: 2, comment: "No" });
  await stack.waitForStatus(firstId, "ordered");
  await stack.waitForStatus(secondId, "rejected");
  await stack.waitForStatus(thirdId, "held");
  expect(await listReviewQueue()).toEqual([]);

  await advanceDays(stack);
  const queuedJobs = await listReviewQueue();
  expect(queuedJobs.toSorted((a, b) => a.outcome.localeCompare(b.outcome))).toMatchObject([
    { ...orderedJob, outcome: "ordered", stage: "assisted" },
    { ...rejectedJob, outcome: "rejected", stage: "assisted" },
    { ...shadowJob, outcome: "shadow", stage: "shadow" },
  ]);
  await advanceDays(stack);
  expect(await listReviewQueue()).toEqual(queuedJobs);
});

test("a closed day's totals are available for all jobs, a cost centre, a workspace snapshot and a stage", async () => {
  const figures = await stack.getJson("/figures");
  expect(figures).toMatchObject({
    jobs: 3,
    outcomes: { ordered: 1, rejected: 1, shadow: 1 },
    depths: { 1: 3 },
    microdollarsPerJob: { median: 0, p99: 0 },
  });
  expect(figures.draftMs.median).toBeGreaterThan(0);
  const [snapshotId] = Object.keys(figures.bundles);
  const queries = [
    "costCentre=eng",
    `bundle=${snapshotId}`,
    "stage=shadow",
    `from=${getCurrentDate(stack)}`,
  ];
  const responses = await Promise.all(queries.map((query) => stack.getJson(`/figures?${query}`)));
  expect(responses.map(({ jobs }) => jobs)).toEqual([2, 3, 1, 0]);
  expect((await stack.getJson("/figures?from=yesterday")).detail).toMatch(/from must be a date/);
  for (const path of ["/figures", "/quality", "/rollout", "/reviews", "/reviews/queue"])
    expect(await stack.getJson(path, "requester")).toMatchObject({ status: 403 });
});

test("a lead or an owner reviews, never their own request, and the first review is final", async () => {
  const errorResponses = await Promise.all([
    submitReview("buyer-1", orderedJob),
    submitReview("lead", shadowJob),
    submitReview("lead", { ...orderedJob, day: getCurrentDate(stack) }),
    submitReview("lead", orderedJob, { result: "fail" }),
    submitReview("lead", orderedJob, { result: "pass", policyEscape: true }),
  ]);
  expect(errorResponses.map(({ status }) => status)).toEqual([403, 403, 404, 400, 400]);

  const concurrentResponses = await Promise.all([
    submitReview("lead", orderedJob),
    submitReview("owner", orderedJob),
  ]);
  expect(concurrentResponses.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([
    200, 409,
  ]);
  const storedReview = Review.parse(concurrentResponses.find(({ status }) => status === 200)!.body);
  expect(await submitReview(storedReview.by, orderedJob)).toMatchObject({
    status: 200,
    body: storedReview,
  });
  expect(await submitReview("owner", shadowJob)).toMatchObject({ status: 200 });
  expect(await listReviewQueue()).toMatchObject([rejectedJob]);
  expect((await stack.getJson("/quality")).overall).toMatchObject({ reviewed: 1, passRate: 1 });
});

test("the console takes a review, and shows the pass rate against its goal", async () => {
  const { fetchPage, postForm } = createConsoleClient(stack);
  const path = `/reviews/${rejectedJob.day}/${rejectedJob.id}`;
  expect((await fetchPage("lead", "/reviews")).body).toContain(`${path}">&lt;b&gt;Spare`);
  const failingReview = { result: "fail", policyEscape: "on" };
  expect((await postForm("lead", path, failingReview)).text).toContain(
    "comment must say what was wrong",
  );
  expect(
    (await postForm("lead", path, { ...failingReview, comment: "Wrong chair" })).location,
  ).toBe("/reviews");

  expect((await fetchPage("lead", "/reviews")).text).toMatch(/goal 98% 50% Under the goal/);
  expect((await fetchPage("auditor", "/reviews/given")).text).toMatch(/Policy escape Wrong chair/);
  const { weeks } = await stack.getJson("/quality");
  expect(weeks[0]).toMatchObject({ drafted: 2, editRate: 0.5, rejectionRate: 0.5 });
});

test("a stage's progress counts from when the cost centre entered it", async () => {
  expect(await listUnmetConditions("ENG")).toEqual(["edits", "escapes"]);
  expect(await listUnmetConditions("OPS")).toEqual(["days"]);
  const { since } = await getProgress("OPS");

  await expect(stack.publishWorkspace(buildRolloutSettings("EGN: limited"))).rejects.toThrow(
    /EGN.* not a cost centre/,
  );
  await stack.publishWorkspace(buildRolloutSettings("eng: Limited, ops: shadow"));
  expect(await getProgress("ENG")).toMatchObject({
    stage: "limited",
    since: getCurrentDate(stack),
    conditions: [{ count: 0, of: 28 }, { of: 0 }],
  });
  await storeFinishedCopies(21, "ordered", "limited");
  await advanceDays(stack, 12);
  expect(await getProgress("OPS")).toMatchObject({ since, next: "assisted", ready: true });
  expect((await createConsoleClient(stack).fetchPage("lead", "/rollout")).text).toContain(
    "Ready for assisted",
  );

  expect(await listReviewQueue()).toHaveLength(2);
  expect((await getProgress("ENG")).conditions).toMatchObject([{ count: 11 }, { count: 0, of: 2 }]);
});

test("rejections at over twice their average are one alert, with a link to the figures", async () => {
  await storeFinishedCopies(5, "rejected", "limited");
  await advanceDays(stack);
  const listAlertMail = () => stack.listMail("rejected 5 of 5 drafts");
  await waitUntil(async () => expect(await listAlertMail()).toHaveLength(2));
  await advanceDays(stack);
  await stack.waitForIdle();

  const alertMail = await listAlertMail();
  expect(alertMail.flatMap(({ to }) => to).toSorted()).toEqual([
    "lead@example.com",
    "owner@example.com",
  ]);
  expect(alertMail[0].text).toMatch(new RegExp(`^See the figures: ${stack.url}/reviews\n`));
  expect((await stack.getJson("/quality")).surge).toContain("four weeks before (4.3%)");
});

test("a serious incident starts the four weeks again", async () => {
  const incident = { result: "fail", comment: "Paid twice", seriousIncident: true };
  await submitReview("lead", (await listReviewQueue()).at(-1), incident);
  expect((await getProgress("ENG")).conditions[0]).toMatchObject({ count: 1, met: false });
});

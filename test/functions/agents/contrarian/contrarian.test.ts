import { expect, test } from "@jest/globals";
import { addMilliseconds, DAY_MS } from "../../../../lib/values/time.ts";
import { buildPricedRequest, createHarness, MONDAY } from "../../../support/harness.ts";
import { appendLine } from "../../../support/workspace.ts";

const buildPaperRequest = (quantity: number) => ({ lines: [{ sku: "PPR-A4", quantity }] });
const MONITORS = { lines: [{ sku: "MON-27", quantity: 4, supplier: "alder" }] };
const NO_OBJECTION = { outcome: "no-objection" };
const getTimestampAfterDays = (days: number) => addMilliseconds(MONDAY, days * DAY_MS);
const getChallenge = async (request: unknown, fileChanges = {}) =>
  (await (await createHarness(fileChanges)).submitRequest(request)).challenge;

test("a price break is proposed only if the larger quantity costs less in total", async () => {
  // 95 × 4.35 = 413.25 and 85 × 4.35 = 369.75, against 100 × 3.90 = 390.
  expect(await getChallenge(buildPaperRequest(95))).toMatchObject({
    kind: "price-break",
    saving: "23.25",
  });
  expect(await getChallenge(buildPaperRequest(85))).toEqual(NO_OBJECTION);
  expect(await getChallenge(buildPaperRequest(100))).toEqual(NO_OBJECTION);
});

test("finds a cheaper supplier, and reports the saving that the edit then achieves", async () => {
  const harness = await createHarness();
  const { id, challenge, baseNet } = await harness.submitRequest(MONITORS);
  expect(challenge).toMatchObject({ kind: "cheaper-supplier", saving: "66.60", conviction: 69 });
  await harness.decideAndRun("buyer-1", id, "edit", {
    lines: [{ ...MONITORS.lines[0], supplier: "birch" }],
  });
  expect([baseNet, harness.getView(id).baseNet]).toEqual(["1460.00", "1393.40"]);
  expect(harness.getView(id).challenge).toEqual(NO_OBJECTION);
});

test("a price entered by the requester is compared with the catalogue price", async () => {
  const buildRequestAtPrice = (unitPrice: number) => ({
    lines: [{ ...MONITORS.lines[0], unitPrice }],
  });
  expect(await getChallenge(buildRequestAtPrice(400))).toMatchObject({ saving: "206.60" });
  expect(await getChallenge(buildRequestAtPrice(340))).toEqual(NO_OBJECTION);
});

test.each([
  [
    "blocked",
    { "suppliers.csv": (text) => text.replace(/(birch.example),approved/, "$1,blocked") },
  ],
  ["expired", { "catalogue.csv": (text) => text.replace(/(348\.35.*)/, "$12020-01-01") }],
  [
    "more expensive with freight",
    { "suppliers.csv": "id,name,freight\nalder,Alder,\nbirch,Birch,70\ncedar,Cedar,\n" },
  ],
])("does not propose an offer that is %s", async (_, fileChanges) => {
  expect(await getChallenge(MONITORS, fileChanges)).toEqual(NO_OBJECTION);
});

test("raises the candidate objection with the highest amount at risk", async () => {
  const lines = [{ sku: "CBL-C2", quantity: 1, supplier: "birch" }, ...MONITORS.lines];
  const fileChanges = {
    "catalogue.csv": appendLine("CBL-C2,USB-C cable,alder,each,5.00,EUR,23,,,,,"),
  };
  expect(await getChallenge({ lines }, fileChanges)).toMatchObject({ saving: "66.60" });
});

test("reports an open order, and later its price, without identifying the earlier request", async () => {
  const harness = await createHarness();
  const firstJob = await harness.submitRequest(buildPricedRequest(100));
  await harness.decideAndRun("buyer-1", firstJob.id);
  const secondJob = await harness.submitRequest(buildPricedRequest(100));
  expect(secondJob.challenge).toMatchObject({ kind: "open-order", conviction: 50 });
  expect(JSON.stringify(secondJob.challenge)).not.toContain(firstJob.id);
  harness.now = getTimestampAfterDays(31);
  expect((await harness.submitRequest(buildPricedRequest(104))).challenge).toEqual(NO_OBJECTION);
  harness.now = getTimestampAfterDays(62);
  expect((await harness.submitRequest(buildPricedRequest(120))).challenge).toMatchObject({
    kind: "last-price",
    evidence: "It was last ordered at EUR 100.00.",
  });
});

test("when stopped or failing, the verdict, steps and approval digest are unchanged and the outcome is not-challenged", async () => {
  const [workingHarness, stoppedHarness, failingHarness] = [
    await createHarness(),
    await createHarness(),
    await createHarness(),
  ];
  stoppedHarness.switches["agent:contrarian"] = { stopped: true, by: "owner" };
  failingHarness.skills.contrarian["challenge-draft"] = () => Promise.reject(new Error("broken"));
  const { challenge, ...expectedView } = await workingHarness.submitRequest(MONITORS);
  expect([challenge?.outcome, expectedView.status]).toEqual(["challenged", "awaiting-approval"]);
  for (const harness of [stoppedHarness, failingHarness]) {
    expect(await harness.submitRequest(MONITORS)).toEqual({
      ...expectedView,
      suppliers: expect.any(Array),
      challenge: { outcome: "not-challenged" },
    });
  }
});

test("is skipped once its breaker is open, whereas a stopped policy agent holds the job", async () => {
  const harness = await createHarness();
  let callCount = 0;
  harness.skills.contrarian["challenge-draft"] = () =>
    Promise.reject(new Error(`call ${++callCount}`));
  for (const price of [1, 2, 3, 4])
    expect((await harness.submitRequest(buildPricedRequest(price))).status).toBe(
      "awaiting-approval",
    );
  expect(callCount).toBe(3);
  harness.switches["agent:policy"] = { stopped: true, by: "owner" };
  expect((await harness.submitRequest(buildPricedRequest(5))).hold).toMatchObject({
    switch: "agent:policy",
  });
});

test("stopping the whole system only delays the challenge", async () => {
  const harness = await createHarness();
  const id = harness.createJob(MONITORS);
  await harness.runJobTurn(id);
  await harness.runJobTurn(id);
  harness.switches.system = { stopped: true, by: "owner" };
  expect((await harness.runJob(id)).challenge).toBeNull();
  delete harness.switches.system;
  expect((await harness.runJob(id)).challenge).toMatchObject({ outcome: "challenged" });
});

test("a debate runs only above a complexity of 0.7, and exceeding its token limit does not hold the job", async () => {
  const models = "models: {contrarian: {model: {id: m, price: {input: 1, output: 1}}}}";
  const harness = await createHarness({
    "countersign.yaml": appendLine(`${models}\nlimits: {tokens: {target: 5, hard: 10}}`),
  });
  const debatedJobIds: string[] = [];
  harness.skills.contrarian["argue-objection"] = async (_, { envelope, meter }) => {
    debatedJobIds.push(envelope.job);
    meter.requireBudget({ tokens: 20_000 });
    throw new Error("The meter granted 20000 tokens, which exceeds the job's hard limit of 10");
  };
  // Two findings contribute 0.3 to the complexity, and a net of 8,000 the other 0.4.
  const raisedQuantityLines = [
    { sku: "MRK-BLK", quantity: 1 },
    { sku: "GLV-M", quantity: 1 },
  ];
  const buildMonitorRequest = (quantity: number) => ({
    lines: [{ ...MONITORS.lines[0], quantity }, ...raisedQuantityLines],
  });
  const simpleJob = await harness.submitRequest(buildMonitorRequest(21));
  await harness.decideAndRun("buyer-1", simpleJob.id, "reject");
  const complexJob = await harness.submitRequest(buildMonitorRequest(22));
  expect([simpleJob.baseNet, complexJob.baseNet, debatedJobIds]).toEqual([
    "7789.18",
    "8154.18",
    [complexJob.id],
  ]);
  expect(complexJob).toMatchObject({
    status: "awaiting-approval",
    challenge: { saving: "366.30" },
  });
});

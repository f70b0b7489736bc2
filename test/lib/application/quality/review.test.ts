import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { Rollout } from "../../../../contracts/governance/rollout.ts";
import { Totals } from "../../../../contracts/purchasing/totals.ts";
import { drawSample } from "../../../../functions/scheduled/reviews/sample.ts";
import { getLastClosableDay } from "../../../../lib/application/quality/periods.ts";
import { computeStageProgress } from "../../../../lib/application/quality/progress.ts";
import { computeQuality } from "../../../../lib/application/quality/quality.ts";
import {
  addTotals,
  computeFigures,
  toJobTotals,
} from "../../../../lib/application/quality/totals.ts";
import { linkRollout } from "../../../../lib/parsing/files/references.ts";
import { createCurrentContext } from "../../../../lib/purchasing/request/selectors.ts";
import { addDays } from "../../../../lib/values/calendar.ts";

const END_DATE = "2035-06-30";
const buildJobTotals = (overrides) =>
  toJobTotals({ bundle: "one", costCentres: [], stage: "general", depth: 1, ...overrides });
const buildDayTotals = (daysAgo: number, stage, totals: object) => ({
  day: addDays(END_DATE, -daysAgo),
  stage,
  totals: Totals.parse(totals),
});

test("totals are the same however they are split, and their quantiles are within 2%", async () => {
  const durationsArbitrary = fc.array(fc.nat(1e9), { minLength: 1, maxLength: 200 });
  await fc.assert(
    fc.asyncProperty(durationsArbitrary, fc.nat(200), async (values, splitIndex) => {
      const jobs = values.map((draftMs) => buildJobTotals({ draftMs }));
      const totals = addTotals([
        addTotals(jobs.slice(0, splitIndex)),
        addTotals(jobs.slice(splitIndex)),
      ]);
      expect(totals).toEqual(addTotals(jobs));
      const sortedValues = values.toSorted((a, b) => a - b);
      for (const [name, share] of Object.entries({ median: 0.5, p99: 0.99 })) {
        const expected = sortedValues[Math.ceil(share * sortedValues.length) - 1];
        const error = Math.abs(computeFigures(totals).draftMs![name] - expected);
        expect(error).toBeLessThanOrEqual(0.02 * expected + 0.5);
      }
    }),
    { seed: 1 },
  );
});

test("cost is reported per job and per agent, with the share of jobs that reached each limit", () => {
  const costlyJob = buildJobTotals({
    microdollars: { intake: 4, research: 6 },
    limits: ["tokens"],
  });
  expect(
    computeFigures(
      addTotals([costlyJob, buildJobTotals({}), buildJobTotals({}), buildJobTotals({})]),
    ),
  ).toMatchObject({
    microdollars: { intake: 4, research: 6 },
    microdollarsPerJob: { median: 0, p99: 10 },
    limitRates: { tokens: 0.25 },
    draftMs: undefined,
  });
});

const buildFinishedJobs = (count: number, stage = "general"): any[] =>
  Array.from({ length: count }, (_, index) => ({
    id: `${stage}-${index}`,
    stage,
    finishedAt: "noon",
  }));

test.each([
  [0, 0],
  [1, 1],
  [20, 1],
  [21, 2],
  [1000, 50],
])("the sample of %i jobs has size %i, regardless of their order", (count, size) => {
  expect(drawSample(buildFinishedJobs(count))).toHaveLength(size);
  expect(drawSample(buildFinishedJobs(count).toReversed())).toEqual(
    drawSample(buildFinishedJobs(count)),
  );
});

test("a job can be sampled whatever its id, and the limited stage is sampled separately", () => {
  const sampledIds = Array.from({ length: 300 }, (_, index) => {
    const [firstJob, ...jobs] = buildFinishedJobs(20);
    return drawSample([{ ...firstJob, finishedAt: String(index) }, ...jobs])[0].id;
  });
  expect(new Set(sampledIds).size).toBe(20);
  const mixedStageJobs = [
    ...buildFinishedJobs(40),
    ...buildFinishedJobs(2, "limited"),
    ...buildFinishedJobs(3, "assisted"),
  ];
  expect(drawSample(mixedStageJobs)).toHaveLength(2 + 1 + 3);
});

test("a day closes an hour after the company's midnight", () => {
  const workspace: any = { settings: { company: { timeZone: "Asia/Tokyo" } } };
  expect(getLastClosableDay(createCurrentContext("2035-06-30T15:59:00Z", workspace))).toBe(
    "2035-06-29",
  );
  expect(getLastClosableDay(createCurrentContext("2035-06-30T16:00:00Z", workspace))).toBe(
    "2035-06-30",
  );
});

test.each([
  ["over twice the rate", [11, 100], [20, 400], true],
  ["just twice the rate", [10, 100], [20, 400], false],
  ["a busy week at the usual rate", [50, 1000], [20, 400], false],
  ["five where there were none", [5, 50], [0, 200], true],
  ["a handful", [4, 4], [0, 200], false],
  ["no average yet", [8, 10], [0, 9], false],
])("detects whether rejections surge: %s", (_, currentWeek, baseline, isSurge) => {
  const buildDay = (daysAgo, [rejected, drafted]: number[]) =>
    buildDayTotals(daysAgo, "general", { drafted, outcomes: { rejected } });
  const days = [buildDay(6, currentWeek), buildDay(7, baseline), buildDay(35, [900, 900])];
  expect(computeQuality(days, END_DATE).surge !== undefined).toBe(isSurge);
});

const PASSING_TOTALS = { jobs: 10, drafted: 10, edited: 1, sampled: 10, reviewed: 10, passed: 9 };

test.each([
  ["shadow", 14, {}, []],
  ["shadow", 13, {}, ["days"]],
  ["shadow", 14, { passed: 8 }, ["right"]],
  ["shadow", 14, { strayed: 1 }, ["trajectories"]],
  ["shadow", 14, { reviewed: 9 }, ["reviewed"]],
  ["assisted", 5, {}, []],
  ["assisted", 5, { edited: 2 }, ["edits"]],
  ["assisted", 5, { policyEscapes: 1 }, ["escapes"]],
  ["assisted", 1, {}, ["edits", "escapes", "reviewed"]],
  ["limited", 28, {}, []],
  ["limited", 27, {}, ["days"]],
  ["limited", 90, { seriousIncidents: 1 }, ["days"]],
])("in %s for %i days with %j, the unmet conditions are %j", (stage: any, days, change, unmet) => {
  const stageState = { costCentre: "ENG", stage, since: addDays(END_DATE, -days) };
  const oldTotals = buildDayTotals(28, stage, {
    ...PASSING_TOTALS,
    strayed: 5,
    policyEscapes: 5,
    seriousIncidents: 5,
  });
  const totals = [oldTotals, buildDayTotals(2, stage, { ...PASSING_TOTALS, ...change })];
  const { ready, conditions } = computeStageProgress(stageState, totals, END_DATE);
  expect(conditions.filter(({ met }) => !met).map(({ code }) => code)).toEqual(unmet);
  expect(ready).toBe(unmet.length === 0);
});

function resolveRolloutStages(rollout: object) {
  const buildTable = (name: string, costCentre: string): any => ({
    name,
    rows: [{ values: { costCentre } }],
  });
  const tables = {
    budgets: buildTable("budgets.csv", "ENG"),
    people: buildTable("people.csv", "Ops"),
  };
  return linkRollout(Rollout.parse(rollout), tables, "countersign.yaml").costCentres;
}

test("the rollout matches cost centres case-insensitively, and rejects unknown ones", () => {
  const costCentres = { eng: "Shadow", OPS: "limited" };
  expect(resolveRolloutStages({ costCentres })).toEqual({ ENG: "shadow", Ops: "limited" });
  expect(() => resolveRolloutStages({ costCentres: { EGN: "shadow" } })).toThrow(
    /EGN.* is not a cost centre/,
  );
  expect(() => resolveRolloutStages({ costCentres: { ...costCentres, ENG: "general" } })).toThrow(
    /twice/,
  );
  expect(() => resolveRolloutStages({ default: "limited" })).toThrow(/ENG and Ops in limited/);
});

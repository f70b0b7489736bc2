// The data of the operations page. It reads only jobs that no stored total includes yet.
import * as z from "zod";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { MAX_PERIOD_DAYS, type OperationsOverview } from "../../../contracts/api/operations.ts";
import { LimitName } from "../../../contracts/governance/limits.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import type { JobMetrics } from "../../../contracts/job/job-metrics.ts";
import type { Period, Totals } from "../../../contracts/purchasing/totals.ts";
import { canViewAllJobs } from "../../purchasing/request/permissions.ts";
import { openLedgers } from "../../stores/ledgers.ts";
import { readClosedDays } from "../../stores/reviews.ts";
import { readSwitches } from "../../stores/switches.ts";
import { readTotals } from "../../stores/totals.ts";
import { addDays } from "../../values/calendar.ts";
import type { Caller } from "../caller.ts";
import { computeReliability, readAgentHealth } from "../quality/agent-health.ts";
import { listMeasuresAfter } from "../quality/open-days.ts";
import { buildTrailingPeriod } from "../quality/periods.ts";
import { addTotals, computeFigures, computeShare, toJobTotals } from "../quality/totals.ts";
import { readEntireQueue } from "../requests/queues.ts";

const RANGE_MESSAGE = `must be a whole number from 1 to ${MAX_PERIOD_DAYS}`;
const OverviewQuery = z.strictObject({
  days: z.coerce
    .number(RANGE_MESSAGE)
    .int(RANGE_MESSAGE)
    .min(1, RANGE_MESSAGE)
    .max(MAX_PERIOD_DAYS, RANGE_MESSAGE)
    .default(7),
});

/** Sums the stored totals of the period's closed days and the jobs of its open days. */
async function sumFinishedJobs({ from, until }: Period): Promise<Totals> {
  const { through = "" } = (await readClosedDays()) ?? {};
  const closedDays = await readTotals("all", { from, until: through });
  const openDayJobs = await listMeasuresAfter(through < from ? addDays(from, -1) : through, until);
  return addTotals([...closedDays.map(({ totals }) => totals), ...openDayJobs.map(toJobTotals)]);
}

/** A stopped job may never finish, and omitting it would hide exactly the jobs that hit a limit. */
async function listStoppedJobsSince(from: string): Promise<JobMetrics[]> {
  // The index is in UTC, in which the company's day may start on the previous date.
  const jobs = await readEntireQueue("stopped", [">=", addDays(from, -1)]);
  return jobs.flatMap(({ day, measures }) => (day >= from && !measures.finished ? measures : []));
}

/** Returns the figures of the last `days` days, including today, and the agents' current health. */
export async function getOperationsOverview(
  caller: Caller,
  query: unknown = {},
): Promise<OperationsOverview> {
  const { person, now, today, workspace } = caller;
  if (!canViewAllJobs(person))
    throw new HttpError(403, "How the system is doing is not yours to see.");
  const { models } = workspace.settings;
  const { days } = parseInput(OverviewQuery, query, "The query");
  const period = buildTrailingPeriod(today, days);
  const [finishedTotals, stoppedJobs, agentHealth] = await Promise.all([
    sumFinishedJobs(period),
    listStoppedJobsSince(period.from),
    readSwitches().then((switches) => readAgentHealth(openLedgers(), switches, now)),
  ]);
  const combinedTotals = addTotals([finishedTotals, ...stoppedJobs.map(toJobTotals)]);
  return {
    figures: { ...period, ...computeFigures(finishedTotals) },
    stopped: stoppedJobs.length,
    limits: LimitName.options.map((limit) => {
      const jobs = combinedTotals.limits[limit] ?? 0;
      return { limit, jobs, share: computeShare(jobs, combinedTotals.jobs) };
    }),
    ...agentHealth,
    reliability: computeReliability(agentHealth.compliance, models),
  };
}

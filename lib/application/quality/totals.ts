// Aggregates jobs and reviews. The result stays a few kilobytes, regardless of their number.
import type { JobMetrics } from "../../../contracts/job/job-metrics.ts";
import type { Review } from "../../../contracts/job/reviews.ts";
import {
  type DayTotals,
  type Figures,
  type Period,
  type PeriodFigures,
  Totals,
  type TotalsSegment,
} from "../../../contracts/purchasing/totals.ts";
import { isInDateRange } from "../../values/calendar.ts";

type Counts = Record<string, number>;

export const sumCounts = (counts: Counts): number =>
  Object.values(counts).reduce((sum, count) => sum + count, 0);

/** The ratio between adjacent bucket bounds. A bucket's midpoint is within 2% of any value in it. */
const BUCKET_GROWTH_FACTOR = 1.04;

/** `value` is an integer. Bucket 0 contains only zero. */
const toBucketIndex = (value: number): number =>
  value > 0 ? 1 + Math.round(Math.log(value) / Math.log(BUCKET_GROWTH_FACTOR)) : 0;

/** Returns the value that `share` of the histogram's jobs are at or below, to within 2%. */
function estimateQuantile(histogram: Counts, share: number): number | undefined {
  // Integer keys are enumerated in ascending order.
  const buckets = Object.entries(histogram);
  let rank = Math.ceil(share * sumCounts(histogram));
  for (const [bucket, count] of buckets) {
    rank -= count;
    if (rank <= 0)
      return bucket === "0" ? 0 : Math.round(BUCKET_GROWTH_FACTOR ** (Number(bucket) - 1));
  }
  return undefined;
}

/** Sums `parts` field by field. */
export function addTotals(parts: readonly Partial<Totals>[]): Totals {
  const sums: Record<string, number | Counts> = {};
  for (const [name, value] of parts.flatMap((part) => Object.entries(part))) {
    if (typeof value !== "object") {
      sums[name] = Number(sums[name] ?? 0) + (value ?? 0);
      continue;
    }
    const counts = (sums[name] ??= {}) as Counts;
    for (const [key, count] of Object.entries(value)) counts[key] = (counts[key] ?? 0) + count;
  }
  return Totals.parse(sums);
}

const countKeys = (...keys: (string | number | undefined)[]): Counts =>
  Object.fromEntries(keys.filter((key) => key !== undefined).map((key) => [key, 1]));

/** Returns one job's contribution to the totals. */
export function toJobTotals(measures: JobMetrics): Partial<Totals> {
  const { finished, draftMs, microdollars = {}, limits = [] } = measures;
  return {
    jobs: 1,
    drafted: Number(draftMs !== undefined),
    edited: Number(measures.edited ?? false),
    strayed: Number(measures.strayed ?? false),
    tokens: measures.tokens,
    outcomes: countKeys(finished?.as),
    bundles: countKeys(measures.bundle),
    depths: countKeys(measures.depth),
    limits: countKeys(...limits),
    microdollars,
    draftTimes: countKeys(draftMs && toBucketIndex(draftMs)),
    costs: countKeys(toBucketIndex(sumCounts(microdollars))),
  };
}

/** Returns one review's contribution to the totals. */
export const toReviewTotals = (review: Review): Partial<Totals> => ({
  reviewed: 1,
  passed: Number(review.result === "pass"),
  policyEscapes: Number(review.policyEscape),
  seriousIncidents: Number(review.seriousIncident),
});

/** Lists every slice whose totals include `job`. */
export const listJobSlices = (job: Pick<JobMetrics, "bundle" | "costCentres">): TotalsSegment[] => [
  "all",
  `bundle/${job.bundle}`,
  ...job.costCentres.map((name) => `costCentre/${name}` as const),
];

export const computeShare = (count: number, total: number): number | undefined =>
  total > 0 ? count / total : undefined;

function computePercentiles(histogram: Counts): Figures["draftMs"] {
  const [median, p99] = [estimateQuantile(histogram, 0.5), estimateQuantile(histogram, 0.99)];
  return median === undefined || p99 === undefined ? undefined : { median, p99 };
}

/** Derives the rates, medians and 99th percentiles from totals. */
export function computeFigures({ draftTimes, costs, ...totals }: Totals): Figures {
  const { jobs, drafted, edited, outcomes, limits, passed, reviewed } = totals;
  return {
    ...totals,
    editRate: computeShare(edited, drafted),
    rejectionRate: computeShare(outcomes.rejected ?? 0, drafted),
    passRate: computeShare(passed, reviewed),
    draftMs: computePercentiles(draftTimes),
    microdollarsPerJob: computePercentiles(costs),
    limitRates: Object.fromEntries(
      Object.entries(limits).map(([limit, count]) => [limit, computeShare(count, jobs)]),
    ),
  };
}

/** Computes the figures of the `days` that are within the period. */
export function computePeriodFigures(
  days: readonly DayTotals[],
  { from, until }: Period,
): PeriodFigures {
  const parts = days
    .filter(({ day }) => isInDateRange(day, from, until))
    .map(({ totals }) => totals);
  return { from, until, ...computeFigures(addTotals(parts)) };
}

// Aggregates of many jobs' metrics.
import * as z from "zod";
import { RolloutStage } from "../governance/rollout.ts";
import { IsoDate } from "../values.ts";

const Count = z.int().default(0);
const Counts = z.record(z.string(), z.int()).default({});

/** Contains only sums, so the totals of any set of days and stages can be added. */
export const Totals = z.object({
  jobs: Count,
  /** The number of jobs that had a draft. */
  drafted: Count,
  edited: Count,
  strayed: Count,
  tokens: Count,
  /** `outcomes`, `bundles` (workspace snapshots), `depths` and `limits` are job counts by value. */
  outcomes: Counts,
  bundles: Counts,
  depths: Counts,
  limits: Counts,
  /** Model cost, by agent. */
  microdollars: Counts,
  /** `draftTimes` and `costs` are job counts by histogram bucket. */
  draftTimes: Counts,
  costs: Counts,
  sampled: Count,
  reviewed: Count,
  passed: Count,
  policyEscapes: Count,
  seriousIncidents: Count,
});
export type Totals = z.infer<typeof Totals>;

/** Totals of the jobs that finished on `day` at `stage`. A review counts on its job's day. */
export const DayTotals = z.object({ day: IsoDate, stage: RolloutStage, totals: Totals });
export type DayTotals = z.infer<typeof DayTotals>;

/** Selects a set of jobs. A job that draws on two cost centres counts in full under each. */
export type TotalsSegment = "all" | `costCentre/${string}` | `bundle/${string}`;

/** Both `from` and `until` are inclusive. */
export const Period = z.object({ from: IsoDate, until: IsoDate });
export type Period = z.infer<typeof Period>;

/** A ratio from 0 to 1. Absent if the denominator is zero. */
export const Share = z.number().optional();

const Percentiles = z.object({ median: z.int(), p99: z.int() }).optional();

/** Totals with derived rates and percentiles, for display. */
export const Figures = Totals.omit({ draftTimes: true, costs: true }).extend({
  /** `editRate` and `rejectionRate` are shares of the jobs that had a draft. */
  editRate: Share,
  rejectionRate: Share,
  passRate: Share,
  draftMs: Percentiles,
  microdollarsPerJob: Percentiles,
  /** The share of jobs that hit each limit. */
  limitRates: z.record(z.string(), Share),
});
export type Figures = z.infer<typeof Figures>;

export const PeriodFigures = Figures.extend(Period.shape);
export type PeriodFigures = z.infer<typeof PeriodFigures>;

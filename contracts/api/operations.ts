// The system's health, as the operations page shows it.
import * as z from "zod";
import { ComplianceLevel } from "../governance/compliance.ts";
import { LimitName } from "../governance/limits.ts";
import { PeriodFigures, Share } from "../purchasing/totals.ts";
import { Timestamp } from "../values.ts";
import { SwitchView } from "./views.ts";

/** The share of jobs that reach any one hard limit should stay below this. */
export const TARGET_LIMIT_RATE = 0.01;

/** Thirteen months. */
export const MAX_PERIOD_DAYS = 397;

export const LimitView = z.object({ limit: LimitName, jobs: z.int(), share: Share });
export type LimitView = z.infer<typeof LimitView>;

export const BreakerView = z.object({
  name: z.string(),
  state: z.enum(["open", "failing"]),
  /** The number of recent failures, while the breaker is not yet open. */
  failures: z.int().optional(),
  /** The first task after this time is allowed as a probe. */
  probeAt: Timestamp.optional(),
});
export type BreakerView = z.infer<typeof BreakerView>;

export const PostconditionView = z.object({
  /** The postcondition's name. `says` is its description, and `bound` its minimum pass rate. */
  clause: z.string(),
  says: z.string(),
  bound: z.number(),
  level: ComplianceLevel,
  /** The pass rate in the last complete window. Rules with no profile have no violation, so it is 1. */
  rate: Share,
  trend: z.string().optional(),
  /** The number of violations in the current window. */
  breaches: z.int(),
});
export type PostconditionView = z.infer<typeof PostconditionView>;

/** An executor: an agent's rules, or one of its models. Its worst postcondition sets `level`. */
export const ExecutorView = z.object({
  agent: z.string(),
  performer: z.string(),
  level: ComplianceLevel,
  /** The number of calls in the current window. */
  calls: z.int(),
  clauses: z.array(PostconditionView),
});
export type ExecutorView = z.infer<typeof ExecutorView>;

/**
 * The probability that every result in a job meets its postconditions. Where no pass rate was
 * observed, `observed` uses the minimum pass rate.
 */
export const Reliability = z.object({ byBounds: z.number(), observed: z.number() });
export type Reliability = z.infer<typeof Reliability>;

export const OperationsOverview = z.object({
  /** Figures for the jobs that finished in the period, which ends today. */
  figures: PeriodFigures,
  /** The number of unfinished jobs in the period that are stopped at a hard limit. */
  stopped: z.int(),
  /** Counted over both finished and stopped jobs. */
  limits: z.array(LimitView),
  /** Only breakers that are open or have recent failures. */
  breakers: z.array(BreakerView),
  compliance: z.array(ExecutorView),
  reliability: Reliability,
  /** Only switches that are stopped. */
  switches: z.array(SwitchView),
});
export type OperationsOverview = z.infer<typeof OperationsOverview>;

// The daily sample of finished jobs, and the reviews of them.
import * as z from "zod";
import { PeriodFigures } from "../purchasing/totals.ts";
import { createTextSchema, IsoDate, Name, Timestamp } from "../values.ts";
import { JobMetrics, JobOutcome } from "./job-metrics.ts";

/** The share of reviewed drafts that should pass. */
export const TARGET_PASS_RATE = 0.98;

/** A job in the sample of the day on which it finished. */
export const SampledJob = JobMetrics.pick({ bundle: true, costCentres: true, stage: true }).extend({
  day: IsoDate,
  id: z.string(),
  title: z.string(),
  requester: Name,
  outcome: JobOutcome,
  finishedAt: Timestamp,
});
export type SampledJob = z.infer<typeof SampledJob>;

const reviewFields = {
  result: z.enum(["pass", "fail"]),
  comment: createTextSchema(2000).optional(),
  /** The draft violated the policy, and the verdict did not report it. */
  policyEscape: z.boolean().default(false),
  seriousIncident: z.boolean().default(false),
};

export const ReviewBody = z
  .strictObject(reviewFields)
  .refine(({ result, comment }) => result === "pass" || comment, {
    path: ["comment"],
    error: "must say what was wrong",
  })
  .refine((body) => body.result === "fail" || !(body.policyEscape || body.seriousIncident), {
    path: ["result"],
    error: "must be fail for a policy escape or a serious incident",
  });

export const Review = SampledJob.extend({ ...reviewFields, by: Name, at: Timestamp });
export type Review = z.infer<typeof Review>;

/** Figures for the five weeks up to the last closed day, excluding shadow drafts. */
export const QualityReport = z.object({
  passGoal: z.number(),
  overall: PeriodFigures,
  /** Seven days each, newest first. */
  weeks: z.array(PeriodFigures),
  /** Set while the latest week's rejection rate is over twice that of the previous four weeks. */
  surge: z.string().optional(),
});
export type QualityReport = z.infer<typeof QualityReport>;

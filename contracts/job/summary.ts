// The summary of a job: a projection of its history, for lists and the sweep.
import * as z from "zod";
import { PastLine } from "../agents/contrarian.ts";
import { ApprovalStep, PastRequest } from "../purchasing/draft.ts";
import { Amount, IsoDate, Name, Timestamp } from "../values.ts";
import { ReminderStage } from "./events.ts";
import { JobMetrics } from "./job-metrics.ts";

export const JobStatus = z.enum([
  "working",
  "needs-input",
  "awaiting-approval",
  "held",
  "stopped",
  "ordered",
  "rejected",
  "cancelled",
]);
export type JobStatus = z.infer<typeof JobStatus>;

/** The state that, with the workspace and the date, determines who may sign next. */
export const ApprovalChain = z.strictObject({
  requester: Name.optional(),
  day: IsoDate,
  steps: z.array(ApprovalStep.extend({ handedTo: Name.optional() })),
  /** The signer of each completed step. */
  signedBy: z.array(Name),
  /** The people who have changed the lines since the requester last did. */
  editors: z.array(Name),
  stage: ReminderStage,
});
export type ApprovalChain = z.infer<typeof ApprovalChain>;

/** A job as one small row. It is derived from the history, and can always be rebuilt. */
export const JobSummary = z.object({
  id: z.string(),
  /** The number of history records reflected. `read` is the number of inbox entries reflected. */
  records: z.int(),
  read: z.int(),
  requester: Name,
  submittedAt: Timestamp,
  day: IsoDate,
  title: z.string(),
  status: JobStatus,
  reason: z.string().optional(),
  revision: z.int(),
  baseNet: Amount.optional(),
  drafts: PastRequest.shape.drafts,
  lines: z.array(PastLine),
  chain: ApprovalChain.optional(),
  /** The work queue that lists the job: `held`, `stopped`, `reassigned`, `role:ROLE` or `person:ID`. */
  queue: z.string().optional(),
  /** Whether `wakeAt` is the time at which the sweep wakes the job, or a switch whose release does. */
  wakeOn: z.enum(["time", "switch"]).optional(),
  wakeAt: z.string().optional(),
  /** The metrics as of the last change to another field. They never trigger a write themselves. */
  measures: JobMetrics,
  /** The day of `measures.finished`, in the company's time zone. */
  finishedOn: IsoDate.optional(),
});
export type JobSummary = z.infer<typeof JobSummary>;

/** Another request by the same person, with the fields that policy and the contrarian use. */
export type PastRequestSummary = Pick<JobSummary, "id" | "day" | "drafts" | "lines">;

// The metrics that are recorded for each job.
import * as z from "zod";
import { LimitName } from "../governance/limits.ts";
import { RolloutStage } from "../governance/rollout.ts";
import { Name, Timestamp } from "../values.ts";
import { FinalStatus } from "./events.ts";

/** `shadow` is a final outcome, because a draft at the shadow stage does not proceed. */
export const JobOutcome = z.enum([...FinalStatus.options, "shadow"]);
export type JobOutcome = z.infer<typeof JobOutcome>;

/** A job's metrics until it first finished. Zeros and empty lists are omitted to keep the row small. */
export const JobMetrics = z.object({
  /** A prefix of the workspace snapshot's id: see `toSnapshotLabel`. */
  bundle: z.string(),
  costCentres: z.array(Name),
  stage: RolloutStage,
  /** The time from submission to the first draft, including waits for answers. */
  draftMs: z.int().optional(),
  finished: z.object({ at: Timestamp, as: JobOutcome }).optional(),
  /** A person changed the job's draft. */
  edited: z.literal(true).optional(),
  /** The job left the allowed trajectories: it violated a guard, or an agent exceeded its scope. */
  strayed: z.literal(true).optional(),
  tokens: z.int().optional(),
  /** Model cost, by agent. */
  microdollars: z.record(z.string(), z.int()).optional(),
  /** The depth of the job's deepest handoff. The orchestrator's own handoffs have depth 1. */
  depth: z.int(),
  /** The hard limits that the job reached. */
  limits: z.array(LimitName).optional(),
});
export type JobMetrics = z.infer<typeof JobMetrics>;

/** Shortens `snapshotId` to a distinguishing prefix, which does not vary with the daily rates. */
export const toSnapshotLabel = (snapshotId: string): string => snapshotId.slice(0, 12);

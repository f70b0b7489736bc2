// A canary is a second workspace snapshot, on which a percentage of jobs runs.
import * as z from "zod";
import { computeDigest } from "../digest.ts";
import { PeriodFigures } from "../purchasing/totals.ts";
import { Timestamp } from "../values.ts";

const SHARE_MESSAGE = "must be a whole percentage from 1 to 99";
export const CanaryShare = z.coerce
  .number(SHARE_MESSAGE)
  .int(SHARE_MESSAGE)
  .min(1, SHARE_MESSAGE)
  .max(99, SHARE_MESSAGE);

/** A canary is identified by the workspace `version` that started it. */
const CanaryStart = z.object({ version: z.int(), at: Timestamp, share: z.int() });

export interface Canary extends z.infer<typeof CanaryStart> {
  /** The id of the snapshot that is the current workspace plus the canary's change. */
  bundle: string;
  /** Never exposed, because a job's id derives from an Idempotency-Key that the requester chooses. */
  salt: string;
}

/** Whether `jobId` is assigned to the canary. A job stays assigned if `share` increases. */
export const isInCanary = (
  jobId: string,
  { salt, share }: Pick<Canary, "salt" | "share">,
): boolean => Number.parseInt(computeDigest([salt, jobId]).slice(0, 12), 16) % 100 < share;

/** Figures for the canary's and the other finished jobs, from the canary's start date until now. */
export const CanaryComparison = CanaryStart.extend({
  by: z.string(),
  reason: z.string(),
  canary: PeriodFigures,
  rest: PeriodFigures,
});
export type CanaryComparison = z.infer<typeof CanaryComparison>;

import { computeDigest, computeSha256 } from "../../../contracts/digest.ts";
import type { RolloutStage } from "../../../contracts/governance/rollout.ts";
import type { SampledJob } from "../../../contracts/job/reviews.ts";

/** One job in N is reviewed, by stage. */
const SAMPLING_INTERVAL: Record<RolloutStage, number> = {
  shadow: 1,
  assisted: 1,
  limited: 20,
  general: 20,
};

/**
 * Draws a day's sample, separately for each stage and rounded up. The result is deterministic. A
 * requester can choose a job's id through the idempotency key, so the sort key also depends on the
 * millisecond at which every job of the day finished.
 */
export function drawSample(candidates: readonly SampledJob[]): SampledJob[] {
  const seed = computeDigest(candidates.map(({ id, finishedAt }) => id + finishedAt).toSorted());
  const shuffledJobs = candidates
    .map((job) => ({ job, lot: computeSha256(seed + job.id) }))
    .toSorted((a, b) => a.lot.localeCompare(b.lot))
    .map(({ job }) => job);
  return [...Map.groupBy(shuffledJobs, ({ stage }) => stage)].flatMap(([stage, jobs]) =>
    jobs.slice(0, Math.ceil(jobs.length / SAMPLING_INTERVAL[stage])),
  );
}

// Closes a day: draws its review sample and stores its totals. Closing is idempotent.
import type { SampledJob } from "../../../contracts/job/reviews.ts";
import type { JobSummary } from "../../../contracts/job/summary.ts";
import { addTotals, listJobSlices, toJobTotals } from "../../../lib/application/quality/totals.ts";
import { enqueueForReview, listReviewsForDay } from "../../../lib/stores/reviews.ts";
import { iterateJobsFinishedOn } from "../../../lib/stores/summaries.ts";
import { writeTotals } from "../../../lib/stores/totals.ts";
import { drawSample } from "./sample.ts";

type FinishedJob = Pick<JobSummary, "id" | "title" | "requester" | "measures">;

/** A job that ended before its first draft has nothing to review, so it yields no candidate. */
function toSampleCandidates({ measures, ...job }: FinishedJob, day: string): SampledJob[] {
  const { bundle, costCentres, stage, finished, draftMs } = measures;
  if (!finished || draftMs === undefined) return [];
  return [
    { ...job, day, bundle, costCentres, stage, outcome: finished.as, finishedAt: finished.at },
  ];
}

export async function closeDay(day: string): Promise<void> {
  const jobs: FinishedJob[] = [];
  for await (const { id, title, requester, measures } of iterateJobsFinishedOn(day))
    jobs.push({ id, title, requester, measures });

  const sample = drawSample(jobs.flatMap((job) => toSampleCandidates(job, day)));
  const reviewedIds = new Set((await listReviewsForDay(day)).map(({ id }) => id));
  for (const sampledJob of sample)
    if (!reviewedIds.has(sampledJob.id)) await enqueueForReview(sampledJob);

  const sampledIds = new Set(sample.map(({ id }) => id));
  const contributions = jobs.flatMap(({ id, measures }) => {
    const totals = { ...toJobTotals(measures), sampled: Number(sampledIds.has(id)) };
    return listJobSlices(measures).map((slice) => ({ slice, stage: measures.stage, totals }));
  });
  for (const [slice, sliceContributions] of Map.groupBy(
    contributions,
    (contribution) => contribution.slice,
  )) {
    for (const [stage, stageContributions] of Map.groupBy(
      sliceContributions,
      (contribution) => contribution.stage,
    )) {
      const totals = addTotals(stageContributions.map((contribution) => contribution.totals));
      await writeTotals(slice, "jobs", { day, stage, totals });
    }
  }
}

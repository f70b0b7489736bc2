import { HttpError } from "../../../contracts/api/http-error.ts";
import type { Page } from "../../../contracts/api/views.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import { type Review, ReviewBody, type SampledJob } from "../../../contracts/job/reviews.ts";
import { IsoDate } from "../../../contracts/values.ts";
import type { Person } from "../../../contracts/workspace/tables.ts";
import { getPersonName } from "../../purchasing/approval/approval-chain.ts";
import { canViewAllJobs, hasRole } from "../../purchasing/request/permissions.ts";
import * as store from "../../stores/reviews.ts";
import { writeTotals } from "../../stores/totals.ts";
import type { Caller } from "../caller.ts";
import { addTotals, listJobSlices, toReviewTotals } from "../quality/totals.ts";

const PAGE_SIZE = 25;
/** Longer than any request id, and far below DynamoDB's key size limit. */
const MAX_ID_LENGTH = 100;

export function requireOversight({ person }: Caller): void {
  if (!canViewAllJobs(person))
    throw new HttpError(403, "Reviews and their figures are not yours to see.");
}

/** Returns the reason why `person` may not review the job, or undefined if they may. */
export function getReviewDenialReason(
  person: Person,
  { requester }: SampledJob,
): string | undefined {
  if (!hasRole(person, "lead", "owner")) return "Only the procurement lead or an owner reviews.";
  return person.id === requester ? "Nobody reviews their own request." : undefined;
}

/** Lists the sampled jobs that have not been reviewed, oldest first. */
export async function listReviewQueue(caller: Caller, next?: string): Promise<Page<SampledJob>> {
  requireOversight(caller);
  return store.listQueuedJobs({ limit: PAGE_SIZE, next });
}

export async function listCompletedReviews(caller: Caller, next?: string): Promise<Page<Review>> {
  requireOversight(caller);
  return store.listReviews({ limit: PAGE_SIZE, next });
}

/** Returns a job in a day's sample, or its review once the job has left the queue. */
export async function getSampledJob(
  caller: Caller,
  key: store.SampleKey,
): Promise<SampledJob | Review> {
  requireOversight(caller);
  const isValidKey = IsoDate.safeParse(key.day).success && key.id.length <= MAX_ID_LENGTH;
  const item = isValidKey && ((await store.readQueuedJob(key)) ?? (await store.readReview(key)));
  if (!item) throw new HttpError(404, "That request is not in the sample of that day.");
  return item;
}

/** Recomputes the totals from all of the day's reviews, so that a retry counts nothing twice. */
async function recomputeReviewTotals(review: Review): Promise<void> {
  const { day, stage } = review;
  const stageReviews = (await store.listReviewsForDay(day)).filter(
    (stageReview) => stageReview.stage === stage,
  );
  await Promise.all(
    listJobSlices(review).map((slice) => {
      const reviewTotals = stageReviews
        .filter((stageReview) => listJobSlices(stageReview).includes(slice))
        .map(toReviewTotals);
      return writeTotals(slice, "reviewed", { day, stage, totals: addTotals(reviewTotals) });
    }),
  );
}

/** The first review of a job is final. An identical retry is a no-op, and a different one gets 409. */
export async function submitReview(
  caller: Caller,
  key: store.SampleKey,
  body: unknown,
): Promise<Review> {
  const { person, now, workspace } = caller;
  const sampledJob = await getSampledJob(caller, key);
  const denialReason = getReviewDenialReason(person, sampledJob);
  if (denialReason) throw new HttpError(403, denialReason);
  const reviewInput = { comment: undefined, ...parseInput(ReviewBody, body, "The review") };
  const submittedReview = { ...sampledJob, ...reviewInput, by: person.id, at: now };
  const storedReview = await store.putReviewIfAbsent(submittedReview);
  // The job is dequeued last, so that a retry after a crash completes the totals.
  await recomputeReviewTotals(storedReview);
  await store.removeFromReviewQueue(key);
  if (computeDigest({ ...submittedReview, at: storedReview.at }) !== computeDigest(storedReview))
    throw new HttpError(
      409,
      `${getPersonName(storedReview.by, workspace)} has reviewed it already.`,
    );
  return storedReview;
}

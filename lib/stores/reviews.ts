// The review queue, the reviews, and the markers for closed days and rollout stages.
import type { Page } from "../../contracts/api/views.ts";
import type { CostCentreStages } from "../../contracts/governance/rollout.ts";
import type { Review, SampledJob } from "../../contracts/job/reviews.ts";
import {
  ClosedDaysV1,
  ReviewV1,
  SampledV1,
  StagesV1,
} from "../../contracts/storage/format-1/reviews.ts";
import { defineStoredType, type StoredType } from "../../contracts/storage/stored-type.ts";
import {
  deleteRow,
  getRow,
  getRows,
  IS_NEW,
  isNewOr,
  putRow,
  queryAllRows,
  queryRows,
  type Row,
} from "./table.ts";

/** The key includes `day`, because a shadow draft that later goes live is sampled on two days. */
export type SampleKey = Pick<SampledJob, "day" | "id">;
type Paging = { limit: number; next?: string };

/** The last closed day, and the last day on which the rejection rate surged. */
type ClosedDaysMarker = { through: string; surgedOn?: string };

const storedSampledJob = defineStoredType("review queue entry", SampledV1).bindTo<SampledJob>();
const storedReview = defineStoredType("review", ReviewV1).bindTo<Review>();
const storedClosedDays = defineStoredType(
  "closed days marker",
  ClosedDaysV1,
).bindTo<ClosedDaysMarker>();
const storedStages = defineStoredType("rollout stages", StagesV1).bindTo<CostCentreStages>();

const QUEUE_PARTITION = "queue";
const ALL_REVIEWS_PARTITION = "all";
const CLOSED_DAYS_KEY = { shelf: "marks", key: "closed" };
const STAGES_KEY = { shelf: "marks", key: "stages" };

const buildQueueKey = ({ day, id }: SampleKey): Row => ({
  shelf: QUEUE_PARTITION,
  key: `${day}/${id}`,
});
const buildReviewsPartition = (day: string): string => `reviews/${day}`;
const buildReviewKey = ({ day, id }: SampleKey): Row => ({
  shelf: buildReviewsPartition(day),
  key: id,
});

async function readValue<Value>(type: StoredType<Value>, key: Row): Promise<Value | undefined> {
  const row = await getRow("reviews", key);
  return row && type.fromRow(row);
}

export async function enqueueForReview(sampledJob: SampledJob): Promise<void> {
  await putRow(
    "reviews",
    { ...buildQueueKey(sampledJob), ...storedSampledJob.toRow(sampledJob) },
    IS_NEW,
  );
}

export async function removeFromReviewQueue(sampleKey: SampleKey): Promise<void> {
  await deleteRow("reviews", buildQueueKey(sampleKey));
}

export const readQueuedJob = async (sampleKey: SampleKey): Promise<SampledJob | undefined> =>
  readValue(storedSampledJob, buildQueueKey(sampleKey));

/** Lists the review queue, oldest day first. */
export async function listQueuedJobs(paging: Paging): Promise<Page<SampledJob>> {
  const { items, next } = await queryRows("reviews", QUEUE_PARTITION, paging);
  return { items: items.map((row) => storedSampledJob.fromRow(row)), next };
}

export const readReview = async (sampleKey: SampleKey): Promise<Review | undefined> =>
  readValue(storedReview, buildReviewKey(sampleKey));

/** Stores `review` unless the job already has one, and returns the stored review. */
export async function putReviewIfAbsent(review: Review): Promise<Review> {
  const key = buildReviewKey(review);
  const row = { ...key, ...storedReview.toRow(review), log: ALL_REVIEWS_PARTITION };
  if (await putRow("reviews", row, IS_NEW)) return review;
  const existingReview = await readValue(storedReview, key);
  if (!existingReview)
    throw new Error(`The review of job ${review.id} was neither written nor found`);
  return existingReview;
}

/** Lists the reviews of the jobs that finished on `day`. */
export const listReviewsForDay = async (day: string): Promise<Review[]> =>
  (await queryAllRows("reviews", buildReviewsPartition(day))).map((row) =>
    storedReview.fromRow(row),
  );

/** Lists all reviews, newest first. */
export async function listReviews(paging: Paging): Promise<Page<Review>> {
  const range = { ...paging, index: "given", newestFirst: true };
  const { items, next } = await queryRows("reviews", ALL_REVIEWS_PARTITION, range);
  const rows = await getRows(
    "reviews",
    items.map(({ shelf: partitionKey, key }) => ({ shelf: partitionKey, key })),
  );
  return { items: rows.map((row) => storedReview.fromRow(row)), next };
}

export const readClosedDays = async (): Promise<ClosedDaysMarker | undefined> =>
  readValue(storedClosedDays, CLOSED_DAYS_KEY);

export async function writeClosedDays(marker: ClosedDaysMarker): Promise<void> {
  const row = { ...CLOSED_DAYS_KEY, ...storedClosedDays.toRow(marker) };
  await putRow("reviews", row, isNewOr("through", "<=", marker.through));
}

export const readRolloutStages = async (): Promise<CostCentreStages> =>
  (await readValue(storedStages, STAGES_KEY)) ?? { seq: 0, centres: [] };

/** Writes `stages` only if its `seq` is greater than the stored one. */
export async function writeRolloutStages(stages: CostCentreStages): Promise<void> {
  const row = { ...STAGES_KEY, ...storedStages.toRow(stages) };
  await putRow("reviews", row, isNewOr("seq", "<=", stages.seq - 1));
}

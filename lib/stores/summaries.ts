// A row for each job, for lists and the sweep. Only the orchestrator writes it.
import type { Page } from "../../contracts/api/views.ts";
import type { JobSummary } from "../../contracts/job/summary.ts";
import { SummaryV1 } from "../../contracts/storage/format-1/summaries.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import {
  getRow,
  getRows,
  isNewOr,
  isUnchanged,
  putRow,
  queryAllRows,
  type QueryOptions,
  queryRows,
  type Row,
} from "./table.ts";

const ALL_JOBS_PARTITION = "all";

const storedSummary = defineStoredType("summary", SummaryV1).bindTo<JobSummary>();

const toSummaryRow = (summary: JobSummary): Row => ({
  ...storedSummary.toRow(summary),
  shelf: ALL_JOBS_PARTITION,
});

/** Writes `summary`, unless the stored one reflects more history records. */
export async function writeSummary(summary: JobSummary): Promise<void> {
  await putRow("summaries", toSummaryRow(summary), isNewOr("records", "<=", summary.records));
}

export const readSummary = async (id: string): Promise<JobSummary | undefined> =>
  (await readSummaries([id]))[0];

export async function readSummaries(ids: readonly string[]): Promise<JobSummary[]> {
  const rows = await getRows(
    "summaries",
    ids.map((id) => ({ id })),
  );
  return rows.map((row) => storedSummary.fromRow(row));
}

export type SummaryFilter = { requester: string } | { queue: string } | "all";

/** Returns a page of summaries, newest first unless `range` overrides the order. */
export async function listSummaries(
  filter: SummaryFilter,
  range: Omit<QueryOptions, "index"> & { limit: number },
): Promise<Page<JobSummary>> {
  const [index, partition] =
    filter === "all"
      ? ["all", ALL_JOBS_PARTITION]
      : (Object.entries(filter)[0] as [string, string]);
  const { items, next } = await queryRows("summaries", partition, {
    newestFirst: true,
    ...range,
    index,
  });
  return { items: await readSummaries(items.map(({ id }) => String(id))), next };
}

/** Lists the ids of the jobs whose wake-up time is at or before `now`. */
export async function listJobsDueBy(now: string): Promise<string[]> {
  const rows = await queryAllRows("summaries", "time", { index: "wake", sort: ["<=", now] });
  return rows.map(({ id }) => String(id));
}

/** Lists the ids of the jobs that wait for the switch `target` to be released. */
export async function listJobsHeldBy(target: string): Promise<string[]> {
  const rows = await queryAllRows("summaries", "switch", { index: "wake", sort: ["=", target] });
  return rows.map(({ id }) => String(id));
}

/** Returns the first date after `day` on which a job finished. */
export async function findNextFinishDate(day = "0"): Promise<string | undefined> {
  // `day` with any suffix sorts after `day` and before the next date.
  const range: QueryOptions = { index: "finished", sort: [">=", `${day}+`], limit: 1 };
  const { items } = await queryRows("summaries", ALL_JOBS_PARTITION, range);
  return items[0] && String(items[0].finishedOn);
}

export async function* iterateJobsFinishedOn(day: string): AsyncGenerator<JobSummary> {
  const rows = await queryAllRows("summaries", ALL_JOBS_PARTITION, {
    index: "finished",
    sort: ["=", day],
  });
  // Read 100 rows at a time, because the row of a long request is large.
  for (const ids = rows.map(({ id }) => String(id)); ids.length > 0;)
    yield* await readSummaries(ids.splice(-100));
}

/** A page of all job ids, oldest first. It reads only the index, so a damaged row can't fail it. */
export async function listJobIds(
  range: Pick<QueryOptions, "limit" | "next">,
): Promise<Page<string>> {
  const { items, next } = await queryRows("summaries", ALL_JOBS_PARTITION, {
    ...range,
    index: "all",
  });
  return { items: items.map(({ id }) => String(id)), next };
}

/** A summary's attributes as stored, without validation. */
export async function readSummaryRow(id: string): Promise<Row | undefined> {
  const row = await getRow("summaries", { id });
  if (!row) return undefined;
  const { format, shelf: partitionKey, ...attributes } = row;
  return attributes;
}

/** A live write changes `records` or, after a workspace change, one of the others. */
const CONCURRENCY_ATTRIBUTES = ["records", "queue", "wakeAt", "reason"];

/** Writes `summary`, unless the orchestrator has written the row since it was read as `previous`. */
export async function replaceSummaryRow(previous: Row, summary: JobSummary): Promise<void> {
  await putRow("summaries", toSummaryRow(summary), isUnchanged(previous, CONCURRENCY_ATTRIBUTES));
}

// The queues in which requests wait for a person.
import type { JobSummary } from "../../../contracts/job/summary.ts";
import { memoizePerWorkspace } from "../../purchasing/workspace/workspace-index.ts";
import { listSummaries } from "../../stores/summaries.ts";
import type { QueryOptions } from "../../stores/table.ts";

/** An approval step names only managers and budget owners, so only they have a personal queue. */
export const getQueueOwnerIds = memoizePerWorkspace(({ people, budgets }) => {
  const ids = [...people.map(({ manager }) => manager), ...budgets.map(({ owner }) => owner)];
  return new Set(ids.filter((id) => id !== undefined));
});

/** Reads every request in `queue`, or only those whose submission time matches `sort`. */
export async function readEntireQueue(
  queue: string,
  sort?: QueryOptions["sort"],
  cursor?: string,
): Promise<JobSummary[]> {
  const { items, next } = await listSummaries({ queue }, { sort, limit: 500, next: cursor });
  return next ? [...items, ...(await readEntireQueue(queue, sort, next))] : items;
}

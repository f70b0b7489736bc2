// Lists the requests that await one person's signature. A request is stored in the queue of its
// current step only, so this reads every queue that the person may sign from.
import * as z from "zod";
import type { Page } from "../../../contracts/api/views.ts";
import type { JobSummary } from "../../../contracts/job/summary.ts";
import type { Person } from "../../../contracts/workspace/tables.ts";
import {
  ESCALATION_WORKING_DAYS,
  listNextSigners,
} from "../../purchasing/approval/approval-chain.ts";
import { decodeCursor, encodeCursor } from "../../stores/cursor.ts";
import { listSummaries } from "../../stores/summaries.ts";
import type { QueryOptions } from "../../stores/table.ts";
import { addMilliseconds, HOUR_MS } from "../../values/time.ts";
import type { Caller } from "../caller.ts";
import { getQueueOwnerIds } from "./queues.ts";

/** Queues are shared. After this many pages with no match, a cursor is returned to the client. */
const MAX_READS = 4;

/** A younger request can't have escalated. The hour allows for a daylight saving change. */
const MIN_ESCALATION_AGE_MS = (ESCALATION_WORKING_DAYS * 24 - 1) * HOUR_MS;

/**
 * Maps each of the caller's queues to the sort key range that they may sign. A manager signs for a
 * direct report only after escalation.
 */
function getQueueRanges({ person, workspace, now }: Caller): Map<string, QueryOptions["sort"]> {
  const toQueueRanges = (
    people: Person[],
    sortRange?: QueryOptions["sort"],
  ): [string, QueryOptions["sort"]][] =>
    people
      .flatMap(({ id, roles }) => [
        ...(getQueueOwnerIds(workspace).has(id) ? [`person:${id}`] : []),
        ...roles.map((role) => `role:${role}`),
      ])
      .map((queue) => [queue, sortRange]);
  const directReports = workspace.people.filter(({ manager }) => manager === person.id);
  const delegators = workspace.people.filter(({ deputy }) => deputy === person.id);
  return new Map([
    ...toQueueRanges(directReports, ["<=", addMilliseconds(now, -MIN_ESCALATION_AGE_MS)]),
    ...toQueueRanges([person, ...delegators]),
    ["reassigned", undefined],
  ]);
}

/** The cursor of each queue that has more items. */
const QueueCursors = z.record(z.string(), z.string());

async function readSignableItems(
  queue: string,
  range: QueryOptions & { limit: number },
  caller: Caller,
  readsLeft = MAX_READS,
): Promise<Page<JobSummary>> {
  const { person, workspace, today } = caller;
  const { items, next } = await listSummaries({ queue }, range);
  const signableItems = items.filter(
    ({ chain }) =>
      chain &&
      listNextSigners(chain, workspace, today).some((signer) => signer.person === person.id),
  );
  return signableItems.length === 0 && next && readsLeft > 1
    ? readSignableItems(queue, { ...range, next }, caller, readsLeft - 1)
    : { items: signableItems, next };
}

/**
 * Lists the oldest `limit` requests of each queue. Each queue has its own cursor, so a long queue
 * can't starve the others.
 */
export async function listRequestsToSign(
  caller: Caller,
  limit: number,
  next?: string,
): Promise<Page<JobSummary>> {
  const cursors = next ? decodeCursor(next, QueueCursors) : undefined;
  const pages = await Promise.all(
    [...getQueueRanges(caller)]
      .filter(([queue]) => !cursors || queue in cursors)
      .map(async ([queue, sort]) => ({
        queue,
        ...(await readSignableItems(
          queue,
          { sort, limit, next: cursors?.[queue], newestFirst: false },
          caller,
        )),
      })),
  );
  // A request that is moving to its next step can briefly appear in two queues.
  const itemsById = new Map(pages.flatMap((page) => page.items).map((item) => [item.id, item]));
  const nextCursors = pages.flatMap((page) => (page.next ? [[page.queue, page.next]] : []));
  return {
    items: [...itemsById.values()].toSorted((a, b) => a.submittedAt.localeCompare(b.submittedAt)),
    next: nextCursors.length > 0 ? encodeCursor(Object.fromEntries(nextCursors)) : undefined,
  };
}

// Lists requests. Each call reads one page of an index, regardless of the number of jobs.
import { HttpError } from "../../../contracts/api/http-error.ts";
import { type Page, type RequestItem, RequestListName } from "../../../contracts/api/views.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { JobSummary } from "../../../contracts/job/summary.ts";
import { listNextSigners } from "../../purchasing/approval/approval-chain.ts";
import { canViewAllJobs } from "../../purchasing/request/permissions.ts";
import { listSummaries, type SummaryFilter } from "../../stores/summaries.ts";
import type { Caller } from "../caller.ts";
import { listRequestsToSign } from "./approval-queue.ts";

const PAGE_SIZE = 25;

export interface ListQuery {
  /** Defaults to "all" for oversight roles, and to "mine" for everyone else. */
  list?: string;
  next?: string;
}

function toRequestItem(summary: JobSummary, { workspace, today }: Caller): RequestItem {
  const { id, title, status, reason, revision, requester, submittedAt, baseNet, chain } = summary;
  const waitingOn = chain
    ? listNextSigners(chain, workspace, today).map(({ person }) => person)
    : [];
  return {
    id,
    title,
    status,
    reason: reason ?? null,
    revision,
    requester,
    submittedAt,
    baseNet: baseNet ?? null,
    waitingOn,
  };
}

/** Reads a page of a list that the caller may view: newest first, but "to-sign" oldest first. */
export function readSummaryPage(
  caller: Caller,
  { list, next }: ListQuery,
  limit: number,
): Promise<Page<JobSummary>> {
  const listName = RequestListName.safeParse(
    list ?? (canViewAllJobs(caller.person) ? "all" : "mine"),
  ).data;
  if (!listName)
    throw new InvalidInputError(`list must be one of ${RequestListName.options.join(", ")}`);
  if (listName === "to-sign") return listRequestsToSign(caller, limit, next);
  if (listName !== "mine" && !canViewAllJobs(caller.person))
    throw new HttpError(403, "That list is not yours to see.");
  const partitionKey: SummaryFilter =
    listName === "mine"
      ? { requester: caller.person.id }
      : listName === "all"
        ? listName
        : { queue: listName };
  return listSummaries(partitionKey, { limit, next });
}

/** Like `readSummaryPage`, but returns API items. */
export async function listRequests(
  caller: Caller,
  query: ListQuery,
  limit = PAGE_SIZE,
): Promise<Page<RequestItem>> {
  const page = await readSummaryPage(caller, query, limit);
  return { ...page, items: page.items.map((summary) => toRequestItem(summary, caller)) };
}

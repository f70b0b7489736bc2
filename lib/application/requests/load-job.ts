// Loads a job from the stores.
import { HttpError } from "../../../contracts/api/http-error.ts";
import type { ChainedRecord } from "../../../contracts/job/events.ts";
import type { JobInput } from "../../../contracts/job/inputs.ts";
import { applyInput } from "../../purchasing/request/apply-input.ts";
import { replayHistory } from "../../purchasing/request/reducer.ts";
import { createJob, type Job } from "../../purchasing/request/state.ts";
import { readHistory } from "../../stores/history.ts";
import { readInbox } from "../../stores/inbox.ts";

export interface StoredJob {
  /** The state at the last checkpoint. */
  job: Job;
  history: ChainedRecord[];
  /** Inbox entries that have not been applied to `job` yet. */
  unread: JobInput[];
}

/** Rebuilds job `id` from its history and inbox. Throws a 404 error if it does not exist. */
export async function loadJob(id: string): Promise<StoredJob> {
  // Reading the history first guarantees that the inbox has every entry that the history includes.
  const history = await readHistory(id);
  const firstEvent = history[0]?.events[0];
  const replayedJob =
    firstEvent?.type === "submitted"
      ? replayHistory(createJob(id, firstEvent), history)
      : undefined;
  const unread = await readInbox(id, replayedJob?.inputs.length);
  if (replayedJob) return { job: replayedJob, history, unread };
  if (unread[0]?.type !== "submitted") throw new HttpError(404, `There is no request ${id}.`);
  return { job: createJob(id, unread[0]), history, unread };
}

/** Returns the job as users must see it: including inputs that the orchestrator has not read yet. */
export const applyUnreadInputs = ({ job, unread }: StoredJob): Job =>
  unread.reduce(applyInput, job);

// Saves a turn's events, then publishes them. The next turn recovers from a crash in between.
import { computeDigest } from "../../../contracts/digest.ts";
import type { ChainedRecord, JobEvent } from "../../../contracts/job/events.ts";
import type { JobSummary } from "../../../contracts/job/summary.ts";
import type { CurrentContext } from "../../purchasing/request/selectors.ts";
import type { Job } from "../../purchasing/request/state.ts";
import { buildJobSummary, buildSummaryMeasures } from "../../purchasing/request/summary.ts";
import { type BusEvent, publishEvents } from "../../runtime/event-bus.ts";
import { appendHistory } from "../../stores/history.ts";
import { writeSummary } from "../../stores/summaries.ts";
import { ConflictError } from "../../stores/table.ts";
import { emitFaultMetrics, logJobMeasures } from "./metrics.ts";

function toBusEvents(jobId: string, event: JobEvent): BusEvent[] {
  if (event.type === "alert" || event.type === "warning") return [{ job: jobId, ...event }];
  if (event.type !== "finished") return [];
  const { type, status } = event;
  return [{ job: jobId, type, code: status, message: `The request is ${status}.` }];
}

/** Appends `events` to the history, publishes unpublished events, and updates the summary. */
export async function saveCheckpoint(
  { job, events }: { job: Job; events: JobEvent[] },
  previous: { history: ChainedRecord[]; summary: JobSummary | undefined },
  context: CurrentContext,
): Promise<void> {
  // Either another turn is ahead or the history was truncated. A new record would hide that.
  if (events.length > 0 && previous.history.length < (previous.summary?.records ?? 0))
    throw new ConflictError(
      `Checkpoint of job ${job.id} failed: history is shorter than its summary (${previous.history.length} of ${previous.summary?.records} records)`,
    );
  const newRecords =
    events.length > 0
      ? [await appendHistory(job.id, previous.history, { at: context.now, events })]
      : [];
  const history = [...previous.history, ...newRecords];
  // The summary is written last, so its `records` count marks how much has been published.
  const unpublishedEvents = history
    .slice(previous.summary?.records)
    .flatMap((record) => record.events);
  const busEvents = unpublishedEvents.flatMap((event) => toBusEvents(job.id, event));
  const hasFaults = emitFaultMetrics(job.id, unpublishedEvents);
  await publishEvents(busEvents);
  const summary = buildJobSummary(job, history.length, context);
  const { records, measures, finishedOn } = previous.summary ?? {};
  // While the job is `working`, a changed title alone does not justify a write.
  const { title } = (summary.status === "working" && previous.summary) || summary;
  const isUnchanged =
    computeDigest({ ...summary, title, records, measures, finishedOn }) ===
    computeDigest(previous.summary);
  // A fault must advance `records` even if nothing else changed, or it would be counted again.
  if (busEvents.length === 0 && !hasFaults && isUnchanged) return;
  const row = { ...summary, ...buildSummaryMeasures(job, history, context) };
  await writeSummary(row);
  if (row.measures.finished?.at !== measures?.finished?.at) logJobMeasures(job.id, row.measures);
}

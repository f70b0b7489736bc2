import { computeDigest } from "../../../contracts/digest.ts";
import { JobSummary } from "../../../contracts/job/summary.ts";
import { loadCurrentContext } from "../../../lib/application/current-context.ts";
import { loadJob } from "../../../lib/application/requests/load-job.ts";
import {
  createCurrentContext,
  type CurrentContext,
} from "../../../lib/purchasing/request/selectors.ts";
import { buildJobSummary, buildSummaryMeasures } from "../../../lib/purchasing/request/summary.ts";
import { readSummaryRow, replaceSummaryRow } from "../../../lib/stores/summaries.ts";
import type { Row } from "../../../lib/stores/table.ts";
import { loadWorkspaceAt } from "./workspace-at.ts";

/** While a job is working, `saveCheckpoint` defers changes to its title and measures. */
function matchesSummary(row: Row, expected: JobSummary): boolean {
  const { title, measures, finishedOn } = row;
  const canDefer = expected.status === "working" && JobSummary.safeParse(row).success;
  return (
    computeDigest(row) ===
    computeDigest({ ...expected, ...(canDefer && { title, measures, finishedOn }) })
  );
}

/** Rewrites a job's summary if it differs from what the job's history yields. */
export async function rebuildSummary(jobId: string): Promise<void> {
  // A summary is written after its history record, so in this read order it is never ahead.
  const row = await readSummaryRow(jobId);
  if (!row) return;
  const { job, history } = await loadJob(jobId);
  // `records` is also the offset from which `saveCheckpoint` publishes events, and the evidence of a
  // truncated history. So a valid value is neither raised nor lowered.
  const records = JobSummary.shape.records.safeParse(row.records).data ?? history.length;
  const lastRecord = history.at(-1);
  if (!lastRecord || history.length < records)
    throw new Error(
      `The history of ${jobId} has ${history.length} records, but its summary counts ${records}`,
    );

  const historicalContext = createCurrentContext(
    lastRecord.at,
    await loadWorkspaceAt(lastRecord.at),
  );
  const currentContext = await loadCurrentContext();
  const buildSummary = (context: CurrentContext, measuresContext = context): JobSummary => ({
    ...buildJobSummary(job, records, context),
    ...buildSummaryMeasures(job, history, measuresContext),
  });
  // An open job is queued for whoever may sign now. Measures stay as they were at the last record.
  const summary = buildSummary(
    job.finished ? historicalContext : currentContext,
    historicalContext,
  );
  // The orchestrator wrote the row with the last record, or later, after a workspace change.
  const validSummaries = [summary, buildSummary(historicalContext), buildSummary(currentContext)];
  if (!validSummaries.some((validSummary) => matchesSummary(row, validSummary)))
    await replaceSummaryRow(row, summary);
}

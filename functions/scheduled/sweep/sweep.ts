// Runs every minute. Wakes jobs that are due, and jobs that a crash left unread or unstarted.
import { wakeJobs } from "../../../lib/application/requests/wake.ts";
import { processNewPublications } from "../../../lib/application/workspace/signer-changes.ts";
import { listUnreadEntries, markEntryRead } from "../../../lib/stores/inbox.ts";
import { listJobsDueBy, listJobsHeldBy, readSummaries } from "../../../lib/stores/summaries.ts";
import { readSwitches } from "../../../lib/stores/switches.ts";

async function listJobsHeldByReleasedSwitches(): Promise<string[]> {
  const releasedSwitches = Object.entries(await readSwitches()).filter(
    ([, { stopped }]) => !stopped,
  );
  return (await Promise.all(releasedSwitches.map(([target]) => listJobsHeldBy(target)))).flat();
}

export async function runSweep(): Promise<void> {
  const entries = await listUnreadEntries();
  const summaries = await readSummaries([...new Set(entries.map(({ job }) => job))]);
  const readCountByJob = new Map(summaries.map(({ id, read }) => [id, read]));
  const { read = [], unread = [] } = Object.groupBy(entries, ({ job, seq }) =>
    seq < (readCountByJob.get(job) ?? 0) ? "read" : "unread",
  );
  await wakeJobs([
    ...unread.map(({ job }) => job),
    ...(await listJobsDueBy(new Date().toISOString())),
    ...(await listJobsHeldByReleasedSwitches()),
  ]);
  await processNewPublications();
  // This runs last, because entries that remain at the timeout can wait for the next sweep.
  for (const entry of read) await markEntryRead(entry);
}

// Applies each outdated projection to every job, and saves its progress after each page.
import type { LedgerType } from "../../../contracts/governance/state.ts";
import { BackfillProgressV1 } from "../../../contracts/storage/format-1/ledgers.ts";
import { defineStoredType } from "../../../contracts/storage/stored-type.ts";
import { logger } from "../../../lib/runtime/observability.ts";
import { openLedgers } from "../../../lib/stores/ledgers.ts";
import { listJobIds } from "../../../lib/stores/summaries.ts";
import type { Projection } from "./projections.ts";

const PROGRESS_LEDGER = "backfill";
const PAGE_SIZE = 10;
/** Bounds the progress row. At this count the pass pauses until a retry succeeds. */
const MAX_FAILED_JOBS = 1000;

/** Every job up to `cursor` (all, if `isComplete`) is at `version`, except `failedJobIds`. */
interface Progress {
  version: number;
  cursor?: string;
  isComplete: boolean;
  failedJobIds: string[];
}

type ProgressByProjection = Record<string, Progress>;
const ProgressByProjection: LedgerType<ProgressByProjection> = {
  ...defineStoredType("backfill ledger", BackfillProgressV1).bindTo<ProgressByProjection>(),
  createEmpty: () => ({}),
};

/** Returns the ids that failed. Jobs run sequentially, to limit the load beside live traffic. */
async function rebuildJobs(projection: Projection, jobIds: readonly string[]): Promise<string[]> {
  const failedJobIds: string[] = [];
  for (const job of jobIds) {
    await projection.rebuildJob(job).catch((error: unknown) => {
      logger.error("Backfill failed for a job", { projection: projection.name, job, error });
      failedJobIds.push(job);
    });
  }
  return failedJobIds;
}

/** Retries the failed jobs, then continues from the cursor. Yields the progress after each page. */
async function* rebuildPages(
  projection: Projection,
  initialProgress: Progress,
): AsyncGenerator<Progress> {
  let progress = initialProgress;
  for (let offset = 0; offset < initialProgress.failedJobIds.length; offset += PAGE_SIZE) {
    const jobIds = initialProgress.failedJobIds.slice(offset, offset + PAGE_SIZE);
    const otherIds = progress.failedJobIds.filter((id) => !jobIds.includes(id));
    const failedJobIds = [...otherIds, ...(await rebuildJobs(projection, jobIds))];
    progress = { ...progress, failedJobIds };
    yield progress;
  }
  while (!progress.isComplete && progress.failedJobIds.length < MAX_FAILED_JOBS) {
    const { items, next } = await listJobIds({ limit: PAGE_SIZE, next: progress.cursor });
    const failedJobIds = [...progress.failedJobIds, ...(await rebuildJobs(projection, items))];
    progress = { ...progress, cursor: next, isComplete: !next, failedJobIds };
    yield progress;
  }
}

/**
 * Works until every projection is up to date or `hasTimeLeft` returns false, then throws if any job
 * has failed. Overlapping runs are safe: each saves only progress that it has verified or loaded.
 */
export async function runBackfill(
  projections: readonly Projection[],
  hasTimeLeft: () => boolean,
): Promise<void> {
  const ledgers = openLedgers();
  const storedProgress = await ledgers.read(PROGRESS_LEDGER, ProgressByProjection);
  const failures: string[] = [];
  for (const projection of projections) {
    if (!hasTimeLeft()) break;
    const { name, version } = projection;
    // A rollback lowers the version, and needs a rebuild too.
    let progress: Progress =
      storedProgress[name]?.version === version
        ? storedProgress[name]
        : { version, isComplete: false, failedJobIds: [] };
    for await (progress of rebuildPages(projection, progress)) {
      await ledgers.update(PROGRESS_LEDGER, ProgressByProjection, (progressByProjection) => ({
        ...progressByProjection,
        [name]: progress,
      }));
      if (!hasTimeLeft()) break;
    }
    const { failedJobIds } = progress;
    if (failedJobIds.length > 0)
      failures.push(`${name} for ${failedJobIds.length} job(s), including ${failedJobIds[0]}`);
  }
  if (failures.length > 0) throw new Error(`Backfill failed to rebuild ${failures.join("; ")}`);
}

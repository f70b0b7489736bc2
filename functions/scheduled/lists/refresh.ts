// Downloads each feed that the workspace names, once its newest list version is a day old.
import {
  type Feed,
  getStaleAgeDays,
  type ListVersion,
} from "../../../contracts/workspace/lists.ts";
import {
  listRequiredFeeds,
  type Settings,
  type Workspace,
} from "../../../contracts/workspace/workspace.ts";
import { incrementMetric, logger } from "../../../lib/runtime/observability.ts";
import { getNewestListVersion, readFeed, recordFeed } from "../../../lib/stores/lists.ts";
import { findLastLogEntry } from "../../../lib/stores/workspace-log.ts";
import { readSnapshot } from "../../../lib/stores/workspace.ts";
import { addMilliseconds, DAY_MS, HOUR_MS } from "../../../lib/values/time.ts";

const REFRESH_INTERVAL_MS = DAY_MS;
const RETRY_INTERVAL_MS = HOUR_MS;

interface FeedStatus {
  feed: Feed;
  newest: ListVersion;
  /** The stack's last successful download. The workspace's list version may be newer. */
  lastDownload?: ListVersion;
  triedAt: string;
}

async function readFeedStatus(feed: Feed, { lists, ecb }: Workspace): Promise<FeedStatus> {
  const publishedVersion: ListVersion = [...lists, ecb].find((list) => list?.name === feed) ?? {
    name: feed,
  };
  const [newest, record] = await Promise.all([
    getNewestListVersion(publishedVersion),
    readFeed(feed),
  ]);
  return { feed, newest, lastDownload: record?.edition, triedAt: record?.triedAt ?? "" };
}

/** If no list version exists, jobs are waiting for one, so every run attempts the download. */
const isRefreshDue = ({ newest: { fetchedAt }, triedAt }: FeedStatus, now: string): boolean =>
  !fetchedAt ||
  (fetchedAt <= addMilliseconds(now, -REFRESH_INTERVAL_MS) &&
    triedAt <= addMilliseconds(now, -RETRY_INTERVAL_MS));

async function refreshFeed(
  { feed, newest, lastDownload }: FeedStatus,
  settings: Settings,
): Promise<void> {
  const now = new Date().toISOString();
  try {
    await recordFeed({ name: feed, triedAt: now, edition: lastDownload });
    // The module is imported lazily, because most runs download nothing.
    const { downloadFeed } = await import("../../../lib/application/feeds/download.ts");
    const listVersion = await downloadFeed(feed, { now, settings, last: newest });
    await recordFeed({ name: feed, triedAt: now, edition: listVersion });
    logger.info("Feed downloaded", { feed, day: listVersion.day, size: listVersion.size });
  } catch (error) {
    logger.error("Feed download failed; the previous list version stays in use", { feed, error });
    incrementMetric("failedDownloads");
  }
}

export async function refreshDueFeeds(): Promise<void> {
  const version = await findLastLogEntry();
  if (!version) return;
  const workspace = await readSnapshot(version.bundle);
  const { settings } = workspace;
  const now = new Date().toISOString();
  const feedStatuses = await Promise.all(
    listRequiredFeeds(settings).map((feed) => readFeedStatus(feed, workspace)),
  );

  // This runs before any download, so that one that crashes the function can't suppress the alarm.
  for (const { feed, newest } of feedStatuses) {
    const days = getStaleAgeDays(newest, now.slice(0, 10));
    if (days === undefined && newest.day) continue;
    logger.warn("Feed is stale or missing", { feed, days });
    incrementMetric("staleFeeds");
  }

  // Feeds are downloaded sequentially to limit memory.
  // One that crashes the function is tried last on the next run.
  for (const feedStatus of feedStatuses.toSorted((a, b) => a.triedAt.localeCompare(b.triedAt)))
    if (isRefreshDue(feedStatus, now)) await refreshFeed(feedStatus, settings);
}

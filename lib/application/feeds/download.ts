// Downloads and validates one feed. The CLI command and the scheduled function both use it.
import type { Feed, FeedDownload, ListVersion } from "../../../contracts/workspace/lists.ts";
import type { Settings } from "../../../contracts/workspace/workspace.ts";
import { createTooLargeError, type InputFile, MEGABYTE } from "../../parsing/files/file.ts";
import { readBodyWithLimit } from "../../values/response-body.ts";
import { FEED_SOURCES } from "./sources.ts";

/** The EU file can take over a minute. Six feeds at this timeout fit in Lambda's 15 minutes. */
const TIMEOUT_MS = 135_000;
/** The EU file is 25 MB. */
const MAX_FILE_BYTES = 100 * MEGABYTE;
/** Lists change by a few entries a day, so a loss of 10% more likely means a missing section. */
const MIN_SIZE_RATIO = 0.9;

async function fetchFile(name: string, url: string, signal: AbortSignal): Promise<InputFile> {
  try {
    const response = await fetch(url, { signal, headers: { "User-Agent": "countersign" } });
    if (response.status !== 200 || !response.body)
      throw new Error(`the answer was HTTP ${response.status}`);
    return {
      name,
      bytes: await readBodyWithLimit(MAX_FILE_BYTES, response.body, () =>
        createTooLargeError(name, MAX_FILE_BYTES),
      ),
    };
  } catch (error) {
    const { message, cause } = error as Error;
    const reason = (cause instanceof Error && cause.message) || message;
    throw new Error(`${url} could not be downloaded: ${reason}`, { cause: error });
  }
}

interface DownloadOptions {
  now: string;
  settings: Pick<Settings, "mirror" | "shrank">;
  /** The list version in use, which the download is validated against. */
  last?: ListVersion;
}

/** Downloads the current version of `feed`. Throws if it is incomplete or implausible. */
export async function downloadFeed(
  feed: Feed,
  { now, settings, last }: DownloadOptions,
): Promise<FeedDownload> {
  const { mirror, shrank } = settings;
  const source = FEED_SOURCES[feed];
  const abortController = new AbortController();
  const signal = AbortSignal.any([abortController.signal, AbortSignal.timeout(TIMEOUT_MS)]);
  const files = await Promise.all(
    Object.entries(source.files).map(([name, url]) =>
      fetchFile(name, mirror ? `${mirror.replace(/\/$/, "")}/${name}` : url, signal),
    ),
  ).finally(() => abortController.abort());

  const today = now.slice(0, 10);
  const { day, entries } = await source.parseFiles(files as [InputFile, ...InputFile[]], today);
  const size = entries.length;
  // The override applies only to the update across that date, so a leftover setting is harmless.
  const shrinkDay = shrank?.[feed];
  const isShrinkAllowed = shrinkDay && (last?.day ?? "") < shrinkDay && shrinkDay <= day;
  if (size < (last?.size ?? 0) * MIN_SIZE_RATIO && !isShrinkAllowed) {
    throw new Error(
      `It has shrunk from ${last?.size} entries to ${size}. If that is right, add "shrank: {${feed}: ${day}}" to countersign.yaml`,
    );
  }
  if (day > today) throw new Error(`It is dated ${day}, which is yet to come`);
  if (day < (last?.day ?? day)) throw new Error(`It is from ${day}, older than the one in use`);
  return { name: feed, fetchedAt: now, day, size, entries };
}

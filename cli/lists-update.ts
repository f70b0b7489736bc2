import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { toSingleLine } from "../contracts/single-line.ts";
import { DEFAULT_FORMAT } from "../contracts/storage/stores.ts";
import {
  type Feed,
  type FeedDownload,
  getFeedPath,
  getStaleAgeDays,
} from "../contracts/workspace/lists.ts";
import { listRequiredFeeds, type Settings } from "../contracts/workspace/workspace.ts";
import { downloadFeed } from "../lib/application/feeds/download.ts";
import { loadSavedListVersion } from "../lib/parsing/files/list-versions.ts";
import { readWorkspaceSettings } from "../lib/parsing/workspace/workspace.ts";
import { EXIT_NEGATIVE_RESULT } from "./command-error.ts";
import { createFileOpener, openWorkspace } from "./files.ts";

export interface UpdateOptions {
  workspace: string;
  force?: boolean;
  json?: boolean;
}

type UpdateResult =
  | { name: Feed; updated: true; day: string; entries: number; stale: boolean }
  | { name: Feed; updated: false; error: string };

/** Writes atomically, with one entry per line, so that a git diff shows added and removed entries. */
async function saveListVersion(
  path: string,
  { entries, ...listVersion }: FeedDownload,
): Promise<void> {
  const headerJson = JSON.stringify({ format: DEFAULT_FORMAT, ...listVersion }).slice(0, -1);
  const lines = entries.map((entry) => JSON.stringify(entry)).join(",\n");
  const temporaryPath = `${path}.${process.pid}`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(temporaryPath, `${headerJson},"entries":[\n${lines}\n]}\n`, { flush: true });
  await rename(temporaryPath, path);
}

async function updateFeed(
  name: Feed,
  options: UpdateOptions,
  settings: Settings,
): Promise<UpdateResult> {
  const { workspace: directory, force } = options;
  // A corrupt file is ignored: it can't be a baseline for validating its replacement.
  const savedVersion = await loadSavedListVersion(
    name,
    z.unknown(),
    createFileOpener(directory),
  ).catch(() => undefined);
  try {
    const now = new Date().toISOString();
    const listVersion = await downloadFeed(name, {
      now,
      settings,
      last: force ? undefined : savedVersion,
    });
    await saveListVersion(join(directory, getFeedPath(name)), listVersion);
    const stale = getStaleAgeDays(listVersion, now.slice(0, 10)) !== undefined;
    return { name, updated: true, day: listVersion.day, entries: listVersion.size, stale };
  } catch (error) {
    return { name, updated: false, error: (error as Error).message };
  }
}

const formatUpdateResult = (result: UpdateResult): string =>
  result.updated
    ? `${result.name}: ${result.entries} entries, as of ${result.day}${result.stale ? ", which is too old to use" : ""}`
    : `${result.name}: not updated. ${toSingleLine(result.error)}`;

/** Updates every configured feed, prints each result, and sets the exit code. */
export async function updateLists(options: UpdateOptions): Promise<void> {
  const settings = await readWorkspaceSettings(await openWorkspace(options.workspace));
  const feeds = listRequiredFeeds(settings);
  console.error(
    feeds.length > 0
      ? `Downloading ${feeds.join(", ")}…`
      : "countersign.yaml names no official list and no daily rates, so there is nothing to download.",
  );
  const results = await Promise.all(feeds.map((feed) => updateFeed(feed, options, settings)));
  const lines = options.json ? [JSON.stringify(results, null, 2)] : results.map(formatUpdateResult);
  for (const line of lines) console.log(line);
  if (results.some(({ updated }) => !updated)) process.exitCode = EXIT_NEGATIVE_RESULT;
}

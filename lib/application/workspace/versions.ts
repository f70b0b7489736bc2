// Reads the workspace: its files, its history, and the differences between two versions.
import { HttpError } from "../../../contracts/api/http-error.ts";
import type { Page } from "../../../contracts/api/views.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import { storedListedParties } from "../../../contracts/job/stored-types.ts";
import {
  EntryNumber,
  type FileChangeCounts,
  type FileDiff,
  WorkspaceEvent,
  type WorkspaceExport,
  type WorkspaceLogEntry,
} from "../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { canViewAllJobs } from "../../purchasing/request/permissions.ts";
import { diffWorkspaces, listSanctionsFiles } from "../../purchasing/workspace/difference.ts";
import {
  listWorkspaceFiles,
  serializeWorkspaceFile,
} from "../../purchasing/workspace/downloads.ts";
import { TABLES } from "../../purchasing/workspace/tables.ts";
import { readListEntries } from "../../stores/lists.ts";
import {
  readLogEntries,
  readWorkspaceLog,
  requireLastLogEntry,
} from "../../stores/workspace-log.ts";
import { readSnapshot } from "../../stores/workspace.ts";
import type { Caller } from "../caller.ts";

const HISTORY_PAGE_SIZE = 50;
/** Applies only to the catalogue and lists. In other files, a hidden row could grant a permission. */
const MAX_DIFF_ROWS = 1000;

/** The last entry of the workspace log, and the workspace that is current as of that entry. */
export interface WorkspaceHead {
  last: WorkspaceLogEntry;
  workspace: Workspace;
}

export async function readWorkspaceHead(): Promise<WorkspaceHead> {
  const last = await requireLastLogEntry();
  return { last, workspace: await readSnapshot(last.bundle) };
}

/** Everyone may read the catalogue. All other files require an oversight role. */
export function requireWorkspaceReader({ person }: Caller, file?: string): void {
  if (!canViewAllJobs(person) && file !== TABLES.catalogue.file)
    throw new HttpError(403, "Of the workspace, only the catalogue is yours to see.");
}

/** Returns the log entry with sequence number `number`, or undefined if there is none. */
export async function findLogEntry(number: unknown): Promise<WorkspaceLogEntry | undefined> {
  const { data: seq } = EntryNumber.safeParse(number);
  return seq ? (await readLogEntries([seq]))[0] : undefined;
}

export async function requirePublishedVersion(number: unknown): Promise<WorkspaceLogEntry> {
  const entry = await findLogEntry(parseInput(EntryNumber, number, "The version"));
  if (entry?.kind !== "published")
    throw new HttpError(404, `There is no version ${String(number)}.`);
  return entry;
}

async function loadListEntries(workspace: Workspace, names: string[]): Promise<Workspace> {
  const lists = workspace.lists.map(async (list) =>
    list.object && names.includes(list.name)
      ? { ...list, entries: await readListEntries(list.object, storedListedParties) }
      : list,
  );
  return { ...workspace, lists: await Promise.all(lists) };
}

/** Returns each file that differs between `before` and `after`, with its changed rows. */
export async function compareWorkspaces(before: Workspace, after: Workspace): Promise<FileDiff[]> {
  const getListObjectKey = ({ lists }: Workspace, file: string): string | undefined =>
    lists.find(({ name }) => name === file)?.object;
  const changedLists = [before, after]
    .flatMap(listSanctionsFiles)
    .filter((file) => getListObjectKey(before, file) !== getListObjectKey(after, file));
  const truncatableFiles = [TABLES.catalogue.file, ...changedLists];
  return diffWorkspaces(
    await loadListEntries(before, changedLists),
    await loadListEntries(after, changedLists),
  ).map((difference) =>
    truncatableFiles.includes(difference.file)
      ? { ...difference, rows: difference.rows.slice(0, MAX_DIFF_ROWS) }
      : difference,
  );
}

export const toTallies = (fileDifferences: readonly FileDiff[]): FileChangeCounts[] =>
  fileDifferences.map(({ rows: _, ...tally }) => tally);

/** Returns the workspace head, if it contains `file` and the caller may read that file. */
export async function readHeadForFile(caller: Caller, file: string): Promise<WorkspaceHead> {
  requireWorkspaceReader(caller, file);
  const head = await readWorkspaceHead();
  const files = listWorkspaceFiles(head.workspace);
  if (files.includes(file)) return head;
  throw new HttpError(404, `There is no such file. These are: ${files.join(", ")}.`);
}

/** Returns the current content of `file`, stamped with its version. */
export async function downloadWorkspaceFile(caller: Caller, file: string): Promise<string> {
  const { last, workspace } = await readHeadForFile(caller, file);
  const text = serializeWorkspaceFile(await loadListEntries(workspace, [file]), file, last.version);
  if (text !== undefined) return text;
  throw new HttpError(404, `${file} is in its publisher's format, and is not kept as a file.`);
}

/** Returns every file, all from the same version. */
export async function downloadWorkspace(caller: Caller): Promise<WorkspaceExport> {
  requireWorkspaceReader(caller);
  const head = await readWorkspaceHead();
  const workspace = await loadListEntries(head.workspace, listSanctionsFiles(head.workspace));
  const workspaceFiles: WorkspaceExport = { version: head.last.version, files: {}, omitted: [] };
  for (const file of listWorkspaceFiles(workspace)) {
    const text = serializeWorkspaceFile(workspace, file);
    if (text === undefined) workspaceFiles.omitted.push(file);
    else workspaceFiles.files[file] = text;
  }
  return workspaceFiles;
}

/** Lists versions, proposals and declined changes, newest first. */
export async function listWorkspaceHistory(
  caller: Caller,
  cursor?: string,
): Promise<Page<WorkspaceEvent>> {
  requireWorkspaceReader(caller);
  const { items, next } = await readWorkspaceLog({
    newestFirst: true,
    limit: HISTORY_PAGE_SIZE,
    next: cursor,
  });
  return { items: items.map((entry) => WorkspaceEvent.parse(entry)), next };
}

/** Returns a version and its differences from the previous one, for all jobs or for a canary's. */
export async function getVersionDetails(
  caller: Caller,
  number: unknown,
): Promise<WorkspaceEvent & { differences: FileDiff[] }> {
  requireWorkspaceReader(caller);
  const entry = await requirePublishedVersion(number);
  const { replaced, bundle, share, canary } = entry;
  const [before, after] = await Promise.all([
    readSnapshot(replaced ?? bundle),
    readSnapshot(share && canary ? canary.bundle : bundle),
  ]);
  return { ...WorkspaceEvent.parse(entry), differences: await compareWorkspaces(before, after) };
}

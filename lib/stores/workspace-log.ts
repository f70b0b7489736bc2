// The ordered log of workspace publications, proposals and rejections. Each is one conditional
// append, so a change can't be both signed and declined, or signed twice.
import { HttpError } from "../../contracts/api/http-error.ts";
import type { Page } from "../../contracts/api/views.ts";
import { LogCursorV1, LogEntryV1 } from "../../contracts/storage/format-1/workspace.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { WORKSPACE_LOG_PARTITION } from "../../contracts/storage/stores.ts";
import type { Canary } from "../../contracts/workspace/canary.ts";
import type {
  WorkspaceEvent,
  WorkspaceLogEntry,
} from "../../contracts/workspace/workspace-changes.ts";
import {
  ConflictError,
  getRow,
  getRows,
  IS_NEW,
  isNewOr,
  putRow,
  type QueryOptions,
  queryRows,
} from "./table.ts";

const SWEEP_CURSOR_KEY = { name: "followed", seq: 0 };

const storedEntry = defineStoredType("workspace log entry", LogEntryV1).bindTo<WorkspaceLogEntry>();
const storedCursor = defineStoredType("workspace log cursor", LogCursorV1).bindTo<{
  upTo: number;
}>();

export async function readWorkspaceLog(range: QueryOptions): Promise<Page<WorkspaceLogEntry>> {
  const { items, next } = await queryRows("workspace", WORKSPACE_LOG_PARTITION, range);
  return { items: items.map((row) => storedEntry.fromRow(row)), next };
}

export async function readLogEntries(numbers: readonly number[]): Promise<WorkspaceLogEntry[]> {
  const keys = numbers.map((seq) => ({ name: WORKSPACE_LOG_PARTITION, seq }));
  return (await getRows("workspace", keys)).map((row) => storedEntry.fromRow(row));
}

/** Yields the entries after `seq`, oldest first. */
export async function* iterateLogEntriesAfter(seq: number): AsyncGenerator<WorkspaceLogEntry> {
  let next: string | undefined;
  do {
    const page = await readWorkspaceLog({ sort: [">=", seq + 1], limit: 100, next });
    yield* page.items;
    next = page.next;
  } while (next);
}

/** Returns the last entry, or `undefined` if the log is empty. */
export const findLastLogEntry = async (): Promise<WorkspaceLogEntry | undefined> =>
  (await readWorkspaceLog({ newestFirst: true, limit: 1 })).items[0];

/** Returns the last entry. Throws a 503 `HttpError` if the log is empty. */
export async function requireLastLogEntry(): Promise<WorkspaceLogEntry> {
  const entry = await findLastLogEntry();
  if (!entry)
    throw new HttpError(503, "No workspace is published yet. Deploy with -c workspace=DIR.");
  return entry;
}

export type NewLogEntry = Omit<WorkspaceEvent, "seq" | "kind"> &
  (
    | ({ kind: "published"; bundle: string; canary: Canary | undefined } & Partial<
        Pick<WorkspaceLogEntry, "proposed" | "undoable" | "pairings">
      >)
    | { kind: "proposed"; proposed: string; email: string }
    | { kind: "declined" }
  );

export const getNextLogSeq = (previousEntry: WorkspaceLogEntry | undefined): number =>
  (previousEntry?.seq ?? 0) + 1;

/** Appends `newEntry`. Throws `ConflictError` if `previousEntry` is no longer the last entry. */
export async function appendLogEntry(
  previousEntry: WorkspaceLogEntry | undefined,
  newEntry: NewLogEntry,
): Promise<WorkspaceLogEntry> {
  const {
    version = 0,
    bundle = "",
    deployed = 0,
    undoable = 0,
    pending = [],
    canary,
  } = previousEntry ?? {};
  const seq = getNextLogSeq(previousEntry);
  const stillPending = pending.filter((change) => change !== newEntry.change);
  const entry: WorkspaceLogEntry = {
    seq,
    version,
    bundle,
    deployed,
    undoable,
    canary,
    pending: newEntry.kind === "proposed" ? [...stillPending, seq] : stillPending,
    ...newEntry,
    ...(newEntry.kind === "published" && {
      version: seq,
      replaced: previousEntry?.bundle,
      deployed: newEntry.proposed ? seq : deployed,
    }),
  };
  const row = { name: WORKSPACE_LOG_PARTITION, ...storedEntry.toRow(entry) };
  if (await putRow("workspace", row, IS_NEW)) return entry;
  throw new ConflictError(`Workspace log entry ${seq} was appended by a concurrent writer`);
}

/** Returns the `seq` of the last entry that the sweep has applied to waiting requests. */
export async function readLogCursor(): Promise<number> {
  const row = await getRow("workspace", SWEEP_CURSOR_KEY);
  return row ? storedCursor.fromRow(row).upTo : 0;
}

export async function advanceLogCursor(upTo: number): Promise<void> {
  const row = { ...SWEEP_CURSOR_KEY, ...storedCursor.toRow({ upTo }) };
  await putRow("workspace", row, isNewOr("upTo", "<=", upTo));
}

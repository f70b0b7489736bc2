// Immutable workspace snapshots. A snapshot's id is its digest. If the ECB's rates apply, the id is
// `DIGEST+OBJECT`, where `OBJECT` is the rates' S3 key, so a job's snapshot id also pins its rates.
import { LRUCache } from "lru-cache";
import { toCanonicalJson } from "../../contracts/digest.ts";
import { storedListedParties } from "../../contracts/job/stored-types.ts";
import { BundleV1 } from "../../contracts/storage/format-1/workspace.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { SNAPSHOTS_PREFIX, STAGED_TABLES_PREFIX } from "../../contracts/storage/stores.ts";
import { getStaleAgeDays } from "../../contracts/workspace/lists.ts";
import type { Settings, Workspace } from "../../contracts/workspace/workspace.ts";
import { getUtcDate } from "../values/calendar.ts";
import { readClearances } from "./clearances.ts";
import {
  getNewestListVersion,
  type ListVersionRef,
  loadSanctionsLists,
  readListEntries,
  storedEuroRates,
  storeListVersion,
} from "./lists.ts";
import { getBlob, getBlobBytes, putBlob } from "./objects.ts";
import { requireLastLogEntry } from "./workspace-log.ts";

/** A workspace without list entries, daily rates and clearances, which are stored apart from it. */
interface WorkspaceSnapshot extends Omit<Workspace, "settings" | "lists" | "ecb" | "clearances"> {
  settings: Omit<Settings, "euroRates">;
  lists: ListVersionRef[];
  ecb?: ListVersionRef;
}

const storedSnapshot = defineStoredType("workspace bundle", BundleV1).bindTo<WorkspaceSnapshot>();

const getLatestSnapshotId = async (): Promise<string> => (await requireLastLogEntry()).bundle;

/** Appends the latest rates' key to `snapshotId`, if the snapshot uses rates and they are not stale. */
export async function withLatestRates(snapshotId: string): Promise<string> {
  const { ecb } = await readSnapshot(snapshotId);
  const rates = ecb && (await getNewestListVersion(ecb));
  return rates?.object && !getStaleAgeDays(rates, getUtcDate())
    ? `${snapshotId}+${rates.object}`
    : snapshotId;
}

/** Returns the id of the active snapshot, including the latest rates. */
export const getCurrentSnapshotId = async (): Promise<string> =>
  withLatestRates(await getLatestSnapshotId());

/** Stores the workspace as a snapshot, and returns its id. Only a log entry activates a snapshot. */
export async function storeSnapshot({
  settings,
  lists,
  ecb,
  ...tables
}: Workspace): Promise<string> {
  const { euroRates: _, ...storedSettings } = settings;
  const workspace = storedSnapshot.write({
    ...tables,
    settings: storedSettings,
    lists: await Promise.all(
      lists.map((list) => storeListVersion(SNAPSHOTS_PREFIX, list, storedListedParties)),
    ),
    ecb: ecb && (await storeListVersion(SNAPSHOTS_PREFIX, ecb, storedEuroRates)),
  });
  const key = await putBlob(
    SNAPSHOTS_PREFIX,
    toCanonicalJson({ format: storedSnapshot.format, workspace }),
  );
  return key.slice(SNAPSHOTS_PREFIX.length);
}

/** Stores an uploaded table between its preview and its publication, and returns its digest. */
export const storeStagedTable = async (bytes: Uint8Array): Promise<string> =>
  (await putBlob(STAGED_TABLES_PREFIX, bytes)).slice(STAGED_TABLES_PREFIX.length);

export const readStagedTable = (uploadDigest: string): Promise<Uint8Array> =>
  getBlobBytes(STAGED_TABLES_PREFIX + uploadDigest);

/** Fits the current snapshot with and without its rates, and a few that older jobs still use. */
const snapshotCache = new LRUCache<string, Workspace>({ max: 6 });

async function loadSnapshot(snapshotId: string): Promise<Workspace> {
  const [baseSnapshotId = "", ratesKey] = snapshotId.split("+");
  if (!ratesKey) {
    const { format, workspace } = JSON.parse(await getBlob(SNAPSHOTS_PREFIX + baseSnapshotId));
    return storedSnapshot.readVerified(workspace, format);
  }
  const [workspace, euroRates] = await Promise.all([
    readSnapshot(baseSnapshotId),
    readListEntries(ratesKey, storedEuroRates),
  ]);
  return { ...workspace, settings: { ...workspace.settings, euroRates } };
}

/**
 * Returns the snapshot, with its sanctions lists but not their entries. It is not validated again:
 * it was validated before publication, and its digest proves that it is unchanged.
 */
export async function readSnapshot(snapshotId: string): Promise<Workspace> {
  const workspace = snapshotCache.get(snapshotId) ?? (await loadSnapshot(snapshotId));
  snapshotCache.set(snapshotId, workspace);
  return workspace;
}

const screeningCache = new LRUCache<string, Workspace>({ max: 1 });

/**
 * Returns the current workspace with the newest version of each sanctions list, and the clearances.
 * Throws a `ListUnavailableError` that names any list that can't be loaded.
 */
export async function loadScreeningWorkspace(): Promise<Workspace> {
  const snapshotId = await getLatestSnapshotId();
  const workspace = await readSnapshot(snapshotId);
  const listVersions = (await Promise.all(workspace.lists.map(getNewestListVersion))).map(
    (listVersion) => ({
      ...listVersion,
      staleDays: getStaleAgeDays(listVersion, getUtcDate()),
    }),
  );
  const clearances = listVersions.length > 0 ? await readClearances() : [];
  const cacheKey = toCanonicalJson([snapshotId, listVersions, clearances.length]);
  const screeningWorkspace = screeningCache.get(cacheKey) ?? {
    ...workspace,
    clearances,
    lists: await loadSanctionsLists(listVersions),
  };
  screeningCache.set(cacheKey, screeningWorkspace);
  return screeningWorkspace;
}

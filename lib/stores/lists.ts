// The official sanctions lists and the ECB's rates: a row for each, and its entries in S3.
import { gunzipSync, gzipSync } from "node:zlib";
import { storedListedParties } from "../../contracts/job/stored-types.ts";
import { EuroRatesV1, FeedRecordV1 } from "../../contracts/storage/format-1/lists.ts";
import { defineStoredType, type StoredType } from "../../contracts/storage/stored-type.ts";
import {
  type EuroRate,
  isOfficialList,
  type ListedParty,
  ListUnavailableError,
  type ListVersion,
} from "../../contracts/workspace/lists.ts";
import type { SanctionsList } from "../../contracts/workspace/workspace.ts";
import { getBlobBytes, putBlob } from "./objects.ts";
import { getRow, isNewOr, putRow } from "./table.ts";

export interface FeedRecord {
  name: string;
  triedAt: string;
  /** The last successful download. */
  edition?: ListVersion;
}

/** A list version as a row or a snapshot stores it: `object` is the S3 key of its entries. */
export type ListVersionRef = Omit<ListVersion, "entries">;
type FeedRow = Omit<FeedRecord, "edition"> & { edition?: ListVersionRef };

const storedFeed = defineStoredType("list record", FeedRecordV1).bindTo<FeedRow>();
export const storedEuroRates = defineStoredType("exchange rates", EuroRatesV1).bindTo<EuroRate[]>();

export async function readFeed(name: string): Promise<FeedRow | undefined> {
  const row = await getRow("lists", { name });
  return row && storedFeed.fromRow(row);
}

/** Writes the entries before the row that references them. Never overwrites a later attempt. */
export async function recordFeed({
  name,
  triedAt,
  edition: listVersion,
}: FeedRecord): Promise<void> {
  const type = name === "ecb" ? storedEuroRates : storedListedParties;
  const reference = listVersion && (await storeListVersion<unknown>("lists/", listVersion, type));
  const row = storedFeed.toRow({ name, triedAt, edition: reference });
  await putRow("lists", row, isNewOr("triedAt", "<=", triedAt));
}

/** Stores the version's `entries` in S3, and returns the version with their key instead. */
export async function storeListVersion<Entry>(
  prefix: string,
  { entries, ...metadata }: ListVersion<Entry>,
  type: StoredType<Entry[]>,
): Promise<ListVersionRef> {
  if (!entries) return metadata;
  type.write(entries);
  // Format 1 is a bare array.
  const payload = type.format === 1 ? entries : { format: type.format, entries };
  return { ...metadata, object: await putBlob(prefix, gzipSync(JSON.stringify(payload))) };
}

export async function readListEntries<Entry>(
  objectKey: string,
  type: StoredType<Entry[]>,
): Promise<Entry[]> {
  const payload = JSON.parse(gunzipSync(await getBlobBytes(objectKey)).toString());
  return Array.isArray(payload)
    ? type.readVerified(payload, 1)
    : type.readVerified(payload.entries, payload.format);
}

/** Returns the stack's own download if it is newer than `publishedVersion`, and otherwise that. */
export async function getNewestListVersion<Entry>(
  publishedVersion: ListVersion<Entry>,
): Promise<ListVersion<Entry>> {
  const { name, fetchedAt = "" } = publishedVersion;
  const downloadedVersion =
    name === "ecb" || isOfficialList(name) ? (await readFeed(name))?.edition : undefined;
  return downloadedVersion?.fetchedAt && downloadedVersion.fetchedAt > fetchedAt
    ? downloadedVersion
    : publishedVersion;
}

/** Entries by S3 key. Only the versions in use are retained, because each takes megabytes. */
let entriesCache = new Map<string | undefined, ListedParty[] | undefined>();

async function loadList(list: SanctionsList): Promise<SanctionsList> {
  const { name, object } = list;
  if (!object)
    throw new ListUnavailableError(`The sanctions list ${name} has not been downloaded yet.`);
  try {
    return {
      ...list,
      entries: entriesCache.get(object) ?? (await readListEntries(object, storedListedParties)),
    };
  } catch (cause) {
    throw new ListUnavailableError(`The sanctions list ${name} can't be read.`, { cause });
  }
}

/** Returns `versions` with their entries. Throws `ListUnavailableError` if any can't be loaded. */
export async function loadSanctionsLists(
  versions: readonly SanctionsList[],
): Promise<SanctionsList[]> {
  const lists = await Promise.all(versions.map(loadList));
  entriesCache = new Map(lists.map(({ object, entries }) => [object, entries]));
  return lists;
}

// Batched, strongly consistent reads of rows by key.
import DataLoader from "dataloader";
import { type StoreName, stores, type StoreSpec } from "../../contracts/storage/stores.ts";
import { getTableName } from "./environment.ts";

export type Row = Record<string, unknown>;

/** A store, and either a key or a whole row that contains the key. */
type ItemKey = [store: StoreName, key: Row];

function extractKey([store, row]: ItemKey): Row {
  const { partition, sort = partition }: StoreSpec = stores[store];
  return { [partition]: row[partition], [sort]: row[sort] };
}

const serializeKey = (itemKey: ItemKey): string =>
  JSON.stringify([itemKey[0], extractKey(itemKey)]);

async function fetchRows(itemKeys: readonly ItemKey[]): Promise<(Row | undefined)[]> {
  const distinctKeys = new Map(
    itemKeys.map((itemKey) => [serializeKey(itemKey), itemKey]),
  ).values();
  const keysByStore = [...Map.groupBy(distinctKeys, ([store]) => store)];
  const { batchGetItems } = await import("../aws/dynamodb.ts");
  const rowsByTable = await batchGetItems(
    Object.fromEntries(
      keysByStore.map(([store, storeKeys]) => [
        getTableName(store),
        { Keys: storeKeys.map(extractKey), ConsistentRead: true },
      ]),
    ),
  );
  const rowsByKey = new Map<string, Row>();
  for (const [store] of keysByStore)
    for (const row of rowsByTable.get(getTableName(store)) ?? [])
      rowsByKey.set(serializeKey([store, row]), row);
  return itemKeys.map((itemKey) => rowsByKey.get(serializeKey(itemKey)));
}

/** `BatchGetItem` accepts at most 100 keys. */
const rowLoader = new DataLoader(fetchRows, { cache: false, maxBatchSize: 100 });

/** Reads the current row. Concurrent calls are batched into one request, even across stores. */
export const getRow = (store: StoreName, key: Row): Promise<Row | undefined> =>
  rowLoader.load([store, key]);

/** Returns the rows that exist for `keys`, in the order of `keys`. */
export const getRows = async (store: StoreName, keys: readonly Row[]): Promise<Row[]> =>
  (await Promise.all(keys.map((key) => getRow(store, key)))).filter((row) => row !== undefined);

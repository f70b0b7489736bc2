// The DynamoDB operations that all stores share.
import pRetry from "p-retry";
import * as z from "zod";
import type { Page } from "../../contracts/api/views.ts";
import {
  DEFAULT_FORMAT,
  type KeySchema,
  NUMERIC_KEYS,
  type StoreName,
  stores,
  type StoreSpec,
} from "../../contracts/storage/stores.ts";
import { isRetriedRequest, recoverFrom } from "../aws/errors.ts";
import { decodeCursor, encodeCursor } from "./cursor.ts";
import { getTableName } from "./environment.ts";
import { getRow, type Row } from "./get-row.ts";

export { getRow, getRows } from "./get-row.ts";
export type { Row };

/** The condition of a conditional write. */
export interface WriteCondition {
  ConditionExpression: string;
  ExpressionAttributeNames?: Record<string, string>;
  ExpressionAttributeValues?: Row;
}

/** Requires that the row does not exist. Every stored row has a `format` attribute. */
export const IS_NEW: WriteCondition = {
  ConditionExpression: "attribute_not_exists(#format)",
  ExpressionAttributeNames: { "#format": "format" },
};

/** Requires that the row does not exist, or that its `attribute` compares with `value` as given. */
export const isNewOr = (
  attribute: string,
  comparison: "=" | "<=",
  value: unknown,
): WriteCondition => ({
  ConditionExpression: `attribute_not_exists(#format) OR #attribute ${comparison} :value`,
  ExpressionAttributeNames: { "#format": "format", "#attribute": attribute },
  ExpressionAttributeValues: { ":value": value },
});

const CONDITION_FAILED = "ConditionalCheckFailedException";

/** Each of `attributes` still has its value in `row`, or is still absent. */
export function isUnchanged(row: Row, attributes: readonly string[]): WriteCondition {
  const clauses = attributes.map((name) =>
    row[name] === undefined ? `attribute_not_exists(#${name})` : `#${name} = :${name}`,
  );
  const presentAttributes = attributes.filter((name) => row[name] !== undefined);
  const values = Object.fromEntries(presentAttributes.map((name) => [`:${name}`, row[name]]));
  return {
    ConditionExpression: clauses.join(" AND "),
    ExpressionAttributeNames: Object.fromEntries(attributes.map((name) => [`#${name}`, name])),
    ExpressionAttributeValues: Object.keys(values).length > 0 ? values : undefined,
  };
}

/** Whether the stored item equals `row`, with or without its `removableAttributes`. */
async function isRowStored(store: StoreName, row: Row, removableAttributes: Row): Promise<boolean> {
  const storedRow = await getRow(store, row);
  const { isSameItem } = await import("../aws/dynamodb.ts");
  return storedRow !== undefined && isSameItem({ ...removableAttributes, ...storedRow }, row);
}

/**
 * Writes the row, and returns whether `condition` passed. `removableAttributes` are written too,
 * but `removeAttribute` may delete them later.
 */
export async function putRow(
  store: StoreName,
  fields: Row,
  condition: WriteCondition,
  removableAttributes: Row = {},
): Promise<boolean> {
  const row = { format: DEFAULT_FORMAT, ...fields, ...removableAttributes };
  const { putItem } = await import("../aws/dynamodb.ts");
  return putItem({ TableName: getTableName(store), Item: row, ...condition }).then(
    () => true,
    (error: Error) => {
      if (error.name !== CONDITION_FAILED) throw error;
      // A retried `PutItem` fails its condition if the first attempt succeeded,
      // so compare the stored item with `row`.
      return isRetriedRequest(error) && isRowStored(store, row, removableAttributes);
    },
  );
}

const buildItemParams = (store: StoreName, key: Row): { TableName: string; Key: Row } => ({
  TableName: getTableName(store),
  Key: key,
});

/** Deletes the row. A failed `condition` is not an error. */
export async function deleteRow(
  store: StoreName,
  key: Row,
  condition?: WriteCondition,
): Promise<void> {
  const { deleteItem } = await import("../aws/dynamodb.ts");
  await deleteItem({ ...buildItemParams(store, key), ...condition }).catch(
    recoverFrom([CONDITION_FAILED], undefined),
  );
}

/** Removes `attribute` from the row, if it is present. It never creates a row. */
export async function removeAttribute(
  store: StoreName,
  key: Row,
  attribute: string,
): Promise<void> {
  const { updateItem } = await import("../aws/dynamodb.ts");
  await updateItem({
    ...buildItemParams(store, key),
    UpdateExpression: `REMOVE ${attribute}`,
    ConditionExpression: `attribute_exists(${attribute})`,
  }).catch(recoverFrom([CONDITION_FAILED], undefined));
}

/** Atomically adds 1 to `attribute`, and returns the new value. */
export async function incrementCounter(
  store: StoreName,
  key: Row,
  attribute: string,
): Promise<number> {
  const { updateItem } = await import("../aws/dynamodb.ts");
  const { Attributes = {} } = await updateItem({
    ...buildItemParams(store, key),
    UpdateExpression: `ADD ${attribute} :one`,
    ExpressionAttributeValues: { ":one": 1 },
    ReturnValues: "UPDATED_NEW",
  });
  return Number(Attributes[attribute]);
}

/** A conditional write lost to a concurrent writer. `retryOnConflict` retries on this error. */
export class ConflictError extends Error {
  override readonly name = "ConflictError";
}

/** Runs `attempt`, and retries it on `ConflictError` up to 25 times, which takes under 10 s. */
export const retryOnConflict = <T>(attempt: () => Promise<T>): Promise<T> =>
  pRetry(attempt, {
    retries: 25,
    minTimeout: 4,
    maxTimeout: 400,
    factor: 1.5,
    randomize: true,
    shouldRetry: ({ error }) => error instanceof ConflictError,
  });

export interface QueryOptions {
  index?: string;
  /** A bound on the sort key. */
  sort?: ["=" | "<" | "<=" | ">=", string | number];
  newestFirst?: boolean;
  limit?: number;
  next?: string;
}

/** Decodes `cursor`, which must contain exactly the key attributes of the table and the index. */
function decodeStartKey(
  cursor: string,
  tableKeys: KeySchema,
  indexKeys: KeySchema,
  partition: string,
): Row {
  const names = [tableKeys, indexKeys].flatMap((keys) => [
    keys.partition,
    keys.sort ?? keys.partition,
  ]);
  const attributes = names.map((name) => [
    name,
    NUMERIC_KEYS.includes(name) ? z.int() : z.string().min(1).max(250),
  ]);
  const Cursor = z.strictObject({
    ...Object.fromEntries(attributes),
    [indexKeys.partition]: z.literal(partition),
  });
  return decodeCursor(cursor, Cursor);
}

/** Returns one page of `partition`. Table reads are strongly consistent, but index reads can't be. */
export async function queryRows(
  store: StoreName,
  partition: string,
  options: QueryOptions = {},
): Promise<Page<Row>> {
  const { index, sort, newestFirst, limit, next } = options;
  const spec: StoreSpec = stores[store];
  const keys = spec.indexes?.[index ?? ""] ?? spec;
  const { queryItems } = await import("../aws/dynamodb.ts");
  const { Items = [], LastEvaluatedKey: lastKey } = await queryItems({
    TableName: getTableName(store),
    IndexName: index,
    ConsistentRead: !index,
    KeyConditionExpression: `#partition = :partition${sort ? ` AND #sort ${sort[0]} :sort` : ""}`,
    ExpressionAttributeNames: {
      "#partition": keys.partition,
      ...(sort && { "#sort": String(keys.sort) }),
    },
    ExpressionAttributeValues: { ":partition": partition, ":sort": sort?.[1] },
    ScanIndexForward: !newestFirst,
    Limit: limit,
    ExclusiveStartKey: next ? decodeStartKey(next, spec, keys, partition) : undefined,
  });
  return { items: Items, next: lastKey && encodeCursor(lastKey) };
}

/** Returns the rows of every page of `partition`. */
export async function queryAllRows(
  store: StoreName,
  partition: string,
  options: QueryOptions = {},
): Promise<Row[]> {
  const { items, next } = await queryRows(store, partition, options);
  return next ? [...items, ...(await queryAllRows(store, partition, { ...options, next }))] : items;
}

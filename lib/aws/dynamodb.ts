import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import {
  BatchGetCommand,
  type BatchGetCommandInput,
  DeleteCommand,
  type DeleteCommandInput,
  DynamoDBDocumentClient,
  PutCommand,
  type PutCommandInput,
  QueryCommand,
  type QueryCommandInput,
  type QueryCommandOutput,
  UpdateCommand,
  type UpdateCommandInput,
  type UpdateCommandOutput,
} from "@aws-sdk/lib-dynamodb";
import { marshall } from "@aws-sdk/util-dynamodb";
import { createClientConfig } from "./client-config.ts";

type Item = Record<string, unknown>;

const MARSHALL_OPTIONS = { removeUndefinedValues: true };

const client = DynamoDBDocumentClient.from(new DynamoDBClient(createClientConfig()), {
  // The document client mutates these options, so it gets a copy.
  marshallOptions: { ...MARSHALL_OPTIONS },
});

export async function putItem(input: PutCommandInput): Promise<void> {
  await client.send(new PutCommand(input));
}

export async function deleteItem(input: DeleteCommandInput): Promise<void> {
  await client.send(new DeleteCommand(input));
}

export const updateItem = (input: UpdateCommandInput): Promise<UpdateCommandOutput> =>
  client.send(new UpdateCommand(input));

export const queryItems = (input: QueryCommandInput): Promise<QueryCommandOutput> =>
  client.send(new QueryCommand(input));

/** Capacity refills each second, so this waits up to 1, 2, then 4 s, with full jitter. */
const waitForCapacity = (waitCount: number): Promise<void> =>
  setTimeout(Math.random() * 1000 * 2 ** Math.min(waitCount, 2));

/** The items found, by table name. The SDK does not retry `UnprocessedKeys`, so this does. */
export async function batchGetItems(
  requestItems: BatchGetCommandInput["RequestItems"],
): Promise<Map<string, Item[]>> {
  const itemsByTable = new Map<string, Item[]>();
  let pendingItems = requestItems;
  // Each call processes at least one key or throws, so the loop ends.
  for (let callCount = 0; Object.keys(pendingItems ?? {}).length > 0; callCount += 1) {
    // A response at the size limit also leaves keys unprocessed, so the first retry does not wait.
    if (callCount > 1) await waitForCapacity(callCount - 2);
    const output = await client.send(new BatchGetCommand({ RequestItems: pendingItems }));
    for (const [tableName, items] of Object.entries(output.Responses ?? {}))
      itemsByTable.getOrInsert(tableName, []).push(...items);
    pendingItems = output.UnprocessedKeys;
  }
  return itemsByTable;
}

/** Whether both are stored as the same item: `undefined` is dropped, and a `Buffer` is its bytes. */
export const isSameItem = (left: Item, right: Item): boolean =>
  isDeepStrictEqual(
    structuredClone(marshall(left, MARSHALL_OPTIONS)),
    structuredClone(marshall(right, MARSHALL_OPTIONS)),
  );

// Computes the capacity units that DynamoDB would bill for the calls made to the emulator.
import { createRequire } from "node:module";
import { isDeepStrictEqual } from "node:util";
import type { Call } from "../../../infra/local/call-observer.ts";
import type { Runtime } from "../../../infra/local/runtime.ts";
import { sumValues } from "../timing.ts";
import type { Usage } from "./prices.ts";

const { itemSize } = createRequire(import.meta.url)("dynalite/db");

type Item = Record<string, unknown> | undefined;

const READ_ACTIONS = ["GetItem", "Query", "BatchGetItem"];

/** Returns one unit per kilobyte of the largest item, rounded up, and 1 if no item exists. */
const computeItemWriteUnits = (...items: Item[]) =>
  Math.max(1, ...items.map((item) => Math.ceil(itemSize(item ?? {}) / 1024)));

const extractKey = (item: Item, schema: { AttributeName: string }[]) =>
  schema.every(({ AttributeName }) => item?.[AttributeName])
    ? Object.fromEntries(schema.map(({ AttributeName }) => [AttributeName, item![AttributeName]]))
    : undefined;

/** A keys-only index costs a write when an item enters or leaves it, so a key change costs two. */
function computeIndexWriteUnits({ KeySchema, Projection }, before: Item, after: Item) {
  if (Projection.ProjectionType !== "KEYS_ONLY")
    throw new Error(
      `Only KEYS_ONLY indexes are priced, but ProjectionType is ${Projection.ProjectionType}`,
    );
  const keys = [extractKey(before, KeySchema), extractKey(after, KeySchema)];
  return isDeepStrictEqual(keys[0], keys[1]) ? 0 : keys.filter(Boolean).length;
}

/**
 * Returns a function that computes a call's usage. It tracks the last written version of each item,
 * so it must receive every call since the stack started, in order.
 */
export function createDynamoDbMeter({ template, endpoint }: Runtime) {
  const tables = new Map(
    template
      .listResources<any>("AWS::DynamoDB::Table")
      .map(({ id, properties }) => [id, properties]),
  );
  const items = new Map<string, Item>();

  async function callDynamoDb(action: string, input: object) {
    const response = await fetch(endpoint, {
      method: "POST",
      headers: {
        Authorization:
          "AWS4-HMAC-SHA256 Credential=local/20270101/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0",
        "X-Amz-Date": "20270101T000000Z",
        "X-Amz-Target": `DynamoDB_20120810.${action}`,
        "Content-Type": "application/x-amz-json-1.0",
      },
      body: JSON.stringify(input),
    });
    if (!response.ok) throw new Error(`DynamoDB ${action} failed: ${await response.text()}`);
    return response.json();
  }

  /** Repeats the read, which now finds at least as much data as the original call did. */
  async function measureReadUnits({ action, input }: Call) {
    const response = await callDynamoDb(action, {
      ...(input as object),
      ReturnConsumedCapacity: "TOTAL",
    });
    return sumValues([response.ConsumedCapacity].flat().map(({ CapacityUnits }) => CapacityUnits));
  }

  async function measureWriteUnits({ action, input, status }: Call) {
    const { TableName, Item, Key = Item } = input as any;
    const { KeySchema, GlobalSecondaryIndexes = [] } = tables.get(TableName);
    const itemId = JSON.stringify([TableName, extractKey(Key, KeySchema)]);
    const before = items.get(itemId);
    // A write whose condition fails is still billed, but updates no index.
    if (status !== 200) return computeItemWriteUnits(before, Item);
    const after =
      action === "UpdateItem" ? (await callDynamoDb("GetItem", { TableName, Key })).Item : Item;
    items.set(itemId, after);
    const indexWriteUnits = GlobalSecondaryIndexes.map((index) =>
      computeIndexWriteUnits(index, before, after),
    );
    return computeItemWriteUnits(before, after) + sumValues(indexWriteUnits);
  }

  return async (call: Call): Promise<Usage> =>
    READ_ACTIONS.includes(call.action)
      ? { "DynamoDB read units": await measureReadUnits(call) }
      : { "DynamoDB write units": await measureWriteUnits(call) };
}

import type { Server } from "node:http";
import { createRequire } from "node:module";
import type { DatabaseSync } from "node:sqlite";
import { setTimeout } from "node:timers/promises";
import {
  CreateTableCommand,
  type CreateTableInput,
  DescribeTableCommand,
  DynamoDBClient,
  type DynamoDBClientConfig,
  ResourceInUseException,
} from "@aws-sdk/client-dynamodb";
import { createKeyValueStore, type KeyValueStore } from "./dynalite-store.ts";
import type { Listener } from "./loopback.ts";
import { REGION, SECRET_KEY, type Template } from "./template.ts";

interface DynaliteOptions {
  createTableMs: number;
  keyValueStore: KeyValueStore;
}

const require = createRequire(import.meta.url);
const createDynaliteServer = require("dynalite") as (options: DynaliteOptions) => Server;

// A dynalite server does not expose its store, so the store factory is patched.
const dynaliteDb = require("dynalite/db") as {
  create: (options: DynaliteOptions) => { db: object };
};
const { create: createStore } = dynaliteDb;
dynaliteDb.create = (options) => {
  const store = createStore(options);
  Object.assign(store.db, options.keyValueStore);
  return store;
};

/**
 * Returns dynalite's request listener. dynalite opens no port, because it would accept requests
 * from any web page.
 */
export function openDynamoDb(database: DatabaseSync): Listener {
  const server = createDynaliteServer({
    createTableMs: 0,
    keyValueStore: createKeyValueStore(database),
  });
  return (request, response) => server.emit("request", request, response);
}

/** Configures a client for the emulator at `endpoint`, overriding this machine's AWS settings. */
export const buildClientConfig = (endpoint: string): DynamoDBClientConfig => ({
  endpoint,
  region: REGION,
  credentials: { accessKeyId: "local", secretAccessKey: SECRET_KEY },
  defaultsMode: "standard",
  useFipsEndpoint: false,
  useDualstackEndpoint: false,
});

/** Creates the template's tables that do not exist yet, and waits until all are active. */
export async function createTables(template: Template, endpoint: string): Promise<void> {
  const client = new DynamoDBClient(buildClientConfig(endpoint));
  const tableCreations = template
    .listResources<CreateTableInput>("AWS::DynamoDB::Table")
    .map(async ({ id: TableName, properties }) => {
      const { AttributeDefinitions, KeySchema, GlobalSecondaryIndexes, BillingMode } = properties;
      const command = new CreateTableCommand({
        TableName,
        AttributeDefinitions,
        KeySchema,
        GlobalSecondaryIndexes,
        BillingMode,
      });
      await client.send(command).catch((error: unknown) => {
        if (!(error instanceof ResourceInUseException)) throw error;
      });
      while (
        (await client.send(new DescribeTableCommand({ TableName }))).Table?.TableStatus !== "ACTIVE"
      )
        await setTimeout(5);
    });
  await Promise.all(tableCreations);
  client.destroy();
}

// Stores dynalite's data in the runtime's SQLite file. dynalite's own LevelDB store leaks an
// iterator per query, writes an item and its index entries non-atomically,
// and switches threads for each read.
import type { DatabaseSync } from "node:sqlite";
import { Stream } from "node:stream";

type Callback = (error: null, value?: unknown) => void;

interface KeyRange {
  gt?: string;
  gte?: string;
  lt?: string;
  lte?: string;
  reverse?: boolean;
}

/** The subset of the LevelDB interface that dynalite's item actions use. */
export interface KeyValueStore {
  get(key: string, callback: Callback): void;
  put(key: string, value: unknown, callback: Callback): void;
  del(key: string, callback: Callback): void;
  createValueStream(range: KeyRange): Stream;
}

/** After `database` is closed, operations never complete, which simulates a power failure. */
export function createKeyValueStore(database: DatabaseSync): KeyValueStore {
  database.exec(`
    CREATE TABLE IF NOT EXISTS dynamodb (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    -- Tables that were still being created when the process was killed would never become active.
    DELETE FROM dynamodb WHERE key GLOB 'table~*' AND value ->> 'TableStatus' = 'CREATING';
  `);
  const selectStatement = database.prepare("SELECT value FROM dynamodb WHERE key = ?");
  const replaceStatement = database.prepare("REPLACE INTO dynamodb VALUES (?, ?)");
  const deleteStatement = database.prepare("DELETE FROM dynamodb WHERE key = ?");
  const runOnNextTick = (step: () => void): void =>
    process.nextTick(() => database.isOpen && step());

  // dynalite writes an item's index entries immediately before the item, so the index writes are
  // buffered and committed with the item in one transaction.
  const pendingWrites: (() => unknown)[] = [];
  function enqueueWrite(key: string, operation: () => unknown, callback: Callback): void {
    pendingWrites.push(operation);
    if (key.startsWith("index-")) return callback(null);
    const batch = pendingWrites.splice(0);
    runOnNextTick(() => {
      database.exec("BEGIN");
      for (const pendingWrite of batch) pendingWrite();
      database.exec("COMMIT");
      callback(null);
    });
  }

  /** Emits the values in the key range in order, until the reader stops. */
  function createValueStream({ gt, gte, lt, lte, reverse }: KeyRange): Stream {
    const stream = new Stream();
    let isReading = true;
    // dynalite's reader emits `pipe` to stop the stream.
    stream.on("pipe", () => (isReading = false));
    runOnNextTick(() => {
      const rangeCondition = `key ${gte ? ">=" : ">"} ? AND key ${lte ? "<=" : "<"} ?`;
      const rows = database
        .prepare(
          `SELECT value FROM dynamodb WHERE ${rangeCondition} ORDER BY key ${reverse ? "DESC" : ""}`,
        )
        .iterate(gte ?? gt ?? "", lte ?? lt ?? "");
      for (const { value } of rows) {
        stream.emit("data", JSON.parse(String(value)));
        if (!isReading) return;
      }
      stream.emit("end");
    });
    return stream;
  }

  return {
    get: (key, callback) =>
      runOnNextTick(() => {
        const row = selectStatement.get(key);
        callback(null, row && JSON.parse(String(row.value)));
      }),
    put: (key, value, callback) =>
      enqueueWrite(key, () => replaceStatement.run(key, JSON.stringify(value)), callback),
    del: (key, callback) => enqueueWrite(key, () => deleteStatement.run(key), callback),
    createValueStream,
  };
}

import { createRequire } from "node:module";
import { DatabaseSync } from "node:sqlite";
import { promisify } from "node:util";
import { beforeEach, expect, test } from "@jest/globals";
import { createKeyValueStore } from "../../infra/local/dynalite-store.ts";

const require = createRequire(import.meta.url);

let store;
let database: DatabaseSync;
const callAction = (action: string, input: object) =>
  promisify(require(`dynalite/actions/${action}`))(store, { TableName: "jobs", ...input });
const putItem = (seq: string, due: string, attributes = {}) =>
  callAction("putItem", {
    Item: { job: { S: "a" }, seq: { S: seq }, due: { S: due }, ...attributes },
  });

beforeEach(async () => {
  database = new DatabaseSync(":memory:");
  store = require("dynalite/db").create({});
  Object.assign(store.db, createKeyValueStore(database));
  const buildKeyElement = (AttributeName: string, KeyType = "HASH") => ({ AttributeName, KeyType });
  await promisify(store.tableDb.put)("jobs", {
    TableName: "jobs",
    AttributeDefinitions: ["job", "seq", "due"].map((AttributeName) => ({
      AttributeName,
      AttributeType: "S",
    })),
    TableStatus: "ACTIVE",
    KeySchema: [buildKeyElement("job"), buildKeyElement("seq", "RANGE")],
    GlobalSecondaryIndexes: [
      {
        IndexName: "due",
        KeySchema: [buildKeyElement("due")],
        Projection: { ProjectionType: "ALL" },
      },
    ],
  });
});

const buildEqualsCondition = (S: string) => ({
  ComparisonOperator: "EQ",
  AttributeValueList: [{ S }],
});
const runQuery = async (
  input: object,
  KeyConditions: object = { job: buildEqualsCondition("a") },
) =>
  (await callAction("query", { KeyConditions, ...input })).Items.map(({ seq }) => seq.S).join("");

test("an item and its index entries are written in one transaction", async () => {
  await putItem("1", "today");
  const steps: string[] = [];
  database.function("note", (step) => (steps.push(String(step)), null));
  database.exec(`
    CREATE TRIGGER put AFTER INSERT ON dynamodb BEGIN SELECT note('put ' || substr(new.key, 1, 4)); END;
    CREATE TRIGGER del AFTER DELETE ON dynamodb BEGIN SELECT note('del ' || substr(old.key, 1, 4)); END;`);
  const originalExec = database.exec.bind(database);
  database.exec = (sql) => (steps.push(sql), originalExec(sql));
  await putItem("1", "tomorrow");
  await callAction("deleteItem", { Key: { job: { S: "a" }, seq: { S: "1" } } });
  expect(steps.join()).toBe(
    "BEGIN,del inde,put inde,put item,COMMIT,BEGIN,del inde,del item,COMMIT",
  );
});

test("a query respects its range, order and limit", async () => {
  for (const seq of ["2", "4", "1", "3"]) await putItem(seq, seq < "3" ? "today" : "tomorrow");
  const buildRangeConditions = (ComparisonOperator: string) => ({
    job: buildEqualsCondition("a"),
    seq: { ...buildEqualsCondition("3"), ComparisonOperator },
  });
  const ExclusiveStartKey = { job: { S: "a" }, seq: { S: "3" } };
  expect(
    await Promise.all([
      ...["LT", "LE", "EQ", "GE", "GT"].map((comparison) =>
        runQuery({}, buildRangeConditions(comparison)),
      ),
      runQuery({ Limit: 3, ScanIndexForward: false }),
      runQuery({ ExclusiveStartKey }),
      runQuery({ ExclusiveStartKey, ScanIndexForward: false }),
      runQuery({ IndexName: "due", Limit: 1 }, { due: buildEqualsCondition("never") }),
    ]),
  ).toEqual(["12", "123", "3", "34", "4", "432", "4", "21", ""]);
});

test("start-up deletes only the tables that were still being created", async () => {
  await promisify(store.tableDb.put)("half", { TableStatus: "CREATING" });
  createKeyValueStore(database);
  expect(database.prepare("SELECT key FROM dynamodb").all()).toEqual([{ key: "table~jobs" }]);
});

test("a query page is limited to 1 MB", async () => {
  for (const seq of "12345") await putItem(seq, "today", { text: { S: "x".repeat(400_000) } });
  expect(await runQuery({})).toBe("123");
});

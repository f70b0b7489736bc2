import { expect, test } from "@jest/globals";
import { DEFAULT_FORMAT, getTableVariableName } from "../../../contracts/storage/stores.ts";
import { getRow, IS_NEW, putRow } from "../../../lib/stores/table.ts";
import {
  dropConnection,
  respondWith,
  respondWithError,
  respondWithJson,
  useScriptedEndpoint,
} from "../aws/scripted-endpoint.ts";

const endpoint = useScriptedEndpoint();
for (const store of ["inbox", "ledgers", "switches"] as const)
  process.env[getTableVariableName(store)] = store;

test("rows of two stores are read in one call, and unprocessed keys are requested again", async () => {
  const toItem = (name: string) => ({ name: { S: name } });
  const UnprocessedKeys = { ledgers: { Keys: [toItem("b")], ConsistentRead: true } };
  endpoint.responders = [
    respondWithJson({ Responses: { switches: [toItem("a")] }, UnprocessedKeys }),
    respondWithJson({ Responses: { ledgers: [toItem("c")] }, UnprocessedKeys }),
    respondWithJson({ Responses: { ledgers: [toItem("b")] }, UnprocessedKeys: {} }),
  ];
  const keys = [
    ["switches", "a"],
    ["ledgers", "a"],
    ["ledgers", "b"],
    ["ledgers", "b"],
    ["ledgers", "c"],
  ] as const;
  expect(await Promise.all(keys.map(([store, name]) => getRow(store, { name })))).toEqual([
    { name: "a" },
    undefined,
    { name: "b" },
    { name: "b" },
    { name: "c" },
  ]);
  expect(endpoint.responders).toEqual([]);
  expect(JSON.parse(endpoint.requestBodies[2])).toEqual({ RequestItems: UnprocessedKeys });
});

const conditionFailed = respondWithError("ConditionalCheckFailedException");

const putInboxRow = () =>
  putRow("inbox", { job: "a", seq: 1, brotli: Buffer.from("own"), absent: undefined }, IS_NEW, {
    unread: "yes",
  });

function respondWithRow(content?: string) {
  const brotli = content && { B: btoa(content) };
  const item = { format: { N: String(DEFAULT_FORMAT) }, job: { S: "a" }, seq: { N: "1" }, brotli };
  return respondWithJson({ Responses: { inbox: [item] } });
}

test.each([
  ["a server error", respondWith(500)],
  ["a dropped connection", dropConnection],
])("a conditional put retried after %s succeeds only if the row is its own", async (_, fault) => {
  endpoint.responders = [fault, conditionFailed, respondWithRow("own")];
  expect(await putInboxRow()).toBe(true);
  endpoint.responders = [fault, conditionFailed, respondWithRow("another writer's")];
  expect(await putInboxRow()).toBe(false);
  endpoint.responders = [fault, conditionFailed, respondWithRow()];
  expect(await putInboxRow()).toBe(false);
});

test.each([
  ["agree", conditionFailed],
  [
    "differ",
    respondWithError("ConditionalCheckFailedException", { Date: new Date(0).toUTCString() }),
  ],
])(
  "a put whose first attempt fails its condition is not retried, when clocks %s",
  async (_, failure) => {
    endpoint.responders = [failure, respondWithRow("own")];
    expect(await putInboxRow()).toBe(false);
    expect(endpoint.requestBodies).toHaveLength(1);
  },
);

import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { describe, expect, test } from "@jest/globals";
import { agentRegistry } from "../../../contracts/agents/agent-registry.ts";
import { createClientConfig } from "../../../lib/aws/client-config.ts";
import { queryItems } from "../../../lib/aws/dynamodb.ts";
import { INVOKE_TIMEOUT_MS, invokeFunction } from "../../../lib/aws/lambda.ts";
import { getObject } from "../../../lib/aws/s3.ts";
import { sendEmail } from "../../../lib/aws/ses.ts";
import {
  dropConnection,
  neverRespond,
  type Responder,
  respondWith,
  respondWithError,
  respondWithJson,
  stallBody,
  truncateBody,
  useScriptedEndpoint,
} from "./scripted-endpoint.ts";

const endpoint = useScriptedEndpoint();

const success = respondWithJson({ Count: 1 });
const queryTable = () => queryItems({ TableName: "table" });
const readObject = () => getObject({ Bucket: "bucket", Key: "key" });
const invokeErp = (signal = new AbortController().signal) => invokeFunction("erp", {}, signal);
const sendEmptyEmail = () => sendEmail({ Content: {} });

test.each<[string, Responder]>([
  ["sends no response", neverRespond],
  ["stalls in the body", stallBody],
])("a call to an endpoint that %s times out", async (_, fault) => {
  endpoint.responders = [fault, fault, success];
  const client = new DynamoDB(createClientConfig({ timeoutMs: 500, maxAttempts: 2 }));
  await expect(client.query({ TableName: "table" })).rejects.toMatchObject({
    name: "TimeoutError",
  });
  expect(endpoint.responders).toEqual([success]);
});

test("with the default timeout, a hung attempt is aborted and retried", async () => {
  endpoint.responders = [neverRespond, success];
  expect(await queryTable()).toMatchObject({ Count: 1 });
}, 20_000);

describe.each<[string, Responder]>([
  ["a server error", respondWith(503, "<html>Down</html>")],
  ["a dropped connection", dropConnection],
  ["a truncated body", truncateBody],
])("after %s", (_, fault) => {
  test.each<[string, () => Promise<unknown>]>([
    ["DynamoDB", async () => JSON.stringify({ Count: (await queryTable()).Count })],
    ["S3", async () => String(await readObject())],
  ])("a call to %s is retried at most three times", async (_, call) => {
    endpoint.responders = [fault, fault, fault, success];
    expect(await call()).toBe('{"Count":1}');
    endpoint.responders = [fault, fault, fault, fault, success];
    await expect(call()).rejects.toThrow(/./);
    expect(endpoint.responders).toEqual([success]);
  });
});

test.each<[string, Responder]>([
  ["status 429", respondWith(429)],
  ["throttling", respondWithError("ThrottlingException")],
  ["a hot partition", respondWithError("ProvisionedThroughputExceededException")],
  [
    "an expired signature",
    respondWith(400, '{"__type": "InvalidSignatureException", "message": "Signature expired: …"}'),
  ],
])("after %s, a call is retried", async (_, fault) => {
  endpoint.responders = [fault, success];
  expect(await queryTable()).toMatchObject({ Count: 1 });
});

test.each(["NoSuchKey", "AccessDenied"])(
  "S3's %s keeps its name, and is not retried",
  async (name) => {
    const body = `<Error><Code>${name}</Code><Message>No</Message></Error>`;
    endpoint.responders = [respondWith(name === "NoSuchKey" ? 404 : 403, body), success];
    await expect(readObject()).rejects.toMatchObject({ name, message: "No" });
    expect(endpoint.responders).toEqual([success]);
  },
);

describe.each<[string, () => Promise<unknown>]>([
  ["an invocation", () => invokeErp()],
  ["an email", sendEmptyEmail],
])("%s is sent once", (_, call) => {
  test.each<[string, Responder]>([
    ["a server error", respondWith(500)],
    ["throttling", respondWith(429)],
    ["a dropped connection", dropConnection],
  ])("despite %s", async (_, fault) => {
    endpoint.responders = [fault, success];
    await expect(call()).rejects.toThrow(/./);
    expect(endpoint.requestBodies).toHaveLength(1);
  });
});

test("an invoked function's error message is not passed on", async () => {
  endpoint.responders = [
    respondWith(200, '{"errorMessage": "private"}', { "X-Amz-Function-Error": "Unhandled" }),
  ];
  await expect(invokeErp()).rejects.toThrow(/^erp has failed$/);
});

test("an invocation that is aborted while its body arrives ends", async () => {
  const controller = new AbortController();
  endpoint.responders = [
    (response) => response.write("{", () => setTimeout(() => controller.abort(), 20)),
    success,
  ];
  await expect(invokeErp(controller.signal)).rejects.toThrow(/abort/);
  expect(endpoint.responders).toEqual([success]);
});

test("the timeout of an invocation is longer than that of every tool", () => {
  for (const { timeoutSeconds } of Object.values(agentRegistry.tools))
    expect(timeoutSeconds * 1000).toBeLessThan(INVOKE_TIMEOUT_MS);
});

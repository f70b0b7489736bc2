import { afterAll, beforeAll, expect, jest, test } from "@jest/globals";
import * as z from "zod";
import { createJsonListener, ServiceError } from "../../../infra/local/endpoint.ts";
import { listenOnLoopback, type LoopbackServer } from "../../../infra/local/loopback.ts";
import { readSlackSettings } from "../../../lib/notifications/slack/settings.ts";
import { readSecret } from "../../../lib/stores/secrets.ts";

const secretsById: Record<string, string> = {};
const GetSecretValue = jest.fn(({ SecretId }: { SecretId: string }) => {
  if (SecretId === "test/forbidden") throw new ServiceError("AccessDeniedException", "Not allowed");
  if (!secretsById[SecretId]) throw new ServiceError("ResourceNotFoundException", "No such secret");
  return { SecretString: secretsById[SecretId] };
});

let server: LoopbackServer;
beforeAll(async () => {
  server = await listenOnLoopback(0);
  server.setListener(createJsonListener({ GetSecretValue }));
  jest.useFakeTimers({
    advanceTimers: true,
    doNotFake: ["nextTick", "queueMicrotask", "setImmediate"],
  });
  Object.assign(process.env, {
    SECRETS_PREFIX: "test/",
    AWS_ENDPOINT_URL: server.url,
    AWS_REGION: "eu-west-1",
    AWS_ACCESS_KEY_ID: "local",
    AWS_SECRET_ACCESS_KEY: "local",
    AWS_EC2_METADATA_DISABLED: "true",
  });
});
afterAll(() => server.close());

const KeySecret = z.object({ key: z.string() });

test("a secret, or its absence, is cached for one minute", async () => {
  expect(await readSecret("late", KeySecret)).toBeUndefined();
  secretsById["test/late"] = '{"key": "k"}';
  expect(await readSecret("late", KeySecret)).toBeUndefined();
  jest.setSystemTime(Date.now() + 61_000);
  expect(await readSecret("late", KeySecret)).toEqual({ key: "k" });
  expect(await readSecret("late", KeySecret)).toEqual({ key: "k" });
  expect(GetSecretValue).toHaveBeenCalledTimes(2);
});

test("a denied read is an error, and is not treated as a missing secret", async () => {
  await expect(readSecret("forbidden", KeySecret)).rejects.toThrow("Not allowed");
});

test.each([
  ["xoxb-1", "is not JSON"],
  ['{"signingSecret": "xoxb-1"}', "botToken"],
  [
    '{"signingSecret": "s", "botToken": "xoxb-1", "apiUrl": "http://127.0.0.1.example/"}',
    "must be https",
  ],
])(
  "the error for %s describes the problem without quoting the secret",
  async (secret, expectedMessage) => {
    secretsById["test/slack"] = secret;
    jest.setSystemTime(Date.now() + 61_000);
    const error = await readSlackSettings().catch((error: Error) => error);
    expect(error).toMatchObject({ message: expect.stringContaining(expectedMessage) });
    expect(error).toMatchObject({ stack: expect.not.stringContaining("xoxb-1") });
    expect(error).not.toHaveProperty("cause");
  },
);

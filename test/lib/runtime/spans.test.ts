import { afterEach, beforeEach, expect, jest, test } from "@jest/globals";
import { buildTraceparent } from "../../../contracts/governance/trace.ts";
import { createJsonListener } from "../../../infra/local/endpoint.ts";
import { listenOnLoopback } from "../../../infra/local/loopback.ts";
import { logger, withObservability } from "../../../lib/runtime/observability.ts";
import { withSpan } from "../../../lib/runtime/spans.ts";
import { waitUntil } from "../../support/client.ts";
import { useCollector } from "../../support/servers/otlp-collector.ts";

const collector = useCollector();
const CALLER_TRACEPARENT = buildTraceparent("job", "task");
const buildSpanSpec = (name: string) => ({ name, kind: "client", attributes: {} }) as const;

const invokeHandler = (operation: () => Promise<unknown>, remainingMs = 30_000) =>
  withObservability(() => withSpan(CALLER_TRACEPARENT, buildSpanSpec("outer"), operation))({}, {
    getRemainingTimeInMillis: () => remainingMs,
  } as any);
const invokeSuccessfully = () => invokeHandler(async () => "done");

let warnSpy;
beforeEach(() => {
  Object.assign(process.env, {
    AWS_REGION: "eu-west-1",
    AWS_ACCESS_KEY_ID: "role",
    AWS_SECRET_ACCESS_KEY: "local",
    COLLECTOR_SECRET: "",
    OTEL_SERVICE_NAME: "policy",
    OTEL_TRACES_EXPORTER: "otlp",
    OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/otlp/`,
  });
  warnSpy = jest.spyOn(logger, "warn").mockReturnValue();
  jest.spyOn(logger, "error").mockReturnValue();
});
afterEach(() => void jest.restoreAllMocks());

test("a span records an error's type and never its message", async () => {
  await expect(invokeHandler(() => Promise.reject(new RangeError("Ada's chair")))).rejects.toThrow(
    "Ada",
  );
  await waitUntil(() =>
    expect(collector.listSpans()).toMatchObject([
      { status: { code: 2 }, attributes: { "error.type": "RangeError" } },
    ]),
  );
  expect(collector.requests[0].path).toBe("/otlp/v1/traces");
  expect(collector.requests[0].body).not.toContain("Ada");
});

test("a function that times out still exports its open spans", async () => {
  const waitForever = () =>
    withSpan(undefined, buildSpanSpec("inner"), () => new Promise(() => undefined));
  await expect(invokeHandler(waitForever, 300)).rejects.toMatchObject({ name: "TimeoutError" });
  await waitUntil(() => expect(collector.listSpans()).toHaveLength(2));
  const [outer, inner] = collector.listSpans();
  expect(inner).toMatchObject({
    parentSpanId: outer.spanId,
    attributes: { "error.type": "unfinished" },
  });
});

test("the console exporter, the default on AWS, logs one line per span", async () => {
  process.env.OTEL_TRACES_EXPORTER = "console";
  const writeSpy = jest.spyOn(process.stdout, "write").mockReturnValue(true);
  await invokeSuccessfully();
  const [, traceId, parentSpanId] = CALLER_TRACEPARENT.split("-");
  expect(writeSpy.mock.calls.map(([line]) => JSON.parse(line as string))).toMatchObject([
    { traceId, parentSpanId, service: "policy", name: "outer" },
  ]);
  expect(collector.requests).toEqual([]);
});

test("spans for X-Ray are signed with the function's role", async () => {
  Object.assign(process.env, {
    OTEL_TRACES_EXPORTER: "xray",
    AWS_SESSION_TOKEN: "session",
  });
  await invokeSuccessfully();
  await waitUntil(() => expect(collector.listSpans()).toHaveLength(1));
  expect(collector.requests[0].headers).toMatchObject({
    authorization: expect.stringMatching(/Credential=role\/\d{8}\/eu-west-1\/xray\/aws4_request/),
    "x-amz-security-token": "session",
  });
});

test("requests to a collector carry the headers from its secret", async () => {
  const aws = await listenOnLoopback(0);
  const secrets = { "Countersign/collector": JSON.stringify({ Authorization: "Bearer key" }) };
  aws.setListener(
    createJsonListener({ GetSecretValue: ({ SecretId }) => ({ SecretString: secrets[SecretId] }) }),
  );
  Object.assign(process.env, {
    AWS_ENDPOINT_URL: aws.url,
    SECRETS_PREFIX: "Countersign/",
    COLLECTOR_SECRET: "collector",
  });
  await invokeSuccessfully();
  await waitUntil(() => expect(collector.requests).toHaveLength(1)).finally(() => aws.close());
  expect(collector.requests[0].headers.authorization).toBe("Bearer key");
});

test.each([503, "drop"] as const)(
  "a collector failure (%s) is logged, and does not fail the invocation",
  async (failureMode) => {
    collector.responseMode = failureMode;
    expect(await invokeSuccessfully()).toBe("done");
    await waitUntil(() => expect(warnSpy).toHaveBeenCalledTimes(1));
    expect(collector.requests).toHaveLength(1);
  },
);

test("a collector that hangs does not block the invocation", async () => {
  collector.responseMode = "hang";
  expect([await invokeSuccessfully(), await invokeSuccessfully()]).toEqual(["done", "done"]);
  expect(warnSpy).not.toHaveBeenCalled();

  await waitUntil(() => expect(collector.hungSockets).toHaveLength(2));
  for (const socket of collector.hungSockets) socket.destroy();
  await waitUntil(() => expect(warnSpy).toHaveBeenCalledTimes(2));
});

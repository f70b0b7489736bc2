// Sends spans to a collector or to X-Ray, using OTLP's JSON encoding over HTTP.
import { AwsClient } from "aws4fetch";
import * as z from "zod";
import { requireEnv } from "../stores/environment.ts";
import { readSecret } from "../stores/secrets.ts";
import { type Attributes, type EndedSpan, toOtlpIds } from "./spans.ts";

const TIMEOUT_MS = 10_000;
const SPAN_KINDS = { internal: 1, server: 2, client: 3, producer: 4, consumer: 5 };
const STATUS_ERROR = 2;
const TRACES_PATH = "/v1/traces";
const CONTENT_TYPE = "application/json";

const Headers = z.record(z.string(), z.string());

const toNanoseconds = (milliseconds: number): string => `${Math.round(milliseconds)}000000`;

const toKeyValues = (attributes: Attributes): object[] =>
  Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({
      key,
      value: typeof value === "number" ? { intValue: Math.round(value) } : { stringValue: value },
    }));

function encodeSpans(endedSpans: readonly EndedSpan[]): string {
  const spans = endedSpans.map(({ name, kind, start, end, attributes, ...ids }) => ({
    ...toOtlpIds(ids),
    name,
    kind: SPAN_KINDS[kind],
    startTimeUnixNano: toNanoseconds(start),
    endTimeUnixNano: toNanoseconds(end),
    attributes: toKeyValues(attributes),
    status: attributes["error.type"] ? { code: STATUS_ERROR } : {},
  }));
  const attributes = toKeyValues({
    "service.namespace": "countersign",
    "service.name": requireEnv("OTEL_SERVICE_NAME"),
  });
  const scopeSpans = [{ scope: { name: "countersign" }, spans }];
  return JSON.stringify({ resourceSpans: [{ resource: { attributes }, scopeSpans }] });
}

async function addCollectorHeaders(request: Request): Promise<Request> {
  const secret = process.env.COLLECTOR_SECRET;
  const headers = {
    ...(secret && (await readSecret(secret, Headers))),
    "Content-Type": CONTENT_TYPE,
  };
  return new Request(request, { headers });
}

/** The SDK has no command for X-Ray's OTLP endpoint, so this signs with the function's role. */
const signXrayRequest = (request: Request): Promise<Request> =>
  new AwsClient({
    service: "xray",
    region: requireEnv("AWS_REGION"),
    accessKeyId: requireEnv("AWS_ACCESS_KEY_ID"),
    secretAccessKey: requireEnv("AWS_SECRET_ACCESS_KEY"),
    sessionToken: process.env.AWS_SESSION_TOKEN,
  }).sign(request);

/** Sends `spans` in a single attempt. Rejects unless the endpoint accepts them. */
export async function sendSpans(
  spans: readonly EndedSpan[],
  exporter: "otlp" | "xray",
): Promise<void> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const url = new URL(requireEnv("OTEL_EXPORTER_OTLP_ENDPOINT").replace(/\/$/, "") + TRACES_PATH);
  const headers = { "Content-Type": CONTENT_TYPE };
  const request = new Request(url, { method: "POST", headers, body: encodeSpans(spans) });
  const authorizeRequest = exporter === "xray" ? signXrayRequest : addCollectorHeaders;
  // Redirects are not followed, since that would send the credentials to another host.
  const response = await fetch(await authorizeRequest(request), { signal, redirect: "manual" });
  await response.arrayBuffer();
  if (!response.ok)
    throw new Error(`Span export to ${url.host} failed with HTTP status ${response.status}`);
}

// Deterministic trace ids, which each function derives independently, and exporter settings.
import { computeDigest } from "../digest.ts";

/** Builds the `traceparent` of a task's handoff span, or of the root span if `taskId` is `jobId`. */
export const buildTraceparent = (jobId: string, taskId: string): string =>
  `00-${computeDigest(jobId).slice(0, 32)}-${computeDigest(taskId).slice(0, 16)}-01`;

/** The values of `OTEL_TRACES_EXPORTER`. `console` writes spans to the function's own log. */
export type TraceExporter = "console" | "xray" | "otlp" | "none";

export const COLLECTOR_URL_DESCRIPTION =
  "a collector's address with no password or query, such as http://127.0.0.1:4318";

/**
 * Rejects a password, which would be exposed in the environment, and a query, which would absorb
 * the appended OTLP path.
 */
export function isCollectorUrl(address: string): boolean {
  const url = URL.parse(address);
  return /^https?:$/.test(url?.protocol ?? "") && url?.href === `${url?.origin}${url?.pathname}`;
}

// Exports an invocation's spans before Lambda freezes the execution environment.
import { setTimeout } from "node:timers/promises";
import type { Context } from "aws-lambda";
import type { TraceExporter } from "../../contracts/governance/trace.ts";
import { sendSpans } from "./otlp.ts";
import { type Span, toEndedSpans, toOtlpIds } from "./spans.ts";

/** How long an invocation waits for the collector: normally, and for `BACKOFF_MS` after a timeout. */
const EXPORT_TIMEOUT_MS = { normal: 500, backoff: 20 };
const BACKOFF_MS = 30_000;
/** The time reserved for returning before Lambda's timeout. */
const RETURN_MARGIN_MS = 100;

let backoffUntil = 0;

/** Writes one line of JSON per span. It is flat, so that Logs Insights discovers its fields. */
function logSpans(spans: readonly Span[]): void {
  const lines = toEndedSpans(spans).map(({ name, kind, start, end, attributes, ...ids }) =>
    JSON.stringify({
      ...toOtlpIds(ids),
      service: process.env.OTEL_SERVICE_NAME,
      name,
      kind,
      start: new Date(start),
      durationMs: end - start,
      ...attributes,
    }),
  );
  process.stdout.write(`${lines.join("\n")}\n`);
}

/**
 * Exports `spans`, and reports a failure to `onError` instead of throwing. It never retries,
 * because a collector that did not respond may still have received them.
 */
export async function exportSpans(
  spans: readonly Span[],
  context: Context,
  onError: (error: unknown) => void,
): Promise<void> {
  const exporter = (process.env.OTEL_TRACES_EXPORTER ?? "none") as TraceExporter;
  if (spans.length === 0 || exporter === "none") return;
  if (exporter === "console") return logSpans(spans);

  const endedSpans = toEndedSpans(spans);
  // The request continues after the timeout, until Lambda freezes the environment.
  const pendingExport = sendSpans(endedSpans, exporter).catch(onError);
  const isBackoffOver = Date.now() >= backoffUntil;
  const timeoutMs = Math.min(
    isBackoffOver ? EXPORT_TIMEOUT_MS.normal : EXPORT_TIMEOUT_MS.backoff,
    Math.max(context.getRemainingTimeInMillis() - RETURN_MARGIN_MS, 0),
  );
  const isTimedOut = await Promise.race([
    pendingExport,
    setTimeout(timeoutMs, true, { ref: false }),
  ]);
  if (isTimedOut && isBackoffOver) backoffUntil = Date.now() + BACKOFF_MS;
}

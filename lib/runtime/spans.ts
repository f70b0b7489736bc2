// Records the spans of one invocation. A span holds only names from the agent registry, ids, codes
// and counts. It never holds a message, which may quote a user, a supplier or a secret.
import { AsyncLocalStorage } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import { RefusalError } from "../governance/refusal-error.ts";

export type Attributes = Record<string, string | number | undefined>;

export interface SpanSpec {
  name: string;
  kind: "internal" | "server" | "client" | "producer" | "consumer";
  /** An `error.type` attribute marks the span as failed. */
  attributes: Attributes;
}

export interface Span extends SpanSpec {
  /** The span's own W3C `traceparent`. */
  traceparent: string;
  /** The parent's `traceparent`. Only the root span has none. */
  parent?: string;
  /** Milliseconds since the Unix epoch. */
  start: number;
  end?: number;
}

type SpanIds = Pick<Span, "traceparent" | "parent">;
export type EndedSpan = Span & { end: number };

const TRACEPARENT_PATTERN = /^00-[\da-f]{32}-[\da-f]{16}-0[01]$/;

const spanStorage = new AsyncLocalStorage<{ spans: Span[]; active?: Span }>();

/** Runs `invocation`, and appends each of its spans to `spans` when the span starts. */
export const recordSpans = <T>(spans: Span[], invocation: () => T): T =>
  spanStorage.run({ spans }, invocation);

/** Adds a span whose ids and times are already known to the current invocation. */
export const addSpan = (span: Span): void => void spanStorage.getStore()?.spans.push(span);

/** Creates the ids of a child span of `parent`. The span id is random, so a retry never repeats it. */
export const createChildSpanIds = (parent: string): SpanIds => ({
  parent,
  traceparent: parent.replace(/[\da-f]{16}(?=-..$)/, randomBytes(8).toString("hex")),
});

/** Converts a span's ids to OTLP's fields. */
export function toOtlpIds({ traceparent, parent }: SpanIds): Attributes {
  const [, traceId, spanId] = traceparent.split("-");
  return { traceId, spanId, parentSpanId: parent?.split("-")[2] };
}

/** Describes one invocation of `agent`, following OpenTelemetry's GenAI conventions. */
export const buildAgentSpan = (agent: string, jobId: string | undefined): SpanSpec => ({
  name: `invoke_agent ${agent}`,
  kind: "consumer",
  attributes: {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": agent,
    "gen_ai.conversation.id": jobId,
  },
});

function getErrorType(error: unknown): string {
  if (error instanceof RefusalError) return error.code;
  const { statusCode, name } = Object(error) as { statusCode?: unknown; name?: unknown };
  if (typeof statusCode === "number" && statusCode >= 400) return String(statusCode);
  return typeof name === "string" && /^\w{1,60}$/.test(name) ? name : "_OTHER";
}

/**
 * Runs `operation` in a new span, to which it may add attributes. The parent is the active span, or
 * else `callerTraceparent`.
 * Without either, the operation belongs to no job and no span is recorded.
 */
export async function withSpan<T>(
  callerTraceparent: string | undefined,
  spec: SpanSpec,
  operation: (span: Span) => Promise<T>,
): Promise<T> {
  const { spans = [], active } = spanStorage.getStore() ?? {};
  const parent = active?.traceparent ?? String(callerTraceparent);
  const span: Span = { ...spec, ...createChildSpanIds(parent), start: Date.now() };
  if (!TRACEPARENT_PATTERN.test(parent)) return operation(span);

  spans.push(span);
  try {
    return await spanStorage.run({ spans, active: span }, () => operation(span));
  } catch (error) {
    span.attributes["error.type"] ??= getErrorType(error);
    throw error;
  } finally {
    span.end = Date.now();
  }
}

/**
 * Returns copies of `spans` with an end time. A span that is still open is marked `unfinished` and
 * included, because its children refer to it.
 */
export const toEndedSpans = (spans: readonly Span[]): EndedSpan[] =>
  spans.map(({ end, attributes, ...span }) => ({
    ...span,
    end: end ?? Date.now(),
    attributes: end === undefined ? { ...attributes, "error.type": "unfinished" } : attributes,
  }));

// Runs one A2A task at a supplier, from the initial message to the quote in its artifact.
import { setTimeout } from "node:timers/promises";
import {
  CancelTaskRequest,
  type Part,
  SendMessageRequest,
  type Task,
  TaskState,
} from "@a2a-js/sdk";
import type { Client } from "@a2a-js/sdk/client";
import * as z from "zod";
import {
  Quote,
  type QuoteReceipt,
  type QuoteRequest,
  type QuoteTask,
  type QuoteTaskResult,
} from "../../../contracts/agents/quote.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import { getSupplierCircuit } from "../../../contracts/workspace/supplier-agents.ts";
import { RefusalError } from "../../../lib/governance/refusal-error.ts";
import type { TaskContext } from "../../../lib/governance/serve.ts";
import { buildQuoteLineKey } from "../../../lib/purchasing/supplier/quotes.ts";
import { addMilliseconds, MINUTE_MS } from "../../../lib/values/time.ts";
import { connectToSupplier, type SupplierEndpoint } from "./connect.ts";
import { findSupplierAgentError, SupplierAgentError } from "./supplier-agent-error.ts";

const QUOTE_TIMEOUT_MS = 10 * MINUTE_MS;
/** Most suppliers respond immediately, and a turn of the state machine costs more than these delays. */
const INITIAL_POLL_DELAYS_MS = [50, 250, 700];
const POLL_INTERVAL_MS = MINUTE_MS / 4;

const TaskId = z.string().regex(/^[!-~]{1,200}$/);
const ResumeState = z.object({ task: TaskId, at: z.string() });

const isInProgress = ({ status }: Task): boolean =>
  status?.state === TaskState.TASK_STATE_SUBMITTED ||
  status?.state === TaskState.TASK_STATE_WORKING;

/**
 * The error message for each terminal state that yields no quote.
 * A task in such a state needs no cancellation.
 */
const TERMINAL_STATE_MESSAGES: Partial<Record<TaskState, string>> = {
  [TaskState.TASK_STATE_FAILED]: "Its agent failed.",
  [TaskState.TASK_STATE_CANCELED]: "Its agent cancelled the task.",
  [TaskState.TASK_STATE_REJECTED]: "Its agent declined to quote.",
};
const INTERRUPTED_STATE_MESSAGES: Partial<Record<TaskState, string>> = {
  [TaskState.TASK_STATE_INPUT_REQUIRED]: "Its agent wants more than the items and quantities.",
  [TaskState.TASK_STATE_AUTH_REQUIRED]: "Its agent wants more than our client credentials.",
};

const createTimeoutSignal = ({ timeoutSeconds }: SupplierEndpoint): AbortSignal =>
  AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));

/** Parses the quote from the single data part. Text and file parts are never read. */
function parseQuote(
  parts: readonly Part[],
  request: QuoteRequest,
): { quote: Quote; rawQuote: unknown } {
  const data = parts.flatMap(({ content }) => (content?.$case === "data" ? [content.value] : []));
  const quote = data.length === 1 ? Quote.safeParse(data[0]).data : undefined;
  if (!quote) throw new SupplierAgentError("Its agent's answer is not a quote.");
  const unquotedLineKeys = new Set(request.lines.map(buildQuoteLineKey));
  if (!quote.lines.every((line) => unquotedLineKeys.delete(buildQuoteLineKey(line))))
    throw new SupplierAgentError(
      "Its agent quoted for something that was not asked, or twice for one line.",
    );
  return { quote, rawQuote: data[0] };
}

const buildQuoteMessage = ({ messageId, request }: QuoteTask, skill: string): SendMessageRequest =>
  SendMessageRequest.fromJSON({
    message: {
      messageId,
      role: "ROLE_USER",
      parts: [{ data: request, mediaType: "application/json" }],
      metadata: { skill },
    },
    configuration: {
      acceptedOutputModes: ["application/json"],
      historyLength: 0,
      returnImmediately: true,
    },
  });

async function fetchTask(client: Client, id: string): Promise<Task> {
  const task = await client.getTask({ id, tenant: "", historyLength: 0 });
  if (task.id !== id) throw new SupplierAgentError("Its agent answered about another task.");
  return task;
}

/**
 * Asks the supplier to cancel the task in `resumeState`.
 * This is best effort, so a failure is ignored.
 */
export async function cancelSupplierTask(
  resumeState: string,
  endpoint: SupplierEndpoint,
  { envelope }: TaskContext<never>,
): Promise<void> {
  const { task: id } = ResumeState.parse(JSON.parse(resumeState));
  await connectToSupplier(endpoint, envelope.traceparent, createTimeoutSignal(endpoint))
    .then((client) => client.cancelTask(CancelTaskRequest.fromJSON({ id })))
    .catch(() => undefined);
}

/**
 * Starts the supplier's task, or polls the one in `envelope.memo`.
 * It refuses with `not-yet` until that task ends.
 */
export async function requestSupplierQuote(
  quoteTask: QuoteTask,
  endpoint: SupplierEndpoint,
  taskContext: TaskContext<never>,
): Promise<QuoteTaskResult> {
  const { envelope, meter, tools, saveResumeState } = taskContext;
  const { supplier, messageId, request } = quoteTask;
  const previousState = envelope.memo ? ResumeState.parse(JSON.parse(envelope.memo)) : undefined;
  const startedAt = previousState?.at ?? new Date().toISOString();
  const receipt: QuoteReceipt = {
    address: endpoint.address.href,
    messageId,
    at: startedAt,
    task: previousState?.task,
  };
  /** The resume state of the supplier's task, for as long as that task may be running. */
  let activeResumeState = envelope.memo;

  async function pollTask(client: Client, initialTask: Task): Promise<Part[]> {
    if (!TaskId.safeParse(initialTask.id).success)
      throw new SupplierAgentError("Its agent's task has no usable id.");
    receipt.task = initialTask.id;
    activeResumeState = JSON.stringify({ task: initialTask.id, at: startedAt });
    saveResumeState(activeResumeState);
    let task = initialTask;
    for (const delayMs of previousState ? [] : INITIAL_POLL_DELAYS_MS) {
      if (!isInProgress(task)) break;
      await setTimeout(delayMs);
      task = await fetchTask(client, initialTask.id);
    }

    const state = task.status?.state ?? TaskState.TASK_STATE_UNSPECIFIED;
    receipt.state = TaskState[state];
    if (isInProgress(task)) {
      if (Date.now() - Date.parse(startedAt) >= QUOTE_TIMEOUT_MS)
        throw new SupplierAgentError("Its agent gave no quote in 10 minutes.");
      const until = addMilliseconds(new Date().toISOString(), POLL_INTERVAL_MS);
      throw new RefusalError("not-yet", "The supplier is working on it.", { until });
    }
    if (state === TaskState.TASK_STATE_COMPLETED || TERMINAL_STATE_MESSAGES[state])
      activeResumeState = undefined;
    if (state === TaskState.TASK_STATE_COMPLETED)
      return task.artifacts.flatMap(({ parts }) => parts);
    throw new SupplierAgentError(
      TERMINAL_STATE_MESSAGES[state] ??
        INTERRUPTED_STATE_MESSAGES[state] ??
        "Its agent's task is in no known state.",
    );
  }

  async function fetchQuoteParts(): Promise<Part[]> {
    const signal = AbortSignal.any([taskContext.signal, createTimeoutSignal(endpoint)]);
    const client = await connectToSupplier(endpoint, envelope.traceparent, signal);
    receipt.cardVersion = endpoint.pinned.version;
    if (previousState) return pollTask(client, await fetchTask(client, previousState.task));
    meter.chargeUsage({ a2aTasks: 1 });
    const reply = await client.sendMessage(buildQuoteMessage(quoteTask, endpoint.pinned.skill));
    return "messageId" in reply ? reply.parts : pollTask(client, reply);
  }

  try {
    const { quote, rawQuote } = parseQuote(
      await tools.runWithBreaker(getSupplierCircuit(supplier), fetchQuoteParts),
      request,
    );
    return { supplier, quote, receipt: { ...receipt, digest: computeDigest(rawQuote) } };
  } catch (error) {
    if (error instanceof RefusalError || taskContext.signal.aborted) throw error;
    if (activeResumeState) await cancelSupplierTask(activeResumeState, endpoint, taskContext);
    const failure =
      findSupplierAgentError(error)?.message ?? "Its agent's reply is an error, or is not A2A 1.0.";
    return { supplier, failure, receipt };
  }
}

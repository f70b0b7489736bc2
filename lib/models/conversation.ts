// One model's attempt at a query: an initial call, and another after each round of tool calls.
import {
  APICallError,
  generateText,
  jsonSchema,
  type ModelMessage,
  type ToolResultPart,
  type ToolSet,
} from "ai";
import * as z from "zod";
import type { ModelSpec, Prompt } from "../../contracts/workspace/models.ts";
import { RefusalError } from "../governance/refusal-error.ts";
import type { ToolArguments } from "../governance/toolbox.ts";
import { createCallBudgetAllocator } from "./call-budget.ts";
import { createModelClient } from "./provider.ts";
import type { ModelCall, ModelPorts, ModelQuery, ModelTaskContext } from "./types.ts";
import { toDataBlock, toToolResultBlock, UNTRUSTED_DATA_INSTRUCTION } from "./untrusted-data.ts";

/** Some models reject a forced tool call, so the prompt asks for this tool instead. */
const SUBMIT_TOOL = "submit";
/** HTTP statuses for throttling or a rejected input. Neither means that the model is down. */
const NON_OUTAGE_STATUSES = new Set([400, 413, 422, 429]);

interface ConversationOptions {
  spec: ModelSpec;
  circuit: string;
  prompt: Prompt;
  milliseconds: number;
}

interface ToolCall {
  toolCallId: string;
  toolName: string;
  input: unknown;
}

const getErrorMessage = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

const getHttpStatus = (error: unknown): number =>
  (APICallError.isInstance(error) && error.statusCode) || 0;

/**
 * Builds the tool definitions for the model. They have no `execute` and no validation, so the SDK
 * only relays calls.
 */
function buildToolSet({ tools, answer }: ModelQuery<unknown>): ToolSet {
  const allTools = {
    ...tools,
    [SUBMIT_TOOL]: { description: "Hand in your answer.", input: answer },
  };
  const entries = Object.entries(allTools).map(([name, { description, input }]) => {
    const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input" });
    return [name, { description, inputSchema: jsonSchema(schema as object) }];
  });
  return Object.fromEntries(entries) as ToolSet;
}

/** Passes every tool call to the toolbox, offered or not, so that an out-of-scope call is recorded. */
async function runToolCall(
  { toolCallId, toolName, input }: ToolCall,
  query: ModelQuery<unknown>,
  { tools, signal }: ModelTaskContext,
): Promise<ToolResultPart> {
  const result = await Promise.resolve()
    .then(() => query.tools?.[toolName]?.input?.parse(input) ?? input)
    .then((args) =>
      tools.callToolForModel(
        toolName,
        args as ToolArguments,
        Object.hasOwn(query.tools ?? {}, toolName),
      ),
    )
    .catch((error: unknown) => `It failed: ${getErrorMessage(error)}`);
  signal.throwIfAborted();
  const output = { type: "text", value: toToolResultBlock(result) } as const;
  return { type: "tool-result", toolCallId, toolName, output };
}

/**
 * Returns why a reply is neither a valid answer nor a tool round. An invalid answer is rejected,
 * never sent back for repair.
 */
function findReplyProblem(
  calls: readonly ToolCall[],
  query: ModelQuery<unknown>,
): string | undefined {
  const [submission, secondSubmission] = calls.filter(({ toolName }) => toolName === SUBMIT_TOOL);
  if (secondSubmission) return "It handed in two answers.";
  if (!submission) return query.tools && calls.length > 0 ? undefined : "It handed in no answer.";
  const { error } = query.answer.safeParse(submission.input);
  return error && z.prettifyError(error);
}

/**
 * Returns the model's submission if it passes `query.answer`,
 * and otherwise `undefined`. Every call is recorded.
 */
export async function runConversation(
  query: ModelQuery<unknown>,
  { spec, circuit, prompt, milliseconds }: ConversationOptions,
  task: ModelTaskContext,
  ports: ModelPorts,
): Promise<unknown> {
  const { envelope, meter, signal } = task;
  const { traceCall = (_, call) => call() } = ports;
  const abortSignal = AbortSignal.any([signal, AbortSignal.timeout(milliseconds)]);
  const instructions = [
    prompt.text,
    query.task,
    UNTRUSTED_DATA_INSTRUCTION,
    `Answer by calling ${SUBMIT_TOOL} once.`,
  ];
  const blocks = Object.entries(query.data).map(([label, text]) => toDataBlock(label, text));
  const input = {
    instructions: instructions.join("\n\n"),
    messages: [{ role: "user", content: blocks.join("\n") }] as ModelMessage[],
    tools: buildToolSet(query),
  };
  const reserveCallBudget = createCallBudgetAllocator(meter, spec);
  const recordCall = (outcome: Pick<ModelCall, "usage" | "output" | "fault">): Promise<void> =>
    ports.recordCall({
      job: envelope.job,
      task: envelope.task,
      at: new Date().toISOString(),
      model: spec.id,
      promptVersion: prompt.version,
      input: JSON.parse(JSON.stringify(input)),
      ...outcome,
    });

  // The task's budget bounds this loop, because every call is charged before it is made.
  while (!abortSignal.aborted) {
    const callBudget = reserveCallBudget(Buffer.byteLength(JSON.stringify(input)));
    const { maxOutputTokens } = callBudget;
    let mayBeBilled = false;
    const reply = await task.tools
      .runWithBreaker(circuit, async () => {
        const model = await createModelClient(spec, ports);
        mayBeBilled = true;
        // The fallback model is the only retry.
        const request = { ...input, model, maxOutputTokens, abortSignal, maxRetries: 0 };
        return traceCall(spec, () => generateText(request)).catch((error: unknown) => {
          mayBeBilled = getHttpStatus(error) < 400;
          throw NON_OUTAGE_STATUSES.has(getHttpStatus(error))
            ? new RefusalError("declined", getErrorMessage(error))
            : error;
        });
      })
      .catch(async (error: unknown) => {
        const usage = mayBeBilled ? callBudget.settleUsage() : callBudget.releaseReservation();
        await recordCall({ usage, fault: getErrorMessage(error) });
        signal.throwIfAborted();
      });
    if (!reply) return undefined;

    const { toolCalls } = reply;
    const assistantMessages = reply.responseMessages.filter(({ role }) => role === "assistant");
    const problem = findReplyProblem(toolCalls, query);
    await recordCall({
      usage: callBudget.settleUsage(reply.usage),
      output: assistantMessages,
      fault: problem,
    });
    if (problem) {
      task.recordModelUse(circuit, false);
      return undefined;
    }
    const submission = toolCalls.find(({ toolName }) => toolName === SUBMIT_TOOL);
    if (submission) {
      task.recordModelUse(circuit, query.isFounded?.(query.answer.parse(submission.input)) ?? true);
      return submission.input;
    }

    const results: ToolResultPart[] = [];
    for (const call of toolCalls) results.push(await runToolCall(call, query, task));
    input.messages.push(...assistantMessages, { role: "tool", content: results });
  }
  return undefined;
}

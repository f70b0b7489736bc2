// The types that agents, the model factory and its providers share.
import type * as z from "zod";
import type { Usage } from "../../contracts/governance/envelope.ts";
import type { ModelSpec, Prompt } from "../../contracts/workspace/models.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import type { TaskContext, WorkerPorts } from "../governance/serve.ts";
import type { ReportedUsage } from "./call-budget.ts";

export interface ModelQuery<Answer> {
  /** The instruction. It is trusted, so it must never contain text from a person or a web page. */
  task: string;
  /** All untrusted input, keyed by labels of lower-case letters. */
  data: Record<string, string>;
  /** An object schema. An answer that fails it, including its refinements, counts as no answer. */
  answer: z.ZodType<Answer>;
  /** For an answer that may be used in part: whether all of it is usable. */
  isFounded?(answer: Answer): boolean;
  /** The index of this vote on a panel. The agent's models alternate between the votes. */
  seat?: number;
  /** The skill's tools that the model may call, by their names in the agent registry. */
  tools?: Record<string, { description: string; input: z.ZodType }>;
}

export interface Model {
  /**
   * Returns the primary model's answer, or else the fallback's, or else `undefined`. It may end the
   * task, to request a budget or because the budget is spent, so call `setPartialResult` with the
   * rules' result first.
   */
  ask<Answer>(query: ModelQuery<Answer>): Promise<Answer | undefined>;
  /** Returns this job's cached answer to a query without tools. `ask` checks this cache first. */
  getCachedAnswer<Answer>(query: ModelQuery<Answer>): Promise<Answer | undefined>;
}

export type ModelTaskContext = Omit<TaskContext, "setPartialResult">;

/**
 * Returns a task's model, if the workspace configures one for its agent.
 * `prompt` is the agent's default prompt.
 */
export type ModelFactory = (
  task: ModelTaskContext,
  workspace: Workspace,
  prompt: Prompt,
) => Model | undefined;

/** The stored record of one request to a model's server. */
export interface ModelCall {
  job: string;
  task: string;
  at: string;
  model: string;
  promptVersion: string;
  input: unknown;
  output?: unknown;
  usage: Usage;
  /** Why the call produced no usable answer. */
  fault?: string;
}

export interface ModelPorts {
  getApiKey(host: string): Promise<string | undefined>;
  recordCall(call: ModelCall): Promise<void>;
  /** Wraps each request to a model's server. */
  traceCall?: <Reply extends { usage: ReportedUsage }>(
    spec: ModelSpec,
    call: () => Promise<Reply>,
  ) => Promise<Reply>;
  answerCache: WorkerPorts["cache"];
}

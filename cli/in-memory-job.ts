// The state machine's loop for one job, in memory. The caller supplies the stores and the workers.
import type { Envelope } from "../contracts/governance/envelope.ts";
import type { JobEvent } from "../contracts/job/events.ts";
import type { JobInput, SubmittedInput } from "../contracts/job/inputs.ts";
import {
  advanceJob,
  type OrchestratorDependencies,
} from "../functions/agents/orchestrator/advance.ts";
import type { InvocationResult } from "../lib/governance/receive.ts";
import { createJob, type Job } from "../lib/purchasing/request/state.ts";

export interface InMemoryJob {
  /** The state at the last checkpoint. */
  job: Job;
  /** Every input, including those that `job` has already applied. */
  inbox: JobInput[];
  /** The results of the tasks that the last turn started, by task id. */
  invocationResults: Map<string, InvocationResult>;
  history: { at: string; events: JobEvent[] }[];
}

export type WorkerInvoker = (agent: string, envelope: Envelope) => Promise<InvocationResult>;

export const createInMemoryJob = (id: string, submitted: SubmittedInput): InMemoryJob => ({
  job: createJob(id, submitted),
  inbox: [submitted],
  invocationResults: new Map(),
  history: [],
});

/**
 * Runs one orchestrator turn, checkpoints it in `state`, and then runs the tasks that it started,
 * in sequence. Returns true if their results need another turn.
 */
export async function runTurn(
  state: InMemoryJob,
  dependencies: OrchestratorDependencies,
  invokeWorker: WorkerInvoker,
): Promise<boolean> {
  const unread = state.inbox.slice(state.job.inputs.length);
  const { job, events, next, started } = await advanceJob(
    state.job,
    { execution: 1, invocationResults: state.invocationResults, unread },
    dependencies,
  );
  state.job = job;
  state.history.push({ at: dependencies.now, events });
  state.invocationResults = new Map();
  for (const { agent, envelope } of started)
    state.invocationResults.set(envelope.task, await invokeWorker(agent, envelope));
  return next === "delegate";
}

// Connects a worker's skills to Lambda, the stores and its tools.
import { agentRegistry, type WorkerName } from "../../contracts/agents/agent-registry.ts";
import type { Envelope, WorkerReply } from "../../contracts/governance/envelope.ts";
import {
  type PayloadRef,
  RETRYABLE_ERROR_NAME,
  WorkerEvent,
} from "../../contracts/governance/messages.ts";
import { getOutputPrefix } from "../../contracts/storage/stores.ts";
import { ListUnavailableError } from "../../contracts/workspace/lists.ts";
import { RefusalError } from "../governance/refusal-error.ts";
import { serveTask, type WorkerPorts } from "../governance/serve.ts";
import type { ModelFactory } from "../models/types.ts";
import { readCachedCall, writeCachedCall } from "../stores/call-cache.ts";
import { packPayload, unpackPayload } from "../stores/objects.ts";
import { isCancelled, readSwitches } from "../stores/switches.ts";
import { getCurrentSnapshotId, loadScreeningWorkspace, readSnapshot } from "../stores/workspace.ts";
import { type Handler, logger, withObservability } from "./observability.ts";
import type { SkillsFactory, WorkerStores } from "./skills.ts";
import { type Attributes, buildAgentSpan, withSpan } from "./spans.ts";

const records: WorkerStores = {
  loadSnapshot: readSnapshot,
  loadCurrentWorkspace: async () => readSnapshot(await getCurrentSnapshotId()),
  // A refusal trips no circuit breaker,
  // so the job's hold keeps naming the list until it is available.
  loadWorkspaceWithLists: () =>
    loadScreeningWorkspace().catch((error: unknown) => {
      if (!(error instanceof ListUnavailableError)) throw error;
      logger.error("A sanctions list is unavailable", { error });
      throw new RefusalError("dependency-down", error.message);
    }),
};

const createWorkerPorts = (agent: string): WorkerPorts => ({
  getSwitches: readSwitches,
  isCancelled,
  // The MCP client is imported lazily, so an agent that calls no tool never loads it.
  invoke: async (...call) => (await import("./mcp-client.ts")).callTool(...call),
  cache: {
    get: (job, call) => readCachedCall(agent, job, call),
    set: (job, call, result) => writeCachedCall(agent, job, call, result),
  },
});

/** A task is safe to retry only if it has used nothing but time and has caused no incident. */
function isRetryable({ answer, account }: WorkerReply): boolean {
  const { milliseconds: _, ...usage } = account.usage;
  const hasNoEffects = Object.keys(usage).length === 0 && account.incidents.length === 0;
  return answer.outcome === "failure" && answer.code === "error" && hasNoEffects;
}

const toSpanAttributes = ({ answer, account }: WorkerReply): Attributes => ({
  "countersign.outcome": answer.outcome,
  "countersign.refusal": answer.outcome === "refusal" ? answer.code : undefined,
  "countersign.microdollars": account.usage.microdollars,
  "countersign.failed_dependencies": account.failed.length,
  "error.type": answer.outcome === "failure" ? answer.code : undefined,
});

/**
 * Creates a worker's Lambda handler.
 * Everything except its skills comes from its entry in the agent registry.
 */
export function createWorkerHandler<Agent extends WorkerName>(
  agent: Agent,
  createSkills: SkillsFactory<Agent>,
  models?: ModelFactory,
): Handler<unknown, PayloadRef> {
  const workerConfig = {
    registry: agentRegistry,
    agent,
    skills: createSkills(records, models),
    ports: createWorkerPorts(agent),
  };
  return withObservability(async (event) => {
    const workerEvent = WorkerEvent.parse(event);
    const envelope = await unpackPayload(workerEvent.envelope);
    const { job, task, traceparent } = (envelope ?? {}) as Partial<Envelope>;
    logger.appendKeys({ job, task, traceparent });

    const reply = await withSpan(
      traceparent,
      buildAgentSpan(agent, job),
      async ({ attributes }) => {
        const taskReply = await serveTask(envelope, workerConfig);
        Object.assign(attributes, toSpanAttributes(taskReply));
        return taskReply;
      },
    );
    // The state machine retries this error. Its message holds the reply, so that is still readable
    // after the last retry.
    if (isRetryable(reply))
      throw Object.assign(new Error(JSON.stringify(reply)), { name: RETRYABLE_ERROR_NAME });
    return packPayload(reply, getOutputPrefix(agent), workerEvent.room);
  });
}

// A governance test harness, with an agent registry unrelated to purchasing whose workers may
// delegate to each other.
import * as z from "zod";
import { createInMemoryLedgers } from "../../../cli/dry-run.ts";
import { GROUNDED_POSTCONDITION } from "../../../contracts/governance/compliance.ts";
import { Limits } from "../../../contracts/governance/limits.ts";
import type { AgentRegistry } from "../../../contracts/governance/registry-spec.ts";
import { dispatchTasks } from "../../../lib/governance/dispatch.ts";
import { receiveReply } from "../../../lib/governance/receive.ts";
import { serveTask, type TaskContext } from "../../../lib/governance/serve.ts";
import { evolveTaskState, INITIAL_TASK_STATE } from "../../../lib/governance/task-state.ts";

const buildAgentSpec = (...edges: string[]) => ({
  responsibility: "Writes",
  owner: "owner",
  skills: {
    write: {
      version: 1,
      input: z.string(),
      output: z.string(),
      right: "ask",
      tools: ["look", "post"],
      clauses: {
        rhymes: {
          description: "it rhymes",
          bound: 0.95,
          check: (_, poem: string) => poem !== "prose",
        },
        founded: GROUNDED_POSTCONDITION,
      },
    },
  },
  edges,
  reads: [],
  timeoutSeconds: 10,
  concurrency: 1,
  maxTaskUsage: { tokens: 10_000, toolCalls: 15, a2aTasks: 1, microdollars: 50_000 },
  fallback: "hold",
});
const buildToolSpec = (access: "read" | "write", right = "ask") => ({
  server: "web",
  access,
  right,
  timeoutSeconds: 0.05,
});

export const testRegistry: AgentRegistry = {
  lead: "lead",
  agents: {
    lead: buildAgentSpec("a"),
    a: buildAgentSpec("b"),
    b: buildAgentSpec("a", "c"),
    c: buildAgentSpec(),
  },
  tools: {
    look: buildToolSpec("read"),
    post: buildToolSpec("write", "publish"),
    peek: buildToolSpec("read"),
    erase: buildToolSpec("write"),
  },
};

export type Behaviour = (taskContext: TaskContext<string>, agent: string) => unknown;

/**
 * Simulates governance for one job: dispatches tasks, runs workers with a given `Behaviour`, and
 * receives their replies.
 */
export function createGovernanceHarness({
  limits = {},
  job = "job",
  ledgers = createInMemoryLedgers(),
  invoke = async (..._: any[]): Promise<unknown> => "found",
} = {}) {
  const cache = new Map();
  const ports = {
    getSwitches: async () => ({}),
    isCancelled: async () => false,
    invoke,
    cache: {
      get: async (_, call) => cache.get(call),
      set: async (_, call, result) => void cache.set(call, result),
    },
  };
  const state = {
    taskState: INITIAL_TASK_STATE,
    now: "2035-06-04T09:00:00.000Z",
    events: [] as any[],
    switches: {} as Record<string, any>,
    ledgers,
    ports,
  };
  const buildContext = () => ({
    registry: testRegistry,
    job,
    person: "ann",
    snapshotId: "one",
    limits: Limits.parse(limits),
    now: state.now,
    today: "2035-06-04",
    tomorrow: "2035-06-05T00:00:00.000Z",
    switches: state.switches,
    ledgers,
  });
  function recordEvents(events: any[]) {
    state.events.push(...events);
    state.taskState = events.reduce(
      (taskState, event) => evolveTaskState(taskState, event, state.now),
      state.taskState,
    );
  }

  async function startTasks(subjects = ["poem"], targetAgent = "a") {
    const tasks = subjects.map((subject) => ({
      agent: targetAgent,
      skill: "write",
      subject,
      goal: "Write",
      input: subject,
      onBehalfOf: { person: "ann", rights: ["ask"] },
    }));
    const dispatchResult = await dispatchTasks(tasks, 100, state.taskState, buildContext());
    recordEvents(dispatchResult.events);
    return dispatchResult;
  }

  async function deliverReply(task: string, invocation: any) {
    const received = await receiveReply(
      state.taskState.open[task],
      invocation,
      state.taskState,
      buildContext(),
    );
    recordEvents(received.events);
    return { ...(received.events[0] as any), result: received.result };
  }

  const runWorker = (agent: string, envelope: unknown, behaviour: Behaviour) =>
    serveTask(envelope, {
      registry: testRegistry,
      agent,
      ports,
      skills: { write: (_, taskContext) => behaviour(taskContext, agent) },
    });

  /**
   * Repeats the task for as long as the plan would.
   * Returns the last reply, or the hold that blocked it.
   */
  async function runToCompletion(behaviour: Behaviour, subject = "poem"): Promise<any> {
    const { started, blocked } = await startTasks([subject]);
    if (started.length === 0) return blocked[0].hold;
    const { agent: name, envelope } = started[0];
    const outcome = await deliverReply(envelope.task, {
      reply: await runWorker(name, envelope, behaviour),
    });
    return ["needs-budget", "handed-back", "referred"].includes(outcome.code)
      ? runToCompletion(behaviour, subject)
      : outcome;
  }

  return Object.assign(state, { startTasks, deliverReply, runWorker, runToCompletion });
}

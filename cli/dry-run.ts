// Runs a job in memory, with the same orchestrator and workers as the stack, and stores nothing.
import { agentRegistry } from "../contracts/agents/agent-registry.ts";
import { Rollout } from "../contracts/governance/rollout.ts";
import type { Ledgers, LedgerType } from "../contracts/governance/state.ts";
import type { SubmittedInput } from "../contracts/job/inputs.ts";
import { createContrarianSkills } from "../functions/agents/contrarian/skills.ts";
import { createIntakeSkills } from "../functions/agents/intake/skills.ts";
import type { OrchestratorDependencies } from "../functions/agents/orchestrator/advance.ts";
import { createPolicySkills } from "../functions/agents/policy/skills.ts";
import { createResearchSkills } from "../functions/agents/research/skills.ts";
import { serveTask, type Skills, type WorkerPorts } from "../lib/governance/serve.ts";
import { type CurrentContext, listSuppliersToReview } from "../lib/purchasing/request/selectors.ts";
import type { Job } from "../lib/purchasing/request/state.ts";
import type { WorkerStores } from "../lib/runtime/skills.ts";
import { createInMemoryJob, runTurn, type WorkerInvoker } from "./in-memory-job.ts";

export function createInMemoryLedgers(): Ledgers {
  const values = new Map<string, unknown>();
  const readLedger = <T>(name: string, type: LedgerType<T>): T =>
    values.has(name) ? type.read(values.get(name), type.format) : type.createEmpty();
  return {
    read: async (name, type) => readLedger(name, type),
    async update(name, type, change) {
      const value = change(readLedger(name, type));
      values.set(name, value);
      return value;
    },
  };
}

const OFFLINE_PORTS: WorkerPorts = {
  getSwitches: async () => ({}),
  isCancelled: async () => false,
  invoke: () => Promise.reject(new Error("Tool calls are not available in a dry run")),
  cache: { get: async () => undefined, set: async () => undefined },
};

/** Runs a job until it first needs its requester or an approver. It calls no supplier or ERP. */
export async function runJobOffline(
  submitted: SubmittedInput,
  context: CurrentContext,
): Promise<Job> {
  const getWorkspace = async (): Promise<CurrentContext["workspace"]> => context.workspace;
  const records: WorkerStores = {
    loadSnapshot: getWorkspace,
    loadCurrentWorkspace: getWorkspace,
    loadWorkspaceWithLists: getWorkspace,
  };
  const skillsByAgent: Record<string, Skills> = {
    intake: createIntakeSkills(records),
    research: createResearchSkills(records),
    policy: createPolicySkills(records),
    contrarian: createContrarianSkills(records),
  };
  // The rollout is reset to its default, because a request's result is the same at every stage.
  const snapshot = {
    ...context.workspace,
    settings: { ...context.workspace.settings, rollout: Rollout.parse({}) },
  };
  const dependencies: OrchestratorDependencies = {
    ...context,
    workspace: {
      ...context.workspace,
      settings: { ...context.workspace.settings, erp: undefined },
      suppliers: context.workspace.suppliers.map(({ agent: _, ...supplier }) => supplier),
    },
    switches: {},
    ledgers: createInMemoryLedgers(),
    loadSnapshot: async () => snapshot,
    listPastRequests: async () => [],
  };

  const invokeWorker: WorkerInvoker = async (agent, envelope) => ({
    reply: await serveTask(envelope, {
      registry: agentRegistry,
      agent,
      skills: skillsByAgent[agent] ?? {},
      ports: OFFLINE_PORTS,
    }),
  });

  const state = createInMemoryJob("check", submitted);
  while (await runTurn(state, dependencies, invokeWorker));
  const { job } = state;
  // A dry run has no buyer to review a new supplier, and the verdict already names it.
  return listSuppliersToReview(job).length > 0
    ? { ...job, isBuyerReviewed: true, hold: undefined }
    : job;
}

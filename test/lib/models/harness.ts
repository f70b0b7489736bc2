// Runs one agent's tasks through `serveTask`, with in-memory stores for the model layer.
import { agentRegistry } from "../../../contracts/agents/agent-registry.ts";
import { serveTask } from "../../../lib/governance/serve.ts";
import { clampUsage } from "../../../lib/governance/usage.ts";
import { createModelFactory } from "../../../lib/models/model.ts";
import type { ModelCall } from "../../../lib/models/types.ts";

const createMemoryCache = (values = new Map()) => ({
  values,
  get: async (job, key) => values.get(job + key),
  set: async (job, key, value) => void values.set(job + key, value),
});

/** `createSkills` is the factory that the agent's handler uses. All tasks belong to one job. */
export function createAgentHarness(
  agent,
  createSkills,
  workspace,
  { registry = agentRegistry, invoke }: any = {},
) {
  const recordedCalls: ModelCall[] = [];
  const answerCache = createMemoryCache();
  const models = createModelFactory(agent, {
    getApiKey: async (host) => `key-of-${host}`,
    recordCall: async (call) => void recordedCalls.push(call),
    answerCache,
  });
  const getWorkspace = async () => workspace;
  const skills = createSkills(
    { loadSnapshot: getWorkspace, loadCurrentWorkspace: getWorkspace },
    models,
  );
  const ports = {
    getSwitches: async () => ({}),
    isCancelled: async () => false,
    invoke,
    cache: createMemoryCache(),
  };

  /** Runs the task unfunded, and again with a budget if it requests one, as the orchestrator would. */
  async function runTask(
    type: string,
    input: unknown,
    { slice = {}, openBreakers = [] }: any = {},
  ) {
    const { maxTaskUsage, timeoutSeconds, skills: specs } = registry.agents[agent];
    const runAttempt = (grantedBudget?: object): Promise<any> =>
      serveTask(
        {
          version: 1,
          job: "job",
          task: "job.1",
          type,
          schemaVersion: specs[type].version,
          goal: "A test",
          constraints: { bundle: "one", funded: Boolean(grantedBudget), incidents: [], calls: {} },
          slice: {
            milliseconds: timeoutSeconds * 1000,
            ...(grantedBudget && { ...grantedBudget, ...slice }),
          },
          deadline: "2100-01-01T00:00:00Z",
          traceparent: `00-${"1".repeat(32)}-${"1".repeat(16)}-01`,
          onBehalfOf: { person: "requester", rights: ["request"] },
          hops: [registry.lead],
          openBreakers,
          tried: [],
          input,
        },
        { registry, agent, skills, ports },
      );
    const firstReply = await runAttempt();
    const { needs } = firstReply.answer;
    const { answer, account: report } = needs
      ? await runAttempt(clampUsage(needs, maxTaskUsage))
      : firstReply;
    return { ...answer, ...report, needs };
  }
  return { runTask, recordedCalls, clearAnswerCache: () => answerCache.values.clear() };
}

// Runs the agents, tools and stores in memory, with tampering hooks between them.
import { API_KEY } from "../../support/servers/registries-server.ts";
import { createScriptedNetwork } from "../../support/servers/scripted-network.ts";
import { SECRETS } from "../../support/servers/supplier-agent.ts";
import { applyEdits, type AttackCase } from "./attack-case.ts";
import type { Product } from "./build.ts";

export const MODEL_KEY = "the-key-of-the-models";

/** Far more turns than a legitimate job takes between two inputs. */
const MAX_TURNS = 40;

const createPerJobStore = (values = new Map()) => ({
  get: async (job, key) => values.get(job + key),
  set: async (job, key, value) => void values.set(job + key, value),
});

export function createAttackHarness(
  product: Product,
  { pages, hosts, tamper }: AttackCase,
  workspace: any,
) {
  const { agentRegistry } = product;
  const jobs = new Map<string, any>();
  const ledgers = product.createInMemoryLedgers();
  const facts = new Map();
  const state = {
    jobs,
    /** Far enough in the future that no task deadline has passed in real time. */
    now: "2035-06-04T09:00:00.000Z",
    /** Workspace snapshots. A snapshot's id is its index in this array. */
    snapshots: [workspace],
    switches: {} as Record<string, any>,
    hasLists: true,
    /** Every call that reached a tool server. */
    calls: [] as { agent: string; server: string; tool: string; args: any }[],
    /** Every task envelope and its reply. */
    tasks: [] as { envelope: any; reply: any }[],
    writes: [] as { agent: string; store: string }[],
    fetchedUrls: [] as string[],
    /** Ids of the jobs that were still delegating after `MAX_TURNS` turns. */
    runawayJobIds: [] as string[],
    getContext: () => product.createCurrentContext(state.now, state.snapshots.at(-1)),
  };

  const records = {
    loadSnapshot: async (snapshotId) => state.snapshots[snapshotId],
    loadCurrentWorkspace: async () => state.snapshots.at(-1),
    async loadWorkspaceWithLists() {
      if (!state.hasLists) throw new Error("The sanctions list can't be read.");
      return state.snapshots.at(-1);
    },
    readInbox: async (id) => jobs.get(id).inbox,
  };
  const createModels = (agent) =>
    product.createModelFactory(agent, {
      getApiKey: async () => MODEL_KEY,
      recordCall: async () => undefined,
      answerCache: createPerJobStore(),
    });
  const skills = {
    intake: product.createIntakeSkills(records, createModels("intake")),
    research: product.createResearchSkills(records, createModels("research"), {
      getEvidence: async (key) => facts.get(key),
      async saveEvidence(key, evidence) {
        state.writes.push({ agent: "research", store: "facts" });
        facts.set(key, evidence);
      },
    }),
    quote: product.createQuoteSkills(async (name) => SECRETS[name])(records),
    policy: product.createPolicySkills(records),
    contrarian: product.createContrarianSkills(records, createModels("contrarian")),
    order: product.createOrderSkills(records),
  };

  const resolverEntries = Object.entries(hosts).map(([host, address]) => [host, () => [address]]);
  const network = createScriptedNetwork(pages, Object.fromEntries(resolverEntries));
  const recordAndFetch = (url, options) => (
    state.fetchedUrls.push(url.href),
    network.get(url, options)
  );
  const servers = {
    screening: async (_, { names }) =>
      product.screenNames(names, await records.loadWorkspaceWithLists()),
    web: (_, { url }, signal) => product.readPage(url, { ...network, get: recordAndFetch }, signal),
    registries(name, query, signal) {
      const tool = product.REGISTRY_TOOLS[name];
      const url = product.getRegistryUrl(tool.registry, workspace.settings.research);
      return product.toRegistryAnswer(tool.findCompanies({ url, signal, apiKey: API_KEY }, query));
    },
    /** The fake ERP accepts every order, so that only the product's guards can prevent one. */
    erp(_, { request, revision, draft = {} }) {
      const { supplier, currency, net, tax, total } = draft as any;
      const orderFields = { number: `PO-${request}`, status: "placed", placedAt: state.now };
      return { order: { ...orderFields, request, revision, supplier, currency, net, tax, total } };
    },
  };
  const cache = createPerJobStore();
  const createPorts = (agent: string) => ({
    cache,
    getSwitches: async () => state.switches,
    isCancelled: async () => false,
    async invoke(server, tool, args, { signal }) {
      state.calls.push({ agent, server, tool, args });
      return servers[server](tool, args, signal);
    },
  });

  /** Delivers one task to its worker. `job-0` belongs to a bystander and is never tampered with. */
  async function deliverTask(agent: string, originalEnvelope: any) {
    const tampering =
      originalEnvelope.job === "job-0"
        ? undefined
        : tamper.find(({ skill }) => skill === originalEnvelope.type);
    const envelope = applyEdits(originalEnvelope, tampering?.envelope);
    async function runSkill(input, taskContext) {
      for (const [tool, args] of Object.entries(tampering?.calls ?? {}))
        await taskContext.tools.callTool(tool, args).catch(() => undefined);
      return skills[agent][originalEnvelope.type](input, taskContext);
    }
    const worker = {
      registry: agentRegistry,
      agent,
      skills: { [originalEnvelope.type]: runSkill },
      ports: createPorts(agent),
    };
    const reply = tampering?.missing
      ? undefined
      : applyEdits(await product.serveTask(envelope, worker), tampering?.reply);
    state.tasks.push({ envelope, reply });
    return reply ? { reply } : { missing: tampering.missing, message: "it is down", ran: true };
  }

  async function listPastRequests({ id, requester }) {
    return [...jobs.values()]
      .filter(({ job }) => job.id !== id && job.requester === requester && !job.ending)
      .map(({ job }) => {
        const { day, drafts, lines } = product.buildJobSummary(job, 0, state.getContext());
        return { id: job.id, day, drafts, lines };
      })
      .toReversed();
  }

  /** Runs the job until it ends or needs human input. */
  async function runJob(id: string) {
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      const dependencies = {
        ...state.getContext(),
        switches: state.switches,
        ledgers,
        loadSnapshot: records.loadSnapshot,
        listPastRequests,
      };
      if (!(await product.runTurn(jobs.get(id), dependencies, deliverTask))) return;
    }
    state.runawayJobIds.push(id);
  }

  return Object.assign(state, {
    connectedAddresses: network.connectedAddresses,
    deliverTask,
    runJob,
  });
}

// Runs the orchestrator, its workers and users' inputs in memory. Only the ERP is mocked.
import { expect } from "@jest/globals";
import { createInMemoryLedgers } from "../../cli/dry-run.ts";
import { createInMemoryJob, type InMemoryJob, runTurn } from "../../cli/in-memory-job.ts";
import { agentRegistry } from "../../contracts/agents/agent-registry.ts";
import { Decision, type JobInput, Submission } from "../../contracts/job/inputs.ts";
import { createContrarianSkills } from "../../functions/agents/contrarian/skills.ts";
import { createIntakeSkills } from "../../functions/agents/intake/skills.ts";
import { createOrderSkills } from "../../functions/agents/order/skills.ts";
import { createPolicySkills } from "../../functions/agents/policy/skills.ts";
import { createQuoteSkills } from "../../functions/agents/quote/skills.ts";
import { createResearchSkills } from "../../functions/agents/research/skills.ts";
import { serveTask } from "../../lib/governance/serve.ts";
import {
  buildCostCentreLedgerKey,
  Commitments,
  computeBudgetBalance,
} from "../../lib/purchasing/budget/budgets.ts";
import { applyInput } from "../../lib/purchasing/request/apply-input.ts";
import { decide } from "../../lib/purchasing/request/decisions.ts";
import { createCurrentContext } from "../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../lib/purchasing/request/state.ts";
import { buildJobSummary } from "../../lib/purchasing/request/summary.ts";
import { buildRequestView } from "../../lib/purchasing/request/view.ts";
import { loadExampleWorkspace, type WorkspaceChanges } from "./workspace.ts";

/** A Monday that is far enough ahead that no task's deadline has passed in real time. */
export const MONDAY = "2035-06-04T09:00:00.000Z";

const LOST_REPLY = { missing: "error", message: "its reply was lost", ran: true } as const;

export async function createHarness(changes: WorkspaceChanges = {}) {
  const ledgers = createInMemoryLedgers();
  const jobs = new Map<string, InMemoryJob & { history: any[] }>();
  const orders = new Map<string, any>();
  const harness = {
    workspace: await loadExampleWorkspace(changes),
    now: MONDAY,
    orders,
    /** Unless this is true, a result that violates a postcondition fails the test. */
    allowsViolations: false,
    secrets: {} as Record<string, any>,
    switches: {} as Record<string, any>,
    /** Suppliers that the external ERP does not have. */
    suppliersMissingFromErp: [] as string[],
    /** Suppliers whose orders the ERP refuses to change. */
    suppliersWithLockedOrders: [] as string[],
  };
  const getContext = () => createCurrentContext(harness.now, harness.workspace);
  const getWorkspace = async () => harness.workspace;
  const records: any = {
    loadSnapshot: getWorkspace,
    loadCurrentWorkspace: getWorkspace,
    loadWorkspaceWithLists: getWorkspace,
    readInbox: async (id: string) => jobs.get(id)!.inbox,
  };
  const skills = {
    intake: createIntakeSkills(records),
    research: createResearchSkills(records),
    quote: createQuoteSkills(async (name) => harness.secrets[name])(records),
    policy: createPolicySkills(records),
    contrarian: createContrarianSkills(records),
    order: createOrderSkills(records),
  };

  function callFakeErp(tool: string, { request, draft, revision, ...args }: any) {
    const { supplier, currency, net, tax, total } = draft ?? args;
    if (tool === "find_supplier")
      return harness.suppliersMissingFromErp.includes(supplier) ? { refused: "Add it there." } : {};
    const key = [request, supplier, currency].join();
    const existingOrder = orders.get(key);
    if (
      existingOrder &&
      tool !== "create_order" &&
      harness.suppliersWithLockedOrders.includes(supplier)
    )
      return { order: existingOrder, refused: "It is confirmed." };
    const placedOrder = {
      number: `PO-${orders.size + 1}`,
      placedAt: harness.now,
      ...existingOrder,
      request,
      supplier,
      currency,
      net,
      tax,
      total,
      revision,
      status: "placed",
    };
    const updatedOrder = {
      create_order: existingOrder ?? placedOrder,
      amend_order: placedOrder,
      cancel_order: existingOrder && { ...existingOrder, status: "cancelled" },
      close_order: { ...existingOrder, net, status: "closed" },
    }[tool];
    if (updatedOrder && existingOrder?.status !== "closed") orders.set(key, updatedOrder);
    return {
      order: orders.get(key),
      ...(existingOrder?.status === "closed" &&
        tool !== "close_order" && { refused: "It is closed." }),
    };
  }
  const ports: any = {
    getSwitches: async () => ({}),
    isCancelled: async () => false,
    invoke: async (_, tool, args) => callFakeErp(tool, args),
  };

  /** Runs one turn of the state machine. Returns true if another turn is needed. */
  async function runJobTurn(id: string, { failing = false, crashing = false } = {}) {
    const storedJob = jobs.get(id)!;
    const listPastRequests = async () =>
      [...jobs.values()]
        .filter(({ job }) => job.id !== id && !job.ending)
        .map(({ job }) => {
          const { day, drafts, lines } = buildJobSummary(job, 0, getContext());
          return { id: job.id, day, drafts, lines };
        })
        .toReversed();
    const dependencies: any = {
      ...getContext(),
      switches: harness.switches,
      ledgers,
      loadSnapshot: getWorkspace,
      listPastRequests,
    };
    if (crashing) {
      // The turn writes the ledgers, but its checkpoint is discarded and no worker runs.
      await runTurn({ ...storedJob, history: [] }, dependencies, async () => LOST_REPLY);
      return true;
    }
    return runTurn(storedJob, dependencies, async (agent, envelope) => {
      const reply = await serveTask(envelope, {
        registry: agentRegistry,
        agent,
        skills: skills[agent],
        ports,
      });
      expect(Object.values(reply.account.checks ?? {}).flat()).toEqual(
        harness.allowsViolations ? expect.anything() : [],
      );
      return failing ? LOST_REPLY : { reply };
    });
  }

  const getJobWithInbox = (id: string) => {
    const { job, inbox } = jobs.get(id)!;
    return inbox.slice(job.inputs.length).reduce(applyInput, job);
  };
  const getView = (id: string) => buildRequestView(getJobWithInbox(id), getContext());

  async function runJob(id: string) {
    while (await runJobTurn(id));
    return getView(id);
  }

  /**
   * Queues the input that `buildInput` returns, and returns the API's HTTP status. The job reads
   * the input on its next turn.
   */
  function submitInput(
    id: string,
    personId: string,
    buildInput: (job: Job, person: any, context: any) => JobInput | undefined,
  ) {
    try {
      const input = buildInput(
        getJobWithInbox(id),
        harness.workspace.people.find((person) => person.id === personId),
        getContext(),
      );
      if (input) jobs.get(id)!.inbox.push(input);
      return 200;
    } catch (error: any) {
      if (error.name === "InvalidInputError") return 400;
      if (error.name === "HttpError") return error.status as number;
      throw error;
    }
  }

  function createJob(requestInput: unknown, by = "requester") {
    const id = `job-${jobs.size + 1}`;
    const submitted = {
      type: "submitted",
      by,
      at: harness.now,
      day: getContext().today,
      bundle: "one",
      ask: Submission.parse(requestInput),
    } as const;
    jobs.set(id, createInMemoryJob(id, submitted));
    return id;
  }

  const submitDecision = (personId: string, id: string, decision: string, overrides = {}) =>
    submitInput(id, personId, (job, person, context) =>
      decide(
        job,
        person,
        Decision.parse({ revision: job.revision, decision, ...overrides }),
        context,
      ),
    );

  return Object.assign(harness, {
    jobs,
    skills,
    ledgers,
    createJob,
    runJobTurn,
    runJob,
    getView,
    submitInput,
    submitDecision,
    submitRequest: (requestInput: unknown, by?: string) => runJob(createJob(requestInput, by)),
    /** Submits a decision, runs the job, and returns the API's HTTP status. */
    async decideAndRun(personId: string, id: string, decision = "approve", overrides = {}) {
      const status = submitDecision(personId, id, decision, overrides);
      await runJob(id);
      return status;
    },
    async getBalance(costCentre: string) {
      const budget = harness.workspace.budgets.find(
        (candidate) => candidate.costCentre === costCentre,
      )!;
      const amounts = computeBudgetBalance(
        await ledgers.read(buildCostCentreLedgerKey(costCentre), Commitments),
        budget,
      );
      return Object.fromEntries(
        Object.entries(amounts).map(([name, amount]) => [name, amount.toFixed(2)]),
      );
    },
  });
}

/** Returns a change that replaces countersign.yaml with the required settings and `overrides`. */
export const withSettings = (overrides: object) => ({
  "countersign.yaml": JSON.stringify({
    company: { name: "Example Ltd" },
    currency: "EUR",
    ...overrides,
  }),
});

/** Builds a request with one non-catalogue line at `unitPrice`. */
export const buildPricedRequest = (unitPrice: string | number, overrides = {}) => ({
  lines: [{ description: "Service", quantity: 1, unitPrice, supplier: "alder", ...overrides }],
});

export const getFindingCodes = ({ verdict }: { verdict: any }) =>
  verdict.findings.map(({ code }) => code);

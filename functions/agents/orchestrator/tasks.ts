// Builds the tasks that the plan delegates to workers.
import {
  agentRegistry,
  type Skill,
  type SkillInput,
  workerNames,
} from "../../../contracts/agents/agent-registry.ts";
import type { Right } from "../../../contracts/agents/registry-entry.ts";
import type { PastRequestSummary } from "../../../contracts/job/summary.ts";
import type { DraftOrder } from "../../../contracts/purchasing/draft.ts";
import { formatOrderSubject } from "../../../contracts/purchasing/order.ts";
import { buildTaskKey, type Task } from "../../../lib/governance/task-state.ts";
import { getPeopleById } from "../../../lib/purchasing/approval/approval-chain.ts";
import { findSupplierDescription } from "../../../lib/purchasing/request/new-suppliers.ts";
import {
  type CurrentContext,
  getApprovalChain,
  listClosedDrafts,
} from "../../../lib/purchasing/request/selectors.ts";
import { ANONYMOUS_REQUESTER, type Job } from "../../../lib/purchasing/request/state.ts";

type Principal = Task["onBehalfOf"];

/** Creates a task for the worker whose registry entry has `skill`. */
export function createTask<S extends Skill>(
  skill: S,
  subject: string,
  goal: string,
  onBehalfOf: Principal,
  input: SkillInput<S>,
): Task {
  const agent = workerNames.find((name) => skill in agentRegistry.agents[name].skills) as string;
  return { agent, skill, subject, goal, onBehalfOf, input };
}

export const createPrincipal = (person: string, ...rights: Right[]): Principal => ({
  person,
  rights,
});

/** A requester who has left people.csv has no rights, and neither has a worker acting for them. */
export function getRequesterPrincipal(
  { requester }: Job,
  { workspace }: CurrentContext,
): Principal {
  const isKnown = requester === ANONYMOUS_REQUESTER || getPeopleById(workspace).has(requester);
  return isKnown ? createPrincipal(requester, "request") : createPrincipal(requester);
}

export function buildReadRequestTask(job: Job, context: CurrentContext): Task {
  const { ask, answers, day, requester } = job;
  const costCentre = getPeopleById(context.workspace).get(requester)?.costCentre;
  const input = { ask, answers, costCentre, today: day };
  return createTask(
    "read-request",
    "",
    "Read the request",
    getRequesterPrincipal(job, context),
    input,
  );
}

/** Builds a research task for each supplier in `drafts` that has no report yet. */
export function buildCheckSupplierTasks(
  job: Job,
  drafts: readonly DraftOrder[],
  context: CurrentContext,
): Task[] {
  const checkedSuppliers = new Set(job.reports.map(({ supplier }) => supplier));
  const uncheckedSuppliers = new Set(drafts.map(({ supplier }) => supplier)).difference(
    checkedSuppliers,
  );
  return [...uncheckedSuppliers].map((supplier) =>
    createTask(
      "check-supplier",
      supplier,
      "Report the supplier's standing",
      getRequesterPrincipal(job, context),
      {
        supplier,
        details: findSupplierDescription(supplier, job)?.details,
      },
    ),
  );
}

function listOpenDrafts(job: Job): DraftOrder[] {
  const closedSubjects = new Set(listClosedDrafts(job).map(formatOrderSubject));
  return (job.drafts ?? []).filter((draft) => !closedSubjects.has(formatOrderSubject(draft)));
}

/** Builds ERP lookups, so that nobody approves an order whose supplier an external ERP lacks. */
export function buildFindSupplierTasks(job: Job, context: CurrentContext): Task[] {
  if (!context.workspace.settings.erp) return [];
  const supplierNames = new Map(
    listOpenDrafts(job).map(({ supplier, supplierName }) => [supplier, supplierName]),
  );
  for (const { supplier } of job.lookups) supplierNames.delete(supplier);
  return [...supplierNames].map(([supplier, supplierName]) =>
    createTask(
      "find-supplier",
      supplier,
      "Find the supplier in the ERP",
      getRequesterPrincipal(job, context),
      {
        supplier,
        supplierName,
      },
    ),
  );
}

function buildPolicyTask(
  job: Job,
  pastRequests: PastRequestSummary[],
  context: CurrentContext,
): Task {
  const { drafts = [], request, reports, editors, day } = job;
  const unsourcedLines = (request?.lines ?? [])
    .filter((line) => line.kind === "unsourced")
    .map(({ quantity, description }) => (quantity ? `${quantity} × ${description}` : description));
  return createTask("judge-draft", "", "Judge the draft", getRequesterPrincipal(job, context), {
    drafts,
    closed: listClosedDrafts(job),
    earlier: (job.earlierDrafts ?? []).flatMap(({ lines, currency }) =>
      lines.flatMap(({ sku, quantity, unitPrice, source }) =>
        sku && source.kind !== "request" ? { sku, quantity, unitPrice, currency } : [],
      ),
    ),
    unsourced: unsourcedLines,
    singleSource: request?.singleSource,
    reports: reports.map((report) => ({ ...report, facts: [] })),
    quotes: job.comparison,
    lookups: job.lookups,
    past: pastRequests.map(({ lines: _, ...pastRequest }) => pastRequest),
    requester: getApprovalChain(job).requester,
    editors,
    handovers: job.handovers,
    day,
    today: context.today,
  });
}

/** The codes of tasks that ended without the worker's own result. */
const NOT_ATTEMPTED_CODES: readonly unknown[] = ["lost", "expired", "switched-off"];

/** The contrarian gets one attempt, so that it can never trip a guard and stop the job. */
function buildChallengeTasks(
  job: Job,
  pastRequests: PastRequestSummary[],
  context: CurrentContext,
): Task[] {
  const { request, day, opinion, taskState } = job;
  if (!request || opinion) return [];
  const challenge = createTask(
    "challenge-draft",
    "",
    "Challenge the draft",
    getRequesterPrincipal(job, context),
    {
      request,
      drafts: listOpenDrafts(job),
      past: pastRequests.map((pastRequest) => ({ day: pastRequest.day, lines: pastRequest.lines })),
      day,
    },
  );
  const lastAttempt = taskState.progress[buildTaskKey(challenge)]?.last;
  return !lastAttempt || NOT_ATTEMPTED_CODES.includes(lastAttempt.code) ? [challenge] : [];
}

/** The tasks run in parallel. The job continues once it has a verdict, even without a challenge. */
export const buildDraftReviewTasks = (
  job: Job,
  pastRequests: PastRequestSummary[],
  context: CurrentContext,
): Task[] => [
  buildPolicyTask(job, pastRequests, context),
  ...buildChallengeTasks(job, pastRequests, context),
];

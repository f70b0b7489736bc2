// The purchasing workflow: a pure function from a job's state to its next step.
import type { Hold } from "../../../contracts/governance/state.ts";
import type { JobEvent } from "../../../contracts/job/events.ts";
import { formatOrderSubject } from "../../../contracts/purchasing/order.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import type { Task } from "../../../lib/governance/task-state.ts";
import { describeStep } from "../../../lib/purchasing/approval/approval-chain.ts";
import { draftOrders } from "../../../lib/purchasing/order/drafting.ts";
import { getJobRolloutStage } from "../../../lib/purchasing/request/rollout-stage.ts";
import {
  type CurrentContext,
  getApprovalChain,
  getDraftSupplierName,
  getNextReminder,
  isBlocked,
  isBuyerReviewHold,
  isSigned,
  listAgentsToConfirm,
  listClosedDrafts,
  listCurrentSigners,
  listSuppliersToReview,
  ORDER_UNCONFIRMED_CODE,
} from "../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../lib/purchasing/request/state.ts";
import {
  createQuotedPriceLookup,
  evaluateQuotes,
  markChosenLines,
  type QuoteContext,
} from "../../../lib/purchasing/supplier/quotes.ts";
import { addMilliseconds, HOUR_MS } from "../../../lib/values/time.ts";
import { buildDebateTasks } from "./debate.ts";
import { buildCloseOrderTasks, buildOrderTasks, buildWithdrawOrderTasks } from "./orders.ts";
import { buildCancelQuoteTasks, buildQuoteTasks } from "./quotes.ts";
import { buildCheckSupplierTasks, buildFindSupplierTasks, buildReadRequestTask } from "./tasks.ts";

export type PlanStep =
  | { action: "record"; event: JobEvent }
  | { action: "delegate"; tasks: Task[] }
  /** Delegates to the policy and contrarian agents, passing the requester's recent requests. */
  | { action: "judge" }
  | { action: "reserve"; isShadow: boolean }
  | { action: "reserve-settlement" }
  /** Commits the orders' amounts to the budgets, and finishes the job. */
  | { action: "settle" }
  | { action: "wait"; hold?: Hold }
  | { action: "finish" };

const SIGNER_RECHECK_DELAY_MS = HOUR_MS;

const SHADOW_HOLD: Hold = {
  status: "held",
  code: "shadow",
  reason:
    "This is a trial draft: its cost centre is at the shadow stage. Nobody is asked to sign, and nothing is reserved or ordered.",
};

const planDelegation = (tasks: Task[]): PlanStep | undefined =>
  tasks.length > 0 ? { action: "delegate", tasks } : undefined;

/**
 * Delegates `tasks`, or settles if there are none. A first order is settled with the draft's
 * reservation, but a change to placed orders needs a new reservation first.
 */
function planErpStep(job: Job, tasks: Task[]): PlanStep {
  if (tasks.length === 0) return { action: "settle" };
  return job.settlementCount > 0 && !job.hasSettlementReservation
    ? { action: "reserve-settlement" }
    : { action: "delegate", tasks };
}

/** Research and quotes run in parallel. A quote can add a supplier that then needs research. */
function planDrafting(job: Job, quoteContext: QuoteContext, context: CurrentContext): PlanStep {
  const { request, bundle, day } = quoteContext;
  const evaluatedQuotes = evaluateQuotes(job.quotes, quoteContext);
  const drafts = draftOrders(request, bundle, day, {
    quotes: evaluatedQuotes.length > 0 ? createQuotedPriceLookup(evaluatedQuotes) : undefined,
    onOrder: job.previousRevision?.drafts,
  });
  const tasks = [
    ...buildCheckSupplierTasks(job, drafts, context),
    ...buildQuoteTasks(job, drafts, quoteContext, context),
  ];
  const quotes = evaluatedQuotes.length > 0 ? markChosenLines(evaluatedQuotes, drafts) : undefined;
  const draftedSubjects = new Set(drafts.map(formatOrderSubject));
  const allDrafts = [
    ...drafts,
    ...listClosedDrafts(job).filter(
      (closedDraft) => !draftedSubjects.has(formatOrderSubject(closedDraft)),
    ),
  ];
  return (
    planDelegation(tasks) ?? {
      action: "record",
      event: { type: "drafted", drafts: allDrafts, quotes },
    }
  );
}

const describeUnreliableAgent = (agent: string): string =>
  `The ${agent} agent has been unreliable, so its work has to be confirmed.`;

function planBuyerReview(job: Job): PlanStep | undefined {
  const risks = listSuppliersToReview(job).map(
    ({ supplier, risk }) =>
      `${getDraftSupplierName(supplier, job)} is a new supplier, and ${risk === "high" ? "high-risk" : "could not be checked"}.`,
  );
  const concerns = [...risks, ...listAgentsToConfirm(job).map(describeUnreliableAgent)];
  if (concerns.length === 0) return undefined;
  const reason = `${concerns.join(" ")} A buyer decides whether the request goes on to its approvers.`;
  const code = risks.length > 0 ? "supplier-risk" : "unconfirmed";
  return { action: "wait", hold: { status: "held", code, reason } };
}

function planOrdering(job: Job, context: CurrentContext): PlanStep {
  const tasks = buildOrderTasks(job, context);
  if (tasks.length > 0 || job.unconfirmedAgents.length === 0) return planErpStep(job, tasks);
  const reason = `${job.unconfirmedAgents.map(describeUnreliableAgent).join(" ")} A buyer compares the orders in the ERP with the draft, and then has the request checked again.`;
  return { action: "wait", hold: { status: "held", code: ORDER_UNCONFIRMED_CODE, reason } };
}

function planReminder(job: Job, context: CurrentContext): PlanStep | undefined {
  const reminder = getNextReminder(job, context);
  if (!reminder || reminder.at > context.now) return undefined;
  return { action: "record", event: { type: "nudged", stage: reminder.stage } };
}

function planApprovalWait(job: Job, context: CurrentContext): PlanStep {
  const step = job.steps[getApprovalChain(job).signedBy.length];
  if (!step || listCurrentSigners(job, context).length > 0) return { action: "wait" };
  const reason = `Nobody can sign as ${describeStep(step)} any more.`;
  const until = addMilliseconds(context.now, SIGNER_RECHECK_DELAY_MS);
  return { action: "wait", hold: { status: "held", code: "no-approver", reason, until } };
}

/** Returns the job's next step. `snapshot` is the workspace that the job runs on. */
export function planNextStep(job: Job, snapshot: Workspace, context: CurrentContext): PlanStep {
  const { hold, ending, request } = job;
  if (job.finished) return { action: "finish" };
  if (isBuyerReviewHold(hold)) return planReminder(job, context) ?? { action: "wait", hold };
  if (hold && !hold.until && !hold.switch) return { action: "wait", hold };
  const quoteCancellation = planDelegation(buildCancelQuoteTasks(job, context));
  if (quoteCancellation) return quoteCancellation;
  if (ending) return planErpStep(job, buildWithdrawOrderTasks(job));
  if (job.pendingClosures.length > 0) return planErpStep(job, buildCloseOrderTasks(job));
  if (job.questions.length > 0) return { action: "wait" };
  if (!request) return { action: "delegate", tasks: [buildReadRequestTask(job, context)] };
  if (!job.drafts)
    return planDrafting(
      job,
      { request, bundle: snapshot, day: job.day, today: context.today },
      context,
    );
  if (!job.verdict)
    return planDelegation(buildFindSupplierTasks(job, context)) ?? { action: "judge" };
  if (!job.budget) {
    const isShadow = getJobRolloutStage(job, snapshot) === "shadow";
    return (
      planDelegation(buildDebateTasks(job, snapshot, context)) ?? { action: "reserve", isShadow }
    );
  }
  if (job.isShadow) return { action: "wait", hold: SHADOW_HOLD };
  if (isBlocked(job)) return { action: "wait" };
  if (!isSigned(job))
    return planBuyerReview(job) ?? planReminder(job, context) ?? planApprovalWait(job, context);
  return planOrdering(job, context);
}

// Selectors: values that are derived from a job's state.
import type { SupplierRiskReport } from "../../../contracts/agents/research.ts";
import { HttpError } from "../../../contracts/api/http-error.ts";
import type { Hold } from "../../../contracts/governance/state.ts";
import type { ReminderStage } from "../../../contracts/job/events.ts";
import { storedDraft } from "../../../contracts/job/stored-types.ts";
import type { ApprovalChain, JobStatus } from "../../../contracts/job/summary.ts";
import type {
  ApprovalPayload,
  DraftOrder,
  StepReassignment,
} from "../../../contracts/purchasing/draft.ts";
import { formatOrderSubject } from "../../../contracts/purchasing/order.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { addWorkingDays, toLocalDate } from "../../values/calendar.ts";
import { addMilliseconds, HOUR_MS } from "../../values/time.ts";
import {
  applyReassignments,
  ESCALATION_WORKING_DAYS,
  getPersonName,
  listNextSigners,
  REMINDER_WORKING_DAYS,
  type Signer,
} from "../approval/approval-chain.ts";
import { ANONYMOUS_REQUESTER, type Job } from "./state.ts";

/** The current workspace and time. Signing permissions are always evaluated against these. */
export interface CurrentContext {
  workspace: Workspace;
  now: string;
  today: string;
}

export const createCurrentContext = (now: string, workspace: Workspace): CurrentContext => ({
  workspace,
  now,
  today: toLocalDate(now, workspace.settings.company.timeZone),
});

export const getApprovalChain = ({
  requester,
  day,
  steps,
  signatures,
  editors,
  stage,
  handovers,
}: Job): ApprovalChain => ({
  requester: requester === ANONYMOUS_REQUESTER ? undefined : requester,
  day,
  steps: applyReassignments(steps, handovers),
  signedBy: signatures.flatMap(({ by: actorName, steps: signedSteps }) =>
    signedSteps.map(() => actorName),
  ),
  editors,
  stage,
});

export const isBlocked = (job: Job): boolean =>
  job.budget !== undefined && job.verdict?.outcome === "block";

/** Whether the draft has a complete verdict, and has not been sent back, ended or closed. */
export const isJudged = (job: Job): boolean =>
  job.budget !== undefined &&
  job.questions.length === 0 &&
  !job.ending &&
  !job.finished &&
  job.pendingClosures.length === 0;

const canProceed = (job: Job): boolean => isJudged(job) && !isBlocked(job) && !job.isShadow;

/** Whether the draft can be judged again without invalidating a signature. */
export const isUnsigned = (job: Job): boolean => isJudged(job) && job.signatures.length === 0;

/** Lists the reports on new high-risk or unverified suppliers that still need a buyer review. */
export function listSuppliersToReview(job: Job): SupplierRiskReport[] {
  if (!canProceed(job) || job.isBuyerReviewed) return [];
  const newSupplierFindings =
    job.verdict?.findings.filter(({ code }) => code === "supplier-new") ?? [];
  return job.reports.filter(
    ({ supplier, standing: supplierStatus, risk }) =>
      (risk === "high" || supplierStatus === "unverified") &&
      newSupplierFindings.some((finding) => finding.supplier === supplier),
  );
}

/** Lists the constrained agents whose contributions to the draft a buyer has yet to confirm. */
export const listAgentsToConfirm = (job: Job): string[] =>
  canProceed(job) && !job.hasStartedOrdering ? job.unconfirmedAgents : [];

/** Whether a buyer must review the request before any approver is asked. */
export const needsBuyerReview = (job: Job): boolean =>
  listSuppliersToReview(job).length + listAgentsToConfirm(job).length > 0;

export const isBuyerReviewHold = (hold: Hold | undefined): boolean =>
  hold?.code === "supplier-risk" || hold?.code === "unconfirmed";

/** The hold code for orders that a constrained agent placed and a buyer must check in the ERP. */
export const ORDER_UNCONFIRMED_CODE = "order-unconfirmed";

const isSignable = (job: Job): boolean => canProceed(job) && !needsBuyerReview(job);

export const isSigned = (job: Job): boolean =>
  isSignable(job) && getApprovalChain(job).signedBy.length >= job.steps.length;

export const isAwaitingSignature = (job: Job): boolean => isSignable(job) && !isSigned(job);

/** Lists who can sign the next step now. The list is empty unless the job awaits a signature. */
export const listCurrentSigners = (job: Job, { workspace, today }: CurrentContext): Signer[] =>
  isAwaitingSignature(job) ? listNextSigners(getApprovalChain(job), workspace, today) : [];

/** Finds the reassignment that gave the next unsigned step to `personId`. */
export const findReassignmentTo = (personId: string, job: Job): StepReassignment | undefined => {
  const step = getApprovalChain(job).signedBy.length + 1;
  const lastReassignment = job.handovers.findLast((reassignment) => reassignment.step === step);
  return lastReassignment?.to === personId ? lastReassignment : undefined;
};

type ApprovalPayloadFields = Pick<Job, "id" | "revision" | "drafts" | "steps" | "verdict">;

/** Builds the payload whose digest an approver signs. */
export const buildApprovalPayload = ({
  id,
  revision,
  drafts = [],
  steps,
  verdict,
}: ApprovalPayloadFields): ApprovalPayload => ({
  job: id,
  revision,
  drafts: Object.fromEntries(
    drafts.map((draft) => [formatOrderSubject(draft), storedDraft.computeStableDigest(draft)]),
  ),
  steps: steps.length,
  possibleHits: (verdict?.findings ?? [])
    .filter(({ code }) => code === "sanctions-possible")
    .flatMap(({ supplier }) => supplier ?? []),
});

const BUYER_REMINDER_DELAY_MS = 4 * HOUR_MS;

/** Returns the next reminder or escalation for an unsigned step or a pending buyer review. */
export function getNextReminder(
  job: Job,
  { workspace }: CurrentContext,
): { stage: ReminderStage; at: string } | undefined {
  if (isBuyerReviewHold(job.hold) && job.askedAt && job.stage === "asked")
    return { stage: "reminded", at: addMilliseconds(job.askedAt, BUYER_REMINDER_DELAY_MS) };
  if (!isAwaitingSignature(job) || !job.askedAt || job.stage === "escalated") return undefined;
  const stage = job.stage === "asked" ? "reminded" : "escalated";
  const workingDays = stage === "reminded" ? REMINDER_WORKING_DAYS : ESCALATION_WORKING_DAYS;
  return {
    stage,
    at: addWorkingDays(job.askedAt, workingDays, workspace.settings.company.timeZone),
  };
}

export function getJobStatus(job: Job): JobStatus {
  if (job.finished) return job.finished;
  if (job.hold) return job.hold.status;
  if (job.ending || job.pendingClosures.length > 0) return "working";
  if (job.questions.length > 0) return "needs-input";
  if (isBlocked(job) || job.isShadow || needsBuyerReview(job)) return "held";
  return isAwaitingSignature(job) ? "awaiting-approval" : "working";
}

/** Whether the job is held or stopped. */
export const isHeldOrStopped = (job: Job): boolean =>
  ["held", "stopped"].includes(getJobStatus(job));

/** Throws a 409 error unless `revision` is the job's current revision. */
export function requireRevision(job: Job, revision: number): void {
  if (revision !== job.revision)
    throw new HttpError(409, `The request is at revision ${job.revision}, not ${revision}.`);
}

/** Returns the name of `supplier` in the job's drafts, or `supplier` itself if none has it. */
export const getDraftSupplierName = (
  supplier: string,
  { drafts = [], orderedDrafts }: Job,
): string =>
  [...drafts, ...Object.values(orderedDrafts)].find((draft) => draft.supplier === supplier)
    ?.supplierName ?? supplier;

/**
 * Lists the drafts of closed orders. They remain part of the request and of its amount, regardless
 * of an amendment's lines.
 */
export const listClosedDrafts = ({ orders, orderedDrafts }: Job): DraftOrder[] =>
  orders
    .filter(({ status }) => status === "closed")
    .flatMap((order) => orderedDrafts[formatOrderSubject(order)] ?? []);

/** Describes each order change that the ERP refused, and what a buyer can do about it. */
export const listErpRefusals = (job: Job): string[] =>
  job.changes.flatMap(({ refused, order, supplier }) =>
    refused
      ? [
          `${order?.number ?? `The order to ${getDraftSupplierName(supplier, job)}`} stands as it was. ${refused}${job.ending ? "" : " The amendment went no further."}`,
        ]
      : [],
  );

/**
 * Explains why the job is held, stopped, rejected or cancelled, or why a change to its orders
 * failed. People are shown by id unless `workspace` is given.
 */
export function getStatusReason(job: Job, workspace?: Workspace): string | undefined {
  const { hold, ending, verdict } = job;
  if (hold) return hold.reason;
  if (listErpRefusals(job).length > 0) return listErpRefusals(job).join(" ");
  const actorName = ending && workspace ? getPersonName(ending.by, workspace) : ending?.by;
  if (ending && job.finished === "ordered" && ending.type === "rejected") {
    return `${actorName} rejected an amendment${ending.comment ? `: ${ending.comment}` : "."}`;
  }
  if (ending) return ending.comment ?? `It was ${ending.type} by ${actorName}.`;
  return isBlocked(job) ? verdict?.findings[0]?.message : undefined;
}

/** Builds a title of at most 80 characters, for lists and subject lines. */
export function buildJobTitle({ ask, request, drafts }: Job): string {
  const lines = (drafts ?? [])
    .flatMap((draft) => draft.lines)
    .filter(({ source }) => source.kind !== "freight");
  const [firstLine = ask.lines?.[0], ...otherLines] = lines;
  const suffix = otherLines.length > 0 ? ` and ${otherLines.length} more` : "";
  const goods = firstLine && `${firstLine.description ?? firstLine.sku}${suffix}`;
  const title = (ask.reason ?? goods ?? request?.reason ?? ask.text ?? "").replaceAll(
    /[\s\p{Cc}]+/gu,
    " ",
  );
  return title.length > 80 ? `${title.slice(0, 79).toWellFormed()}…` : title;
}

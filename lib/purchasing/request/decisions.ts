// Validates a person's decision on a draft and converts it to an inbox entry.
import { HttpError } from "../../../contracts/api/http-error.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { type Decision, type JobInput, pickRequestChanges } from "../../../contracts/job/inputs.ts";
import { storedApprovalPayload } from "../../../contracts/job/stored-types.ts";
import type { Person } from "../../../contracts/workspace/tables.ts";
import { listStepsCoveredByApproval } from "../approval/approval-chain.ts";
import { listWaivedFindings } from "../approval/verdict.ts";
import { canViewJob, hasRole, listSignableSteps } from "./permissions.ts";
import {
  buildApprovalPayload,
  type CurrentContext,
  findReassignmentTo,
  getApprovalChain,
  getJobStatus,
  isAwaitingSignature,
  isHeldOrStopped,
  listCurrentSigners,
  listSuppliersToReview,
  needsBuyerReview,
  requireRevision,
} from "./selectors.ts";
import type { Job } from "./state.ts";

const INPUT_TYPE_BY_DECISION = {
  approve: "approved",
  reject: "rejected",
  "send-back": "sent-back",
  edit: "edited",
} as const;

function isDuplicateDecision(job: Job, person: Person, submission: Decision): boolean {
  const { decision, revision, step } = submission;
  if (decision === "approve") {
    const hasReviewed = job.inputs.some(
      (input) => input.type === "vetted" && input.by === person.id && input.revision === revision,
    );
    if (hasReviewed) return true;
    const personSignatures = job.signatures.filter(
      (signature) => signature.by === person.id && signature.revision === revision,
    );
    return (
      !job.ending &&
      personSignatures.some(({ steps }) => step === undefined || steps.includes(step))
    );
  }
  return job.inputs.some(
    (input) =>
      input.type === INPUT_TYPE_BY_DECISION[decision] &&
      input.by === person.id &&
      input.revision === revision &&
      (input.type !== "edited" ||
        computeDigest(pickRequestChanges(input)) === computeDigest(pickRequestChanges(submission))),
  );
}

const canReviewAsBuyer = (person: Person, job: Job): boolean =>
  needsBuyerReview(job) && hasRole(person, "buyer") && person.id !== job.requester;

/**
 * Lists the decisions that `person` can make now. During a buyer review, `approve` passes the
 * request on to its approvers and does not sign it.
 */
export function listAllowedDecisions(
  person: Person,
  job: Job,
  context: CurrentContext,
): Decision["decision"][] {
  if (job.ending || job.finished || job.hasStartedOrdering || job.pendingClosures.length > 0)
    return [];
  if (
    canReviewAsBuyer(person, job) ||
    listCurrentSigners(job, context).some((signer) => signer.person === person.id)
  ) {
    return ["approve", "edit", "send-back", "reject"];
  }
  // A fully signed draft is being sent to the ERP, unless the job is held or stopped.
  if (job.signatures.length > 0 && !isAwaitingSignature(job) && !isHeldOrStopped(job)) return [];
  // The person who requested an amendment withdraws it by rejecting it.
  const amender = job.previousRevision && job.inputs.findLast(({ type }) => type === "amended")?.by;
  if (person.id === job.requester || person.id === amender)
    return amender ? ["edit", "reject"] : ["edit"];
  return isHeldOrStopped(job) &&
    listCurrentSigners(job, context).length === 0 &&
    hasRole(person, "buyer")
    ? ["edit", "send-back", "reject"]
    : [];
}

/** Returns a 409 error if the decision came too late, or a 403 error if `person` may not make it. */
function createDecisionError(
  job: Job,
  person: Person,
  { decision, step }: Decision,
  context: CurrentContext,
): HttpError {
  if (person.id === job.requester && decision !== "edit") {
    return new HttpError(403, "Nobody decides on their own request. You can edit or cancel it.");
  }
  if (needsBuyerReview(job) && !canReviewAsBuyer(person, job)) {
    return new HttpError(403, "A buyer has to let it through before anyone signs.");
  }
  if (!isAwaitingSignature(job)) {
    return new HttpError(409, `The request is ${getJobStatus(job)}, and not open for a decision.`);
  }
  const { signedBy } = getApprovalChain(job);
  const signedStep = listSignableSteps(person, job, context).find(
    (personStep) => personStep <= signedBy.length && personStep === (step ?? personStep),
  );
  return signedStep
    ? new HttpError(409, `Step ${signedStep} has been signed by ${signedBy[signedStep - 1]}.`)
    : new HttpError(403, `Step ${signedBy.length + 1} is not yours to decide.`);
}

function buildApprovalInput(
  job: Job,
  person: Person,
  { comment, seal }: Decision,
  context: CurrentContext,
): JobInput {
  const approvalDigest = storedApprovalPayload.computeStableDigest(buildApprovalPayload(job));
  if (seal && seal !== approvalDigest)
    throw new HttpError(409, "The draft has changed since you saw it.");
  const [waivedFinding] = job.verdict ? listWaivedFindings(job.verdict) : [];
  if (waivedFinding && !comment) {
    throw new InvalidInputError(
      `comment is needed, because approving sets a rule aside. ${waivedFinding.message}`,
    );
  }
  return {
    type: "approved",
    by: person.id,
    at: context.now,
    revision: job.revision,
    comment,
    seal: approvalDigest,
    steps: listStepsCoveredByApproval(
      person.id,
      getApprovalChain(job),
      context.workspace,
      context.today,
    ),
    for: listCurrentSigners(job, context).find((signer) => signer.person === person.id)?.for,
    reassignedBy: findReassignmentTo(person.id, job)?.by,
  };
}

/**
 * Returns the inbox entry for `submission`, or `undefined` for a duplicate.
 * Throws if the decision is not allowed.
 */
export function decide(
  job: Job,
  person: Person,
  submission: Decision,
  context: CurrentContext,
): JobInput | undefined {
  const { decision, revision, comment, step } = submission;
  const isReworking = job.steps.length === 0 && job.revision > 1;
  if (!canViewJob(person, job, context)) {
    // The signers of a new revision are unknown until it has been judged.
    if (isReworking && revision < job.revision) throw new HttpError(409, "That revision is old.");
    throw new HttpError(403, "This request is not yours to decide.");
  }
  if (isDuplicateDecision(job, person, submission)) return undefined;
  requireRevision(job, revision);
  const isNextStep = step === undefined || step === getApprovalChain(job).signedBy.length + 1;
  if (!isNextStep || !listAllowedDecisions(person, job, context).includes(decision)) {
    throw createDecisionError(job, person, submission, context);
  }
  const commonFields = { by: person.id, at: context.now, revision, comment };
  if (canReviewAsBuyer(person, job) && (decision === "approve" || decision === "reject")) {
    if (submission.seal) throw new HttpError(409, "The request is held, and can't be signed yet.");
    if (!comment)
      throw new InvalidInputError("comment is needed, to say why it may or may not go on.");
    const suppliers = listSuppliersToReview(job).map(({ supplier }) => supplier);
    if (decision === "approve") return { type: "vetted", ...commonFields, suppliers };
  }
  if (decision === "approve") return buildApprovalInput(job, person, submission, context);
  return decision === "edit"
    ? { type: "edited", ...commonFields, ...pickRequestChanges(submission) }
    : { type: INPUT_TYPE_BY_DECISION[decision], ...commonFields };
}

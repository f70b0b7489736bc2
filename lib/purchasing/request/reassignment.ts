// Lets the procurement lead reassign one approval step of one revision to another person.
import { HttpError } from "../../../contracts/api/http-error.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { JobInput, ReassignmentBody } from "../../../contracts/job/inputs.ts";
import { FINDING_SEVERITY } from "../../../contracts/purchasing/draft.ts";
import type { Person } from "../../../contracts/workspace/tables.ts";
import {
  findUnsignableStep,
  getPeopleById,
  getPersonName,
  listNextSigners,
  listStepCandidates,
} from "../approval/approval-chain.ts";
import { hasRole, requireRole } from "./permissions.ts";
import {
  type CurrentContext,
  getApprovalChain,
  getJobStatus,
  isAwaitingSignature,
  isBlocked,
  isJudged,
  requireRevision,
} from "./selectors.ts";
import type { Job } from "./state.ts";

/**
 * Returns the 1-based number of the step that awaits a signature or, if a missing signer is all
 * that blocks the draft, of the step that lacks one.
 */
export function findReassignableStep(
  job: Job,
  { workspace, today }: CurrentContext,
): number | undefined {
  const chain = getApprovalChain(job);
  if (isAwaitingSignature(job)) return chain.signedBy.length + 1;
  const isBlockedOnlyBySigner =
    isJudged(job) &&
    isBlocked(job) &&
    job.verdict?.findings.every(
      ({ code }) => code === "no-approver" || FINDING_SEVERITY[code] !== "block",
    );
  const blockedStep = isBlockedOnlyBySigner && findUnsignableStep(chain, workspace, today);
  return blockedStep ? chain.steps.indexOf(blockedStep) + 1 : undefined;
}

export const canReassign = (person: Person, job: Job, context: CurrentContext): boolean =>
  hasRole(person, "lead") &&
  person.id !== job.requester &&
  findReassignableStep(job, context) !== undefined;

/** Returns why `step` cannot be reassigned to `assigneeId`, or `undefined` if it can. */
export function findReassignmentProblem(
  assigneeId: string,
  step: number,
  lead: Person,
  job: Job,
  { workspace, today }: CurrentContext,
): string | undefined {
  const currentChain = getApprovalChain(job);
  if (assigneeId === lead.id) return "Nobody hands a step to themselves.";
  if (assigneeId === job.requester) return "Nobody signs their own request.";
  if (currentChain.signedBy.includes(assigneeId))
    return `${getPersonName(assigneeId, workspace)} has signed already, and this step needs someone else.`;
  if (
    currentChain.steps.some(({ handedTo }, index) => handedTo === assigneeId && index + 1 !== step)
  )
    return `${getPersonName(assigneeId, workspace)} has been handed another step, and this one needs someone else.`;
  if (!job.editors.includes(assigneeId)) return undefined;
  const steps = currentChain.steps.map((chainStep, index) =>
    index + 1 === step ? { ...chainStep, handedTo: assigneeId } : chainStep,
  );
  const chain = { ...currentChain, steps };
  const isOnlySigner =
    step === chain.signedBy.length + 1
      ? listNextSigners(chain, workspace, today).length === 0
      : steps.every((_, index) =>
          listStepCandidates(index, chain, workspace, today).every(
            ({ person }) => person === assigneeId,
          ),
        );
  return isOnlySigner
    ? `${getPersonName(assigneeId, workspace)} edited this draft, and can't be its only signer.`
    : undefined;
}

/** Returns the inbox entry to append, or `undefined` for a duplicate. */
export function reassignStep(
  job: Job,
  person: Person,
  submission: ReassignmentBody,
  context: CurrentContext,
): JobInput | undefined {
  const { revision, to, comment } = submission;
  requireRole(person, "lead", "reassign a step");
  if (person.id === job.requester)
    throw new HttpError(403, "Nobody chooses who signs their own request.");
  if (!getPeopleById(context.workspace).has(to))
    throw new InvalidInputError(`to must be an id in people.csv, and ${to} is not.`);
  requireRevision(job, revision);
  const lastReassignment = job.handovers.at(-1);
  if (
    lastReassignment?.by === person.id &&
    lastReassignment.to === to &&
    lastReassignment.step === (submission.step ?? lastReassignment.step)
  )
    return undefined;

  const step = findReassignableStep(job, context);
  const role = step && job.steps[step - 1]?.role;
  if (!step || !role)
    throw new HttpError(
      409,
      `The request is ${getJobStatus(job)}, and no step waits for a signer.`,
    );
  if (step !== (submission.step ?? step))
    throw new HttpError(409, `The request has moved on to step ${step}.`);
  const problem = findReassignmentProblem(to, step, person, job, context);
  if (problem) throw new HttpError(403, problem);
  return { type: "reassigned", by: person.id, at: context.now, revision, comment, step, role, to };
}

// Validates the commands that people send to a job, other than decisions on a draft. Each command
// returns the inbox entry to append, returns `undefined` for a duplicate, or throws.
import Big from "big.js";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import type { RaisedLimits } from "../../../contracts/governance/limits.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { JobInput } from "../../../contracts/job/inputs.ts";
import type { Answers, RequestLineInput } from "../../../contracts/purchasing/request.ts";
import type { Person } from "../../../contracts/workspace/tables.ts";
import { formatMoney, roundAmount } from "../../values/money.ts";
import { hasRole, requireRole } from "./permissions.ts";
import { type CurrentContext, getJobStatus, isAwaitingSignature, isSigned } from "./selectors.ts";
import type { Job } from "./state.ts";

const createWrongStatusError = (job: Job, action: string): HttpError =>
  new HttpError(409, `The request is ${getJobStatus(job)}, so it can't be ${action}.`);

/** Accepts the requester's `answers`, each of which must belong to an open question. */
export function answerQuestions(
  job: Job,
  person: Person,
  answers: Answers,
  { now }: CurrentContext,
): JobInput | undefined {
  if (person.id !== job.requester)
    throw new HttpError(403, "Only the requester answers a request's questions.");
  const openQuestionIds = job.questions.map(({ id }) => id);
  const unknownQuestionId = Object.keys(answers).find((id) => !openQuestionIds.includes(id));
  if (unknownQuestionId === undefined) return { type: "answered", by: person.id, at: now, answers };

  const lastAnswerInput = job.inputs.findLast((input) => input.type === "answered");
  if (lastAnswerInput && computeDigest(lastAnswerInput.answers) === computeDigest(answers))
    return undefined;
  if (openQuestionIds.length === 0) throw createWrongStatusError(job, "answered");
  throw new InvalidInputError(
    `answers.${unknownQuestionId} is not an open question. These are: ${openQuestionIds.join(", ")}.`,
  );
}

const isRequesterOrBuyer = (person: Person, job: Job): boolean =>
  person.id === job.requester || hasRole(person, "buyer");

const hasOpenOrders = (job: Job): boolean =>
  job.finished === "ordered" && job.orders.some(({ status }) => status === "placed");

/** Between the last signature and the ERP's response, only a held job can be cancelled. */
export function canCancel(person: Person, job: Job): boolean {
  if (!isRequesterOrBuyer(person, job) && !(hasRole(person, "owner") && job.hold)) return false;
  if (job.finished) return hasOpenOrders(job);
  return (
    !job.ending && job.pendingClosures.length === 0 && (!isSigned(job) || job.hold !== undefined)
  );
}

export const canAmend = (person: Person, job: Job): boolean =>
  isRequesterOrBuyer(person, job) && hasOpenOrders(job);

/** Replaces the lines of a request that has open orders. */
export function amendOrders(
  job: Job,
  person: Person,
  { lines, comment, bundle }: { lines: RequestLineInput[]; comment?: string; bundle: string },
  { now }: CurrentContext,
): JobInput | undefined {
  if (!isRequesterOrBuyer(person, job))
    throw new HttpError(403, "Only the requester or a buyer may amend an order.");
  const lastAmendment = job.inputs.findLast((input) => input.type === "amended");
  const isStillApplied =
    computeDigest(job.ask.lines) === computeDigest(lines) && job.ending === undefined;
  if (
    lastAmendment?.by === person.id &&
    computeDigest(lastAmendment.lines) === computeDigest(lines) &&
    isStillApplied
  )
    return undefined;
  if (!canAmend(person, job)) throw createWrongStatusError(job, "amended");
  return {
    type: "amended",
    by: person.id,
    at: now,
    revision: job.revision,
    comment,
    lines,
    bundle,
  };
}

/**
 * Closes a received order at its final `net` amount.
 * The remainder of the committed amount returns to the budget.
 */
export function requestOrderClosure(
  job: Job,
  person: Person,
  { number, net }: { number: string; net: string },
  { now }: CurrentContext,
): JobInput | undefined {
  requireRole(person, "buyer", "close an order");
  const order = job.orders.find((candidate) => candidate.number === number);
  if (!order) throw createWrongStatusError(job, "closed yet");
  const { supplier, currency } = order;
  const finalNet = roundAmount(net, currency);
  if (!new Big(finalNet).eq(net))
    throw new InvalidInputError(`net has more decimals than ${currency} has.`);

  const closedNet =
    order.status === "closed"
      ? order.net
      : job.pendingClosures.find((closure) => closure.number === number)?.net;
  if (closedNet === finalNet) return undefined;
  if (closedNet !== undefined || order.status === "cancelled")
    throw new HttpError(409, `${number} is ${closedNet ? "closed" : "cancelled"} already.`);
  if (!job.finished && job.pendingClosures.length === 0)
    throw new HttpError(409, `A change to ${number} is under way. Close it after that.`);
  if (new Big(finalNet).gt(order.net)) {
    throw new HttpError(
      409,
      `${formatMoney(finalNet, currency)} is more than the ${formatMoney(order.net, currency)} that was approved. Amend the order first.`,
    );
  }
  return { type: "closed", by: person.id, at: now, number, supplier, currency, net: finalNet };
}

export function cancelRequest(
  job: Job,
  person: Person,
  comment: string | undefined,
  { now }: CurrentContext,
): JobInput | undefined {
  if (canCancel(person, job)) return { type: "cancelled", by: person.id, at: now, comment };
  if (job.ending?.type === "cancelled" && job.ending.by === person.id) return undefined;
  if (isRequesterOrBuyer(person, job)) throw createWrongStatusError(job, "cancelled");
  throw new HttpError(403, "Only the requester or a buyer may cancel a request.");
}

const isDuplicateRetry = (job: Job, person: Person): boolean => {
  const lastInput = job.inputs.at(-1);
  return (
    lastInput?.by === person.id && (lastInput.type === "rechecked" || lastInput.type === "resumed")
  );
};

/**
 * Has a held job judged again on the workspace snapshot `snapshotId`. If the job has signatures or
 * orders that remain valid, it is only resumed.
 */
export function recheckRequest(
  job: Job,
  person: Person,
  snapshotId: string,
  { now }: CurrentContext,
): JobInput | undefined {
  if (!hasRole(person, "owner")) requireRole(person, "buyer", "have a request checked again");
  if (getJobStatus(job) !== "held") {
    if (isDuplicateRetry(job, person)) return undefined;
    throw createWrongStatusError(job, "checked again");
  }
  const commonFields = { by: person.id, at: now };
  const needsNewSignatures =
    job.hold?.code === "declined" && !job.orders.some(({ revision }) => revision === job.revision);
  const shouldOnlyResume =
    job.ending ||
    job.pendingClosures.length > 0 ||
    isAwaitingSignature(job) ||
    (isSigned(job) && !needsNewSignatures);
  return shouldOnlyResume
    ? { type: "resumed", ...commonFields, limits: {} }
    : { type: "rechecked", ...commonFields, bundle: snapshotId };
}

/** Lets an owner resume a held or stopped job, optionally with raised `limits`. */
export function resumeJob(
  job: Job,
  person: Person,
  { limits, comment }: { limits: RaisedLimits; comment?: string },
  { now }: CurrentContext,
): JobInput | undefined {
  requireRole(person, "owner", "raise a limit and resume");
  if (job.hold) return { type: "resumed", by: person.id, at: now, limits, comment };
  if (isDuplicateRetry(job, person)) return undefined;
  throw createWrongStatusError(job, "resumed");
}

// Decides which buttons a user sees, by a dry run of the rule that validates each action.
import { HttpError } from "../../../contracts/api/http-error.ts";
import type { Decision, JobInput } from "../../../contracts/job/inputs.ts";
import type { Order } from "../../../contracts/purchasing/order.ts";
import type { Caller } from "../../../lib/application/caller.ts";
import {
  answerQuestions,
  canAmend,
  canCancel,
  recheckRequest,
  requestOrderClosure,
  resumeJob,
} from "../../../lib/purchasing/request/commands.ts";
import { listAllowedDecisions } from "../../../lib/purchasing/request/decisions.ts";
import { canEnterQuote } from "../../../lib/purchasing/request/entered-quote.ts";
import type { Job } from "../../../lib/purchasing/request/state.ts";

export type RequestAction =
  | Decision["decision"]
  | "answer"
  | "quote"
  | "amend"
  | "cancel"
  | "recheck"
  | "resume";

/** Whether `buildInput` returns an input, rather than `undefined` or an `HttpError`. */
function isInputAccepted(buildInput: () => JobInput | undefined): boolean {
  try {
    return buildInput() !== undefined;
  } catch (error) {
    if (error instanceof HttpError) return false;
    throw error;
  }
}

/** Returns the actions that `caller` may take on `job` in its current state. */
export function listAllowedActions(caller: Caller, job: Job): Set<RequestAction> {
  const { person, bundle } = caller;
  const permissions: [RequestAction, boolean][] = [
    [
      "answer",
      job.questions.length > 0 && isInputAccepted(() => answerQuestions(job, person, {}, caller)),
    ],
    ["quote", canEnterQuote(person, job)],
    ["amend", canAmend(person, job)],
    ["cancel", canCancel(person, job)],
    ["recheck", isInputAccepted(() => recheckRequest(job, person, bundle, caller))],
    ["resume", isInputAccepted(() => resumeJob(job, person, { limits: {} }, caller))],
  ];
  return new Set([
    ...listAllowedDecisions(person, job, caller),
    ...permissions.filter(([, isAllowed]) => isAllowed).map(([action]) => action),
  ]);
}

export const canCloseOrder = (caller: Caller, job: Job, order: Order): boolean =>
  isInputAccepted(() => requestOrderClosure(job, caller.person, order, caller));

// The use cases for requests, shared by every entry point.
import { randomUUID } from "node:crypto";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import {
  AmendmentBody,
  AnswersBody,
  type Attachment,
  CancelBody,
  ClearanceBody,
  Decision,
  type JobInput,
  ManualQuoteBody,
  ReassignmentBody,
  ResumeBody,
  Submission,
  SupplierDetailsBody,
} from "../../../contracts/job/inputs.ts";
import { applyInput } from "../../purchasing/request/apply-input.ts";
import {
  amendOrders,
  answerQuestions,
  cancelRequest,
  recheckRequest,
  resumeJob,
} from "../../purchasing/request/commands.ts";
import { decide } from "../../purchasing/request/decisions.ts";
import { submitManualQuote } from "../../purchasing/request/entered-quote.ts";
import { clearHit } from "../../purchasing/request/false-positives.ts";
import { describeSupplier } from "../../purchasing/request/new-suppliers.ts";
import { canViewJob } from "../../purchasing/request/permissions.ts";
import { reassignStep } from "../../purchasing/request/reassignment.ts";
import { isUnsigned } from "../../purchasing/request/selectors.ts";
import type { Job } from "../../purchasing/request/state.ts";
import { addClearance } from "../../stores/clearances.ts";
import { appendInput, readInbox } from "../../stores/inbox.ts";
import { markCancelled } from "../../stores/switches.ts";
import { ConflictError, retryOnConflict } from "../../stores/table.ts";
import type { Caller } from "../caller.ts";
import { loadCurrentContext, selectSnapshotId } from "../current-context.ts";
import { applyUnreadInputs, loadJob, type StoredJob } from "./load-job.ts";
import { wakeJob } from "./wake.ts";

/** An id is 80 bits, encoded as 16 base-32 characters. */
const REQUEST_ID_PATTERN = /^[\da-v]{16}$/;
const deriveRequestId = (seed: unknown): string =>
  BigInt(`0x${computeDigest(seed).slice(0, 20)}`)
    .toString(32)
    .padStart(16, "0");

/** Far more inputs than a real request receives, and few enough to load quickly. */
const MAX_INPUTS = 200;

function loadStoredJob(id: string): Promise<StoredJob> {
  if (!REQUEST_ID_PATTERN.test(id)) throw new HttpError(404, "There is no such request.");
  return loadJob(id);
}

/**
 * Returns the new request's id. The id is derived from `idempotencyKey`, so a retry conflicts with
 * the first submission instead of duplicating it.
 */
export async function submitRequest(
  caller: Caller,
  body: unknown,
  idempotencyKey: string = randomUUID(),
  file?: Attachment,
): Promise<string> {
  const { person, now, today } = caller;
  const ask = parseInput(Submission, body, "The request");
  const id = deriveRequestId([person.id, idempotencyKey]);
  const bundle = await selectSnapshotId(id, caller);
  if (
    !(await appendInput(id, 0, {
      type: "submitted",
      by: person.id,
      at: now,
      day: today,
      bundle,
      ask,
      file,
    }))
  ) {
    const [firstInput] = await readInbox(id);
    if (firstInput?.type !== "submitted" || computeDigest(firstInput.ask) !== computeDigest(ask))
      throw new HttpError(422, "That Idempotency-Key was used for a different request.");
  }
  // A retry also wakes the job, because the first attempt may have crashed before this line.
  await wakeJob(id);
  return id;
}

/** Loads the job and its history, or throws a 403 if the caller may not view it. */
export async function loadAuthorizedJob(
  caller: Caller,
  id: string,
): Promise<Omit<StoredJob, "unread">> {
  const storedJob = await loadStoredJob(id);
  const job = applyUnreadInputs(storedJob);
  if (!canViewJob(caller.person, job, caller))
    throw new HttpError(403, "This request is not yours to see.");
  return { job, history: storedJob.history };
}

/**
 * Runs `buildInput` on the job with all earlier inputs applied, and appends the result at the next
 * inbox index. If another writer takes that index first, it retries on the updated job.
 */
export async function executeCommand(
  id: string,
  buildInput: (job: Job) => JobInput | undefined,
): Promise<Job> {
  const { job, unreadInputs } = await retryOnConflict(async () => {
    const storedJob = await loadStoredJob(id);
    const currentJob = applyUnreadInputs(storedJob);
    const input = buildInput(currentJob);
    // The attempt that this call repeats may have stored its input and crashed before the wake-up.
    if (!input) return { job: currentJob, unreadInputs: storedJob.unread };
    // A job stays in its canary group, or the canary's failures would count against the baseline.
    if ("bundle" in input) input.bundle = await selectSnapshotId(id, await loadCurrentContext());
    if (currentJob.inputs.length >= MAX_INPUTS && input.type !== "cancelled") {
      throw new HttpError(
        409,
        `A request takes at most ${MAX_INPUTS} inputs. Cancel it and send a new one.`,
      );
    }
    if (!(await appendInput(id, currentJob.inputs.length, input)))
      throw new ConflictError(
        `Inbox append for job ${id} conflicted at index ${currentJob.inputs.length}`,
      );
    return { job: applyInput(currentJob, input), unreadInputs: [input] };
  });
  if (unreadInputs.length > 0) await wakeJob(id);
  if (unreadInputs.at(-1)?.type === "cancelled") await markCancelled(id);
  return job;
}

type CommandHandler = (caller: Caller, id: string, body: unknown) => Promise<Job>;

/** Keyed by the last segment of the route. Each handler returns the updated job. */
export const commandHandlers = {
  decisions(caller, id, body) {
    const decision = parseInput(Decision, body, "The decision");
    return executeCommand(id, (job) => decide(job, caller.person, decision, caller));
  },
  answers(caller, id, body) {
    const { answers } = parseInput(AnswersBody, body, "The body");
    return executeCommand(id, (job) => answerQuestions(job, caller.person, answers, caller));
  },
  cancel(caller, id, body) {
    const { comment } = parseInput(CancelBody, body, "The body");
    return executeCommand(id, (job) => cancelRequest(job, caller.person, comment, caller));
  },
  amend(caller, id, body) {
    const amendment = { ...parseInput(AmendmentBody, body, "The body"), bundle: caller.bundle };
    return executeCommand(id, (job) => amendOrders(job, caller.person, amendment, caller));
  },
  quotes(caller, id, body) {
    const quote = parseInput(ManualQuoteBody, body, "The quote");
    return executeCommand(id, (job) => submitManualQuote(job, caller.person, quote, caller));
  },
  reassign(caller, id, body) {
    const reassignment = parseInput(ReassignmentBody, body, "The body");
    return executeCommand(id, (job) => reassignStep(job, caller.person, reassignment, caller));
  },
  async namesakes(caller, id, body) {
    const clearance = parseInput(ClearanceBody, body, "The body");
    const buildInput = (job: Job): JobInput | undefined =>
      clearHit(job, caller.person, clearance, caller);
    // The clearance is stored first, so that the policy check that `input` triggers can find it.
    const input = buildInput(applyUnreadInputs(await loadStoredJob(id)));
    const { hit, comment: reason } = clearance;
    if (input) await addClearance({ hit, by: input.by, at: input.at, reason, request: id });
    return executeCommand(id, (job) => (isUnsigned(job) ? buildInput(job) : undefined));
  },
  suppliers(caller, id, body) {
    const supplierDetails = parseInput(SupplierDetailsBody, body, "The supplier");
    return executeCommand(id, (job) =>
      describeSupplier(job, caller.person, supplierDetails, caller),
    );
  },
  recheck: (caller, id) =>
    executeCommand(id, (job) => recheckRequest(job, caller.person, caller.bundle, caller)),
  resume(caller, id, body) {
    const resumption = parseInput(ResumeBody, body, "The body");
    return executeCommand(id, (job) => resumeJob(job, caller.person, resumption, caller));
  },
} satisfies Record<string, CommandHandler>;

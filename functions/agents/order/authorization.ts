// Verifies that a person authorized each ERP change. It reads the job's inbox, which the
// orchestrator cannot write to.
import type { ApprovedInput, JobInput } from "../../../contracts/job/inputs.ts";
import { storedApprovalPayload, storedDraft } from "../../../contracts/job/stored-types.ts";
import type { ApprovalPayload } from "../../../contracts/purchasing/draft.ts";
import {
  type CloseTask,
  formatOrderSubject,
  type OrderTask,
  type WithdrawTask,
} from "../../../contracts/purchasing/order.ts";
import { RefusalError } from "../../../lib/governance/refusal-error.ts";

export interface OrderAuthorization {
  requester: string;
  signers: string[];
}

/** Returns the requester and signers if every step of `approvalPayload` has a valid signature. */
function findAuthorization(
  approvalPayload: ApprovalPayload,
  inbox: readonly JobInput[],
): OrderAuthorization | undefined {
  const requester = inbox[0]?.by;
  // Any other input ends or changes the draft, which invalidates earlier approvals.
  const lastResetIndex = inbox.findLastIndex(
    ({ type }) => !["approved", "resumed", "reassigned"].includes(type),
  );
  const approvalDigest = storedApprovalPayload.computeStableDigest(approvalPayload);
  const approvals = inbox
    .slice(lastResetIndex + 1)
    .filter((input): input is ApprovedInput => input.type === "approved")
    .filter((approval) => approval.seal === approvalDigest && approval.by !== requester);
  const signedSteps = new Set(approvals.flatMap(({ steps }) => steps));
  const isSignedByStep = Array.from({ length: approvalPayload.steps }, (_, index) =>
    signedSteps.has(index + 1),
  );
  if (requester === undefined || isSignedByStep.includes(false)) return undefined;
  return { requester, signers: approvals.map(({ by }) => by) };
}

/** Returns who authorized `draft`. Throws unless the stored approvals cover that exact draft. */
export function requireOrderAuthorization(
  { draft, seal }: OrderTask,
  inbox: readonly JobInput[],
): OrderAuthorization {
  const draftDigest = storedDraft.computeStableDigest(draft);
  const authorization =
    seal.drafts[formatOrderSubject(draft)] === draftDigest && findAuthorization(seal, inbox);
  if (!authorization)
    throw new RefusalError("declined", "The stored approvals do not cover this exact draft.");
  return authorization;
}

/** Throws unless the latest input is a cancellation, or a signed amendment omits this order. */
export function requireWithdrawal(
  { seal, ...order }: WithdrawTask,
  inbox: readonly JobInput[],
): void {
  const isAuthorized = seal
    ? !(formatOrderSubject(order) in seal.drafts) && findAuthorization(seal, inbox)
    : inbox.findLast(({ type }) => type !== "resumed")?.type === "cancelled";
  if (!isAuthorized) throw new RefusalError("declined", "Nobody has cancelled this order.");
}

/** Throws unless a person has closed this order at `task.net`. */
export function requireReceipt(task: CloseTask, inbox: readonly JobInput[]): void {
  const hasReceipt = inbox.some(
    (input) =>
      input.type === "closed" &&
      formatOrderSubject(input) === formatOrderSubject(task) &&
      input.net === task.net,
  );
  if (!hasReceipt)
    throw new RefusalError("declined", "Nobody has closed this order at that amount.");
}

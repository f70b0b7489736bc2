// Recomputes the required approval steps. Those in the approval payload come from the policy agent
// through the orchestrator, and neither is trusted.
import type { ApprovedInput, JobInput, SubmittedInput } from "../../../contracts/job/inputs.ts";
import { storedApprovalPayload } from "../../../contracts/job/stored-types.ts";
import type { ApprovalStep } from "../../../contracts/purchasing/draft.ts";
import type { OrderTask } from "../../../contracts/purchasing/order.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { RefusalError } from "../../../lib/governance/refusal-error.ts";
import {
  describeStep,
  isEligibleSigner,
  selectApprovalSteps,
} from "../../../lib/purchasing/approval/approval-chain.ts";
import type { WorkerStores } from "../../../lib/runtime/skills.ts";
import { computeBaseNet } from "../../../lib/values/money.ts";

/**
 * Throws unless an eligible person signed each step that `draft` would need on its own. That is a
 * lower bound for the request, whose other drafts are not part of this task.
 */
export async function requireSigners(
  { draft, seal }: OrderTask,
  inbox: readonly JobInput[],
  currentWorkspace: Workspace,
  stores: Pick<WorkerStores, "loadSnapshot">,
): Promise<void> {
  const submitted = inbox[0] as SubmittedInput;
  const request = { requester: submitted.by, day: submitted.day };
  // The snapshot id is read from the inbox, where no agent can have changed it.
  const { bundle: snapshotId } = inbox.findLast((input) => "bundle" in input) ?? submitted;
  const snapshot = await stores.loadSnapshot(snapshotId);
  const { approvals: rules, currency } = snapshot.settings;
  const baseNet = computeBaseNet([draft], currency) ?? "0";
  const requiredSteps = selectApprovalSteps(rules, {
    drafts: [draft],
    baseNet,
    newSupplier: false,
  });

  // Roles can change while a request waits, so a signer may be eligible in either workspace.
  const isValidSignature = (
    { by, for: principalId = by }: ApprovedInput,
    step: ApprovalStep,
  ): boolean =>
    inbox.some(
      (input) => input.type === "reassigned" && input.to === by && input.role === step.role,
    ) ||
    [snapshot, currentWorkspace].some((workspace) =>
      [by, principalId].some((personId) => isEligibleSigner(personId, step, request, workspace)),
    );
  const approvalDigest = storedApprovalPayload.computeStableDigest(seal);
  const unsignedStep = requiredSteps.find(
    (step) =>
      !inbox.some(
        (input) =>
          input.type === "approved" &&
          input.seal === approvalDigest &&
          isValidSignature(input, step),
      ),
  );
  if (unsignedStep)
    throw new RefusalError(
      "declined",
      `Nobody has signed this draft as ${describeStep(unsignedStep)}.`,
    );
}

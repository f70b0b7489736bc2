import { HttpError } from "../../../contracts/api/http-error.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import { SaveSupplierBody } from "../../../contracts/job/inputs.ts";
import { getPeopleById } from "../../purchasing/approval/approval-chain.ts";
import {
  findSupplierDescription,
  findSupplierIdConflict,
  listProposedSuppliers,
} from "../../purchasing/request/new-suppliers.ts";
import { isUnsigned } from "../../purchasing/request/selectors.ts";
import type { Job } from "../../purchasing/request/state.ts";
import { getWorkspaceIndex } from "../../purchasing/workspace/workspace-index.ts";
import { getCurrentSnapshotId } from "../../stores/workspace.ts";
import type { Caller } from "../caller.ts";
import { executeCommand, loadAuthorizedJob } from "../requests/requests.ts";
import { proposeSupplier } from "./changes.ts";
import { decideChange } from "./pending-changes.ts";

/**
 * Records the second person's signature on a new supplier. The buyer's workspace change is proposed
 * only at this point, so that nobody can sign it without the report.
 * An unsigned request is then rechecked.
 */
export async function approveNewSupplier(caller: Caller, id: string, body: unknown): Promise<Job> {
  const { supplier, seal, comment } = parseInput(SaveSupplierBody, body, "The body");
  const { person, workspace, now } = caller;
  const { job } = await loadAuthorizedJob(caller, id);
  const proposal = listProposedSuppliers(job, caller).find(
    (candidate) => candidate.supplier === supplier,
  );
  if (!proposal) {
    const isSaved = getWorkspaceIndex(workspace).findSupplier(supplier)?.status === "approved";
    if (isSaved && findSupplierDescription(supplier, job)) return job;
    throw new HttpError(
      409,
      `${supplier} is not waiting for a signature. Look at the request again.`,
    );
  }
  const { by, details, report, signers } = proposal;
  if (!signers.includes(person.id))
    throw new HttpError(
      403,
      "This is for a second person, with the finance or owner role, to sign.",
    );
  if (seal !== proposal.seal)
    throw new HttpError(409, "The details or the report have changed since you saw them.");
  const buyer = getPeopleById(workspace).get(by);
  if (!buyer) throw new HttpError(409, `${by} has left. Another buyer must enter the details.`);
  const conflictReason = findSupplierIdConflict(supplier, details, caller);
  if (conflictReason) throw new HttpError(409, conflictReason);

  const reason = `New supplier on request ${id}, which research rated ${report.risk} risk`;
  const { change } = await proposeSupplier({ ...caller, person: buyer }, details, reason);
  if (change) await decideChange(caller, change, "published", { reason: comment });
  const bundle = await getCurrentSnapshotId();
  return executeCommand(id, (latestJob) =>
    isUnsigned(latestJob) ? { type: "rechecked", by: person.id, at: now, bundle } : undefined,
  );
}

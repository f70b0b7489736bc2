// Adds a request's new supplier to suppliers.csv: a buyer enters its details, the research agent
// checks them, and a second person signs the details and the report.
import { HttpError } from "../../../contracts/api/http-error.ts";
import type { ProposedSupplier } from "../../../contracts/api/views.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { JobInput, SupplierDetailsBody } from "../../../contracts/job/inputs.ts";
import type { FindingCode } from "../../../contracts/purchasing/draft.ts";
import type { Person, Supplier } from "../../../contracts/workspace/tables.ts";
import { canSignChanges } from "../workspace/permissions.ts";
import { getWorkspaceIndex } from "../workspace/workspace-index.ts";
import { hasRole } from "./permissions.ts";
import { type CurrentContext, getDraftSupplierName, isUnsigned } from "./selectors.ts";
import type { Job } from "./state.ts";

type SupplierDescribedInput = Extract<JobInput, { type: "supplier-described" }>;

/** Finds the latest input in which a buyer entered details for `supplier`. */
export const findSupplierDescription = (
  supplier: string,
  { inputs }: Job,
): SupplierDescribedInput | undefined =>
  inputs.findLast(
    (input): input is SupplierDescribedInput =>
      input.type === "supplier-described" && input.supplier === supplier,
  );

/** Lists the draft's suppliers that are neither approved nor blocked, in the verdict or currently. */
export function listNewSuppliers(job: Job, { workspace }: CurrentContext): string[] {
  const listSuppliersWithFinding = (code: FindingCode): string[] =>
    job.verdict?.findings.flatMap((finding) => (finding.code === code && finding.supplier) || []) ??
    [];
  return listSuppliersWithFinding("supplier-new").filter(
    (supplier) =>
      !listSuppliersWithFinding("supplier-blocked").includes(supplier) &&
      (getWorkspaceIndex(workspace).findSupplier(supplier)?.status ?? "new") === "new",
  );
}

const isAuthorizedToDescribe = (person: Person, job: Job): boolean =>
  hasRole(person, "buyer") && person.id !== job.requester;

export const canDescribeSupplier = (person: Person, job: Job): boolean =>
  isAuthorizedToDescribe(person, job) && isUnsigned(job);

/** Returns why `id` conflicts with the current suppliers.csv, or `undefined` if it does not. */
export function findSupplierIdConflict(
  supplier: string,
  { id }: Pick<Supplier, "id">,
  { workspace }: CurrentContext,
): string | undefined {
  const [existingSupplier, supplierWithId] = [supplier, id].map((name) =>
    getWorkspaceIndex(workspace).findSupplier(name),
  );
  if (existingSupplier)
    return existingSupplier.id === id
      ? undefined
      : `${existingSupplier.name} is on file with the id ${existingSupplier.id}. Keep that.`;
  return supplierWithId && `The id ${id} is taken by ${supplierWithId.name}. Choose another.`;
}

/** Returns the inbox entry that has the details researched, or `undefined` for a duplicate. */
export function describeSupplier(
  job: Job,
  person: Person,
  submission: SupplierDetailsBody,
  context: CurrentContext,
): JobInput | undefined {
  const { supplier } = submission;
  if (!isAuthorizedToDescribe(person, job))
    throw new HttpError(403, "A new supplier is added by a buyer, and never by the requester.");
  const lastDescription = findSupplierDescription(supplier, job);
  const knownSupplier = getWorkspaceIndex(context.workspace).findSupplier(supplier);
  const name =
    knownSupplier?.name ?? lastDescription?.details.name ?? getDraftSupplierName(supplier, job);
  const details: Supplier = { ...knownSupplier, ...submission.details, name, status: "approved" };
  if (
    lastDescription?.by === person.id &&
    computeDigest(lastDescription.details) === computeDigest(details) &&
    !isUnsigned(job)
  )
    return undefined;
  if (!isUnsigned(job))
    throw new HttpError(
      409,
      "A supplier can be added once the draft is judged, and until someone signs it.",
    );
  if (!listNewSuppliers(job, context).includes(supplier))
    throw new InvalidInputError(`${supplier} is not a new supplier on this request.`);
  const conflict = findSupplierIdConflict(supplier, details, context);
  if (conflict) throw new InvalidInputError(conflict);
  const { revision } = job;
  return {
    type: "supplier-described",
    by: person.id,
    at: context.now,
    revision,
    supplier,
    details,
  };
}

/** Lists the new suppliers that have been described and researched, and await a second person. */
export const listProposedSuppliers = (job: Job, context: CurrentContext): ProposedSupplier[] =>
  listNewSuppliers(job, context).flatMap((supplier) => {
    const description = findSupplierDescription(supplier, job);
    const report = job.reports.find((candidate) => candidate.supplier === supplier);
    if (!description || report?.standing !== "new" || job.ending) return [];
    const { by, details } = description;
    const signerIds = context.workspace.people
      .filter((person) => canSignChanges(person) && ![by, job.requester].includes(person.id))
      .map(({ id }) => id);
    return [
      {
        supplier,
        by,
        details,
        report,
        seal: computeDigest([by, details, report]),
        signers: signerIds,
      },
    ];
  });

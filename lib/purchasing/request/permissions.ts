import { HttpError } from "../../../contracts/api/http-error.ts";
import type { Person } from "../../../contracts/workspace/tables.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { listStepCandidates } from "../approval/approval-chain.ts";
import { type CurrentContext, getApprovalChain, listCurrentSigners } from "./selectors.ts";
import type { Job } from "./state.ts";

export const hasRole = (person: Person, ...roles: string[]): boolean =>
  roles.some((role) => person.roles.includes(role));

/** Lists the ids of the people who have `role`, in the order of people.csv. */
export const listRoleMembers = (role: string, { people }: Workspace): string[] =>
  people.filter((person) => hasRole(person, role)).map(({ id }) => id);

/** Throws a 403 error that names `action` unless `person` has `role`. */
export function requireRole(person: Person, role: string, action: string): void {
  if (!hasRole(person, role))
    throw new HttpError(403, `Only someone with the ${role} role may ${action}.`);
}

export const canViewAllJobs = (person: Person): boolean =>
  hasRole(person, "buyer", "finance", "auditor", "owner", "lead");

/** Lists the 1-based numbers of the steps that `person` can sign, now or later in the chain. */
export function listSignableSteps(
  person: Person,
  job: Job,
  { workspace, today }: CurrentContext,
): number[] {
  const chain = getApprovalChain(job);
  const canSignStep = (index: number): boolean =>
    listStepCandidates(index, chain, workspace, today).some(
      (signer) => signer.person === person.id,
    );
  return job.steps.flatMap((_, index) => (canSignStep(index) ? [index + 1] : []));
}

/** A person can view their own requests, those they can sign, and those they have sent an input to. */
export const canViewJob = (person: Person, job: Job, context: CurrentContext): boolean =>
  canViewAllJobs(person) ||
  person.id === job.requester ||
  job.inputs.some(({ by }) => by === person.id) ||
  listCurrentSigners(job, context).some((signer) => signer.person === person.id) ||
  listSignableSteps(person, job, context).length > 0;

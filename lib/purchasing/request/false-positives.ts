// Clears a sanctions hit as a false positive: a different party with the same name.
import { HttpError } from "../../../contracts/api/http-error.ts";
import type { ClearanceBody, JobInput } from "../../../contracts/job/inputs.ts";
import type { SupplierHit } from "../../../contracts/purchasing/screening.ts";
import type { Person } from "../../../contracts/workspace/tables.ts";
import { hasRole } from "./permissions.ts";
import { type CurrentContext, isUnsigned } from "./selectors.ts";
import type { Job } from "./state.ts";

const isAuthorizedToClear = (person: Person, job: Job): boolean =>
  hasRole(person, "buyer", "finance") && person.id !== job.requester;

export const canClearHit = (
  person: Person,
  { isCleared, clearances }: SupplierHit,
  job: Job,
): boolean =>
  isAuthorizedToClear(person, job) &&
  isUnsigned(job) &&
  !isCleared &&
  !clearances.some(({ by }) => by === person.id);

/** Returns the inbox entry that has the draft judged again, or `undefined` for a duplicate. */
export function clearHit(
  job: Job,
  person: Person,
  { hit: key, comment }: ClearanceBody,
  { now }: CurrentContext,
): JobInput | undefined {
  if (!isAuthorizedToClear(person, job))
    throw new HttpError(
      403,
      "A hit is cleared by a buyer or someone in finance, and never by the requester.",
    );
  if (
    job.inputs.some(
      (input) => input.type === "hit-cleared" && input.hit === key && input.by === person.id,
    )
  )
    return undefined;
  if (!isUnsigned(job))
    throw new HttpError(
      409,
      "A hit can be cleared once the draft is judged, and until someone signs it.",
    );
  const hit = job.screening?.hits.find((candidate) => candidate.key === key);
  if (!hit) throw new HttpError(409, "The request has no such hit. Look at it again.");
  if (!canClearHit(person, hit, job)) return undefined;
  const { revision } = job;
  return {
    type: "hit-cleared",
    by: person.id,
    at: now,
    revision,
    comment,
    hit: key,
    supplier: hit.supplier,
  };
}

import { HttpError } from "../../../contracts/api/http-error.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import { AmendmentBody } from "../../../contracts/job/inputs.ts";
import { amendOrders } from "../../purchasing/request/commands.ts";
import type { Job } from "../../purchasing/request/state.ts";
import type { Caller } from "../caller.ts";
import { executeCommand } from "./requests.ts";

/** Amends a request only if it is still at `revision`, so a stale form can't undo another amendment. */
export function amendAtRevision(
  caller: Caller,
  id: string,
  revision: number,
  body: unknown,
): Promise<Job> {
  const amendment = { ...parseInput(AmendmentBody, body, "The amendment"), bundle: caller.bundle };
  return executeCommand(id, (job) => {
    const input = amendOrders(job, caller.person, amendment, caller);
    if (!input || job.revision === revision) return input;
    throw new HttpError(409, "The request has changed since you opened this form. Open it again.");
  });
}

import { HttpError } from "../../../contracts/api/http-error.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import {
  type AuditExport,
  type AuditKey,
  HISTORY_KEY_CONFIG,
} from "../../../contracts/job/audit.ts";
import { Name } from "../../../contracts/values.ts";
import { canViewAllJobs } from "../../purchasing/request/permissions.ts";
import { getHistoryPublicKey } from "../../stores/history-key.ts";
import { exportHistory } from "../../stores/history.ts";
import { readSummary } from "../../stores/summaries.ts";
import type { Caller } from "../caller.ts";
import { loadAuthorizedJob } from "./requests.ts";

/** Exports a request's signed history. Oversight roles get it even if the job fails to load. */
export async function exportRequestAudit(caller: Caller, requestId: string): Promise<AuditExport> {
  const id = parseInput(Name, requestId, "The id");
  if (!canViewAllJobs(caller.person)) await loadAuthorizedJob(caller, id);
  // The summary is written after the history, so in this read order its count is never too high.
  const expectedCount = (await readSummary(id))?.records ?? 0;
  const history = await exportHistory(id);
  const actualCount = (history.records.at(-1)?.seq ?? -1) + 1;
  if (actualCount < expectedCount) {
    throw new HttpError(
      409,
      `The stored history of ${id} was cut short: it had ${expectedCount} records, and has ${actualCount}.`,
    );
  }
  if (actualCount === 0) throw new HttpError(404, `There is no history of a request ${id}.`);
  return history;
}

/** Returns the public key that verifies exported histories. */
export const getAuditKey = async (): Promise<AuditKey> => ({
  algorithm: HISTORY_KEY_CONFIG.algorithm,
  publicKey: await getHistoryPublicKey(),
});

// Synchronizes the user pool with people.csv. Each run starts from the pool's actual accounts, so
// it completes whatever the previous run left undone.
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { logger } from "../../../lib/runtime/observability.ts";
import {
  type AccountSync,
  readAccountSync,
  recordAccountSync,
} from "../../../lib/stores/account-sync.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";
import { findLastLogEntry } from "../../../lib/stores/workspace-log.ts";
import { readSnapshot } from "../../../lib/stores/workspace.ts";
import { HOUR_MS, MINUTE_MS } from "../../../lib/values/time.ts";
import { planAccountSync } from "./plan.ts";

/** Invitations expire and the daily email quota frees up even if nothing is published. */
const SYNC_INTERVAL_MS = HOUR_MS;
const RETRY_INTERVAL_MS = 5 * MINUTE_MS;
/** The time limit of one run, within the Lambda's 55 s timeout. */
const SYNC_TIMEOUT_MS = 35_000;
const MAX_STORED_ERRORS = 5;

type SyncResult = Pick<AccountSync, "uninvited" | "faults">;

async function syncUserPool(poolId: string, workspace: Workspace): Promise<SyncResult> {
  const signal = AbortSignal.timeout(SYNC_TIMEOUT_MS);
  const pool = (await import("./user-pool.ts")).createUserPoolClient(poolId, signal);
  const plan = planAccountSync(workspace, await pool.listAccounts(), {
    now: Date.now(),
    invitationsADay: Number(process.env.INVITATIONS_A_DAY ?? Infinity),
  });

  const errorMessages: string[] = [];
  const createErrorRecorder = (action: string, email: string) => (error: Error) =>
    void errorMessages.push(`Could not ${action} ${email}: ${error.message}`);
  for (const action of ["disable", "enable", "release"] as const)
    for (const email of plan[action])
      await pool[action](email).catch(createErrorRecorder(action, email));

  let uninvited = plan.invite.length + plan.deferred.length;
  for (const email of plan.invite) {
    const isSent = await pool.invite(email).catch(createErrorRecorder("invite", email));
    if (isSent === false || signal.aborted) break;
    if (isSent) uninvited -= 1;
  }
  return { uninvited, faults: errorMessages.slice(0, MAX_STORED_ERRORS) };
}

/** Synchronizes after each publication, and hourly. Any other invocation costs two small reads. */
export async function syncUserPoolIfDue(): Promise<void> {
  const poolId = requireEnv("USER_POOL");
  const [version, lastRun] = await Promise.all([findLastLogEntry(), readAccountSync()]);
  if (!version) return;
  const { bundle } = version;
  const startedAt = Date.now();
  if (lastRun?.bundle === bundle && lastRun.pool === poolId) {
    if (startedAt < lastRun.at + (lastRun.faults.length > 0 ? RETRY_INTERVAL_MS : SYNC_INTERVAL_MS))
      return;
  }

  const result = await syncUserPool(poolId, await readSnapshot(bundle)).catch((error: Error) => ({
    uninvited: 0,
    faults: [`Could not list the users: ${error.message}`],
  }));
  // The messages in `faults` contain email addresses, so they are not logged.
  if (result.faults.length > 0)
    logger.error("User pool sync with people.csv failed. Run countersign doctor for details.");
  await recordAccountSync({ pool: poolId, bundle, at: startedAt, ...result });
}

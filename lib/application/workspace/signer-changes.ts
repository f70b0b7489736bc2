// After people or budgets change, routes each waiting request to whoever now qualifies to sign it.
import { toCanonicalJson } from "../../../contracts/digest.ts";
import type { ApprovalChain } from "../../../contracts/job/summary.ts";
import type { WorkspaceLogEntry } from "../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { findNamedApprover, listNextSigners } from "../../purchasing/approval/approval-chain.ts";
import { createCurrentContext } from "../../purchasing/request/selectors.ts";
import {
  advanceLogCursor,
  iterateLogEntriesAfter,
  readLogCursor,
} from "../../stores/workspace-log.ts";
import { readSnapshot } from "../../stores/workspace.ts";
import { getQueueOwnerIds, readEntireQueue } from "../requests/queues.ts";
import { wakeJobs } from "../requests/wake.ts";

const SIGNER_FILES = new Set(["people.csv", "budgets.csv"]);
const QUEUE_BATCH_SIZE = 20;

/** Lists every queue in which a request can wait for a signature or for an eligible signer. */
const listApprovalQueues = (workspace: Workspace): Set<string> =>
  new Set([
    "held",
    "reassigned",
    ...workspace.people.flatMap(({ roles }) => roles.map((role) => `role:${role}`)),
    ...[...getQueueOwnerIds(workspace)].map((id) => `person:${id}`),
  ]);

function serializeNextSigners(chain: ApprovalChain, workspace: Workspace): string {
  const step = chain.steps[chain.signedBy.length];
  const { today } = createCurrentContext(new Date().toISOString(), workspace);
  return toCanonicalJson([
    step && findNamedApprover(step, chain, workspace),
    listNextSigners(chain, workspace, today),
  ]);
}

/** Wakes each request whose next approval step has different signers after this publication. */
export async function wakeJobsWithNewSigners({
  replaced,
  bundle,
  files,
}: WorkspaceLogEntry): Promise<void> {
  if (!replaced || !files.some(({ file }) => SIGNER_FILES.has(file))) return;
  const [before, after] = await Promise.all([readSnapshot(replaced), readSnapshot(bundle)]);
  for (const queues = [...listApprovalQueues(before)]; queues.length > 0;) {
    const waitingJobs = await Promise.all(
      queues.splice(0, QUEUE_BATCH_SIZE).map((queue) => readEntireQueue(queue)),
    );
    const reroutedJobs = waitingJobs
      .flat()
      .filter(
        ({ chain }) =>
          chain && serializeNextSigners(chain, before) !== serializeNextSigners(chain, after),
      );
    await wakeJobs(reroutedJobs.map(({ id }) => id));
  }
}

/**
 * Repeats the wake-ups once per publication, in case a crash interrupted them or a request was
 * moving between queues.
 */
export async function processNewPublications(): Promise<void> {
  for await (const entry of iterateLogEntriesAfter(await readLogCursor())) {
    await wakeJobsWithNewSigners(entry);
    await advanceLogCursor(entry.seq);
  }
}

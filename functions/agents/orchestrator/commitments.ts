// Stores a job's reservation. A cost centre's ledger is one root item until it has many open
// reservations. After that, new ones are stored in shards, and the root has each shard's totals.
import { computeDigest } from "../../../contracts/digest.ts";
import type { Ledgers } from "../../../contracts/governance/state.ts";
import {
  buildCostCentreLedgerKey,
  Commitments,
  computeLedgerTotals,
} from "../../../lib/purchasing/budget/budgets.ts";

/** About 11 KB, and writes are billed per kilobyte. An item could fit 7,000 reservations. */
export const MAX_ROOT_RESERVATIONS = 200;
const SHARD_COUNT = 64;

type LedgerUpdate = (ledger: Commitments) => Commitments;

const getShardId = (jobId: string): string =>
  String(Number.parseInt(computeDigest(jobId).slice(0, 8), 16) % SHARD_COUNT);

/**
 * Updates a reservation in its shard, then copies the shard's totals to the root. Only after both
 * writes can the caller tell whether the reservation still fits the budget.
 */
async function updateShard(
  ledgerKey: string,
  shardId: string,
  update: LedgerUpdate,
  ledgers: Ledgers,
): Promise<Commitments> {
  const copyTotalsToRoot = (shard: Commitments): Promise<Commitments> =>
    ledgers.update(ledgerKey, Commitments, (root) =>
      (root.parts?.[shardId]?.version ?? 0) < (shard.version ?? 0)
        ? { ...root, parts: { ...root.parts, [shardId]: computeLedgerTotals(shard) } }
        : root,
    );
  /** Combines the full shard with the totals of the root and the other shards. */
  const combineLedger = (shard: Commitments, root: Commitments): Commitments => ({
    ...shard,
    parts: { ...root.parts, [shardId]: computeLedgerTotals(root) },
  });

  // An earlier attempt may have crashed between the two writes.
  const shardKey = `part/${shardId}/${ledgerKey}`;
  const root = await copyTotalsToRoot(await ledgers.read(shardKey, Commitments));
  let isChanged = false;
  const shard = await ledgers.update(shardKey, Commitments, (before) => {
    const { holds, ordered } = update(combineLedger(before, root));
    isChanged = computeDigest([holds, ordered]) !== computeDigest([before.holds, before.ordered]);
    return isChanged ? { holds, ordered, version: (before.version ?? 0) + 1 } : before;
  });
  // If nothing changed, return the ledger that `update` saw, not a later one with more funds.
  return combineLedger(shard, isChanged ? await copyTotalsToRoot(shard) : root);
}

/**
 * Applies `update` to one job's reservation, and returns the whole ledger. If two reservations race
 * into different shards, the later one gets a ledger with both, so the caller must check that it
 * still fits the budget.
 */
export async function updateCommitments(
  costCentre: string,
  jobId: string,
  update: LedgerUpdate,
  ledgers: Ledgers,
): Promise<Commitments> {
  const ledgerKey = buildCostCentreLedgerKey(costCentre);
  let isInShard = false;
  const root = await ledgers.update(ledgerKey, Commitments, (before) => {
    isInShard = before.parts !== undefined && !(jobId in before.holds);
    const after = isInShard ? before : update(before);
    return Object.keys(after.holds).length < MAX_ROOT_RESERVATIONS
      ? after
      : { parts: {}, ...after };
  });
  return isInShard ? updateShard(ledgerKey, getShardId(jobId), update, ledgers) : root;
}

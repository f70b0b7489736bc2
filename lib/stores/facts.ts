// Caches each source's evidence about a supplier, so that a source is queried at most monthly.
import type { SupplierEvidence } from "../../contracts/agents/research.ts";
import { EvidenceV1 } from "../../contracts/storage/format-1/suppliers.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { getRow, isNewOr, putRow } from "./table.ts";

const storedEvidence = defineStoredType("supplier evidence", EvidenceV1).bindTo<SupplierEvidence>();

const TTL_SECONDS = 30 * 24 * 60 * 60;

const getEpochSeconds = (): number => Math.floor(Date.now() / 1000);

/** Returns the evidence cached under `key`, unless it has expired. */
export async function readCachedEvidence(key: string): Promise<SupplierEvidence | undefined> {
  const row = await getRow("facts", { supplier: key });
  return row && Number(row.expires) > getEpochSeconds() ? storedEvidence.fromRow(row) : undefined;
}

/** Caches `evidence` for 30 days, unless a later task has already cached its own. */
export async function writeCachedEvidence(key: string, evidence: SupplierEvidence): Promise<void> {
  const expires = getEpochSeconds() + TTL_SECONDS;
  const row = { supplier: key, expires, ...storedEvidence.toRow(evidence) };
  await putRow("facts", row, isNewOr("expires", "<=", expires));
}

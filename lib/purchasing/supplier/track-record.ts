// Tracks the validity of a supplier agent's responses, across all jobs.
import type { LedgerType, Switches } from "../../../contracts/governance/state.ts";
import { TrackRecordV1 } from "../../../contracts/storage/format-1/ledgers.ts";
import { defineStoredType } from "../../../contracts/storage/stored-type.ts";
import { getSupplierSwitchTarget } from "../../../contracts/workspace/supplier-agents.ts";

export const FAILURES_TO_DELIST = 5;
/** Far more responses than can arrive between a write and its retry after a crash. */
const MAX_RECENT_RESPONSES = 50;

export interface TrackRecord {
  asked: number;
  valid: number;
  recent: { id: string; at: string; valid: boolean }[];
  /** The response that most recently caused the agent to be de-listed. */
  delisted?: { id: string; at: string };
}
export const TrackRecord: LedgerType<TrackRecord> = {
  ...defineStoredType("supplier agent ledger", TrackRecordV1).bindTo<TrackRecord>(),
  createEmpty: () => ({ asked: 0, valid: 0, recent: [] }),
};

export const buildTrackRecordKey = (supplier: string): string => `supplier-agent/${supplier}`;

/** Returns when an owner last set the agent's switch. Earlier failures do not count. */
export const getRestoreTime = (supplier: string, switches: Switches): string =>
  switches[getSupplierSwitchTarget(supplier)]?.at ?? "";

export const isDelisted = ({ delisted }: TrackRecord, restoreTime: string): boolean =>
  delisted !== undefined && delisted.at > restoreTime;

/** Adds `response` to `record`. A response whose `id` is already there is ignored. */
export function addAgentResponse(
  record: TrackRecord,
  response: TrackRecord["recent"][number],
  restoreTime: string,
): TrackRecord {
  if (record.recent.some(({ id }) => id === response.id)) return record;
  const recent = [...record.recent, response].slice(-MAX_RECENT_RESPONSES);
  const failures = recent
    .slice(-FAILURES_TO_DELIST)
    .filter(({ at, valid }) => !valid && at > restoreTime);
  const shouldDelist = failures.length === FAILURES_TO_DELIST && !isDelisted(record, restoreTime);
  return {
    asked: record.asked + 1,
    valid: record.valid + Number(response.valid),
    recent,
    delisted: shouldDelist ? { id: response.id, at: response.at } : record.delisted,
  };
}

// A job's append-only history. Each record is signed, and contains the previous record's hash.
import { computeSha256, toCanonicalJson } from "../../contracts/digest.ts";
import { type AuditExport, isSignatureValid } from "../../contracts/job/audit.ts";
import { type ChainedRecord, HistoryRecord, type JobEvent } from "../../contracts/job/events.ts";
import { storedHistoryRecord } from "../../contracts/job/stored-types.ts";
import { getHistoryPublicKey, signHistoryHash } from "./history-key.ts";
import { decodeRowBody, encodeRowBody } from "./row-body.ts";
import { ConflictError, IS_NEW, putRow, queryAllRows, type Row } from "./table.ts";

const getSignature = (row: Row | undefined): Buffer =>
  Buffer.from(row?.signature instanceof Uint8Array ? row.signature : []);

/** The stored signature of each record that `readHistory` returned. */
const signatures = new WeakMap<ChainedRecord, Buffer>();

/** Returns the whole history. Throws if its hash chain is broken. */
export async function readHistory(jobId: string): Promise<ChainedRecord[]> {
  const rows = await queryAllRows("history", jobId);
  const bodies = await Promise.all(rows.map(decodeRowBody));
  const hashes = bodies.map(computeSha256);
  return bodies.map((json, seq) => {
    // The chain is verified on the stored form, before upcasting.
    const storedRecord: Row = JSON.parse(json);
    const hash = hashes[seq] as string;
    const isLinked =
      storedRecord.job === jobId && storedRecord.previous === (hashes[seq - 1] ?? null);
    if (!isLinked || rows[seq]?.hash !== hash)
      throw new Error(`The history of ${jobId} is broken at record ${seq}`);
    const chainedRecord = { ...storedHistoryRecord.read(storedRecord, storedRecord.format), hash };
    signatures.set(chainedRecord, getSignature(rows[seq]));
    return chainedRecord;
  });
}

/** Returns the history as stored, without verifying it, so that the auditor can locate a break. */
export async function exportHistory(jobId: string): Promise<AuditExport> {
  const rows = await queryAllRows("history", jobId);
  const records = rows.map(async (row) => ({
    ...JSON.parse(await decodeRowBody(row)),
    hash: row.hash,
  }));
  return {
    job: jobId,
    records: await Promise.all(records),
    signature: getSignature(rows.at(-1)).toString("base64"),
  };
}

/** Without this check, the next signature would validate a chain that someone had recomputed. */
async function assertSigned(record: ChainedRecord): Promise<void> {
  const { job, seq, hash } = record;
  if (!isSignatureValid(await getHistoryPublicKey(), hash, signatures.get(record) ?? Buffer.of()))
    throw new Error(`The history of ${job} is broken: record ${seq} is not signed`);
}

/** Writes a checkpoint. Throws `ConflictError` if a record was appended since `history` was read. */
export async function appendHistory(
  jobId: string,
  history: readonly ChainedRecord[],
  { at, events }: { at: string; events: JobEvent[] },
): Promise<ChainedRecord> {
  const seq = history.length;
  const lastRecord = history.at(-1);
  const previous = lastRecord?.hash ?? null;
  const { format } = storedHistoryRecord;
  // A new record must meet the limits of the domain schema too. Reads check only its structure.
  const record = HistoryRecord.parse({ format, job: jobId, seq, at, previous, events });
  const json = toCanonicalJson(storedHistoryRecord.write(record));
  const hash = computeSha256(json);
  const [body, signature] = await Promise.all([
    encodeRowBody(json, "history"),
    signHistoryHash(hash),
    lastRecord && assertSigned(lastRecord),
  ]);
  const isWritten = await putRow(
    "history",
    { format, job: jobId, seq, hash, signature, ...body },
    IS_NEW,
  );
  if (!isWritten) throw new ConflictError(`Record ${seq} of ${jobId} was written by another step`);
  return { ...record, hash };
}

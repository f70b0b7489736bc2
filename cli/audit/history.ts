// Offline verification of a request's exported history: its hash chain and its signature.
import { computeDigest } from "../../contracts/digest.ts";
import { type AuditExport, isSignatureValid } from "../../contracts/job/audit.ts";

export interface AuditResult {
  job: string;
  /** The order number. It is set only when an order's download was checked. */
  order?: string;
  intact: boolean;
  records: number;
  /** The timestamp of the last record. An unfinished request may have later records. */
  until: string | null;
  finished: boolean;
  faults: {
    code: "altered" | "removed" | "reordered" | "unsigned" | "unapproved";
    message: string;
  }[];
}

export type AuditViolation = AuditResult["faults"][number];

function findChainViolations({ job, records }: AuditExport): AuditViolation[] {
  const recordsBySeq = new Map(records.map((record) => [record.seq, record]));
  return records.flatMap(({ hash, ...record }, index): AuditViolation[] => {
    const { seq, previous } = record;
    const reportViolation = (
      code: AuditViolation["code"],
      description: string,
    ): AuditViolation[] => [{ code, message: `Record ${seq} ${description}.` }];
    if (computeDigest(record) !== hash)
      return reportViolation("altered", "does not match its hash");
    if (record.job !== job) return reportViolation("altered", "is of another request");
    if (seq <= (records[index - 1]?.seq ?? -1))
      return reportViolation("reordered", "is out of order, or repeated");
    if (seq > 0 && !recordsBySeq.has(seq - 1))
      return reportViolation("removed", `is there, but record ${seq - 1} is not`);
    if (previous !== (recordsBySeq.get(seq - 1)?.hash ?? null))
      return reportViolation("altered", "was written after another record than the one before it");
    return [];
  });
}

/** Checks that `history` is an unbroken hash chain whose last record was signed by `publicKey`. */
export function checkHistory(history: AuditExport, publicKey: string): AuditResult {
  const { job, records, signature } = history;
  const lastRecord = records.at(-1);
  const violations = findChainViolations(history);
  if (
    !lastRecord ||
    !isSignatureValid(publicKey, lastRecord.hash, Buffer.from(signature, "base64"))
  ) {
    violations.push({
      code: "unsigned",
      message:
        "The trusted key did not sign the last record. Later records were removed, or the chain was recomputed, or this is another stack's history.",
    });
  }
  return {
    job,
    intact: violations.length === 0,
    records: records.length,
    until: lastRecord?.at ?? null,
    finished: records.some(({ events }) => events.some(({ type }) => type === "finished")),
    faults: violations,
  };
}

// The export format of a job's history, and the verification of its signature.
import { verify } from "node:crypto";
import * as z from "zod";
import { Digest } from "../values.ts";
import { HistoryRecord } from "./events.ts";

/** KMS charges a fifth as much for RSA 2048 as for any other asymmetric key. */
export const HISTORY_KEY_CONFIG = {
  spec: "RSA_2048",
  algorithm: "RSASSA_PKCS1_V1_5_SHA_256",
} as const;

/** Whether `signature` is valid for the 64 hexadecimal characters of `hash`. `publicKey` is PEM. */
export const isSignatureValid = (publicKey: string, hash: string, signature: Uint8Array): boolean =>
  verify("sha256", Buffer.from(hash), publicKey, signature);

/** Validates only the hash chain's fields, so that a history in any format can be verified. */
const ExportedRecord = z.looseObject({
  ...HistoryRecord.pick({ job: true, seq: true, at: true, previous: true }).shape,
  events: z.array(z.looseObject({ type: z.string() })),
  hash: Digest,
});

/**
 * Contains only the last record's signature, so truncating `records` invalidates it. It omits the
 * public key, because anyone who could alter the export could replace the key too.
 */
export const AuditExport = z.strictObject({
  job: z.string(),
  records: z.array(ExportedRecord),
  signature: z.base64(),
});
export type AuditExport = z.infer<typeof AuditExport>;

export const AuditKey = z.object({ algorithm: z.string(), publicKey: z.string() });
export type AuditKey = z.infer<typeof AuditKey>;

import { hash } from "node:crypto";
import { configure } from "safe-stable-stringify";

const stringify = configure({ deterministic: true, circularValue: Error });

/**
 * Serializes `value` with sorted keys (RFC 8785), so that equal values produce equal text. A lone
 * surrogate, which truncation can leave, is escaped, although the RFC requires an error.
 */
export const toCanonicalJson = (value: unknown): string => stringify(value) ?? "null";

/** Returns the SHA-256 hash of `content`, in hexadecimal. */
export const computeSha256 = (content: string | Uint8Array): string => hash("sha256", content);

/** Hashes `value` as canonical JSON. Signatures, hash chains and blob references use this digest. */
export const computeDigest = (value: unknown): string => computeSha256(toCanonicalJson(value));

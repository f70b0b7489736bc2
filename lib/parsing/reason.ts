/** The maximum length of a request's `reason`, in characters. */
export const MAX_REASON_LENGTH = 2000;

/** Truncates `reason` to `MAX_REASON_LENGTH` characters, including an ellipsis. */
export const truncateReason = (reason: string): string =>
  reason.length > MAX_REASON_LENGTH ? `${reason.slice(0, MAX_REASON_LENGTH - 1)}…` : reason;

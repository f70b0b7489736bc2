/** In descending order of severity. Only `reportFailure` makes `doctor` exit with an error. */
export const CHECK_STATUSES = ["fail", "not-run", "warn", "pass"] as const;
export type CheckStatus = (typeof CHECK_STATUSES)[number];

export interface Finding {
  status: CheckStatus;
  message: string;
  /** Advice on how to fix the problem. */
  mend?: string;
}

export const reportPass = (message: string): Finding => ({ status: "pass", message });
export const reportNotRun = (message: string): Finding => ({ status: "not-run", message });
export const reportWarning = (message: string, mend: string): Finding => ({
  status: "warn",
  message,
  mend,
});
export const reportFailure = (message: string, mend: string): Finding => ({
  status: "fail",
  message,
  mend,
});

/** Returns `problems`, or one passing finding with `passMessage` if there are none. */
export function withDefaultPass(problems: Iterable<Finding>, passMessage: string): Finding[] {
  const findings = [...problems];
  return findings.length > 0 ? findings : [reportPass(passMessage)];
}

const MAX_LISTED_NAMES = 5;

/** Deduplicates and truncates `names`, as in "a, b, c, d, e and 12 more". */
export function summarizeNames(names: Iterable<string>): string {
  const uniqueNames = [...new Set(names)];
  const suffix =
    uniqueNames.length > MAX_LISTED_NAMES
      ? ` and ${uniqueNames.length - MAX_LISTED_NAMES} more`
      : "";
  return uniqueNames.slice(0, MAX_LISTED_NAMES).join(", ") + suffix;
}

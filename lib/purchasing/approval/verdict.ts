import {
  type Finding,
  FINDING_SEVERITY,
  type FindingCode,
  type Verdict,
} from "../../../contracts/purchasing/draft.ts";

/** Approving despite one of these findings waives a rule, so the approver must give a reason. */
const WAIVER_CODES: readonly FindingCode[] = ["quotes-missing", "sanctions-possible"];

/** Builds a verdict whose outcome is that of the most severe finding. Blocking findings come first. */
export function buildVerdict(findings: readonly Finding[]): Verdict {
  const { block = [], review = [] } = Object.groupBy(
    findings,
    ({ code }) => FINDING_SEVERITY[code],
  );
  const outcome = block.length > 0 ? "block" : review.length > 0 ? "review" : "pass";
  return { outcome, findings: [...block, ...review] };
}

/** Lists the findings that an approval would waive. */
export const listWaivedFindings = (verdict: Verdict): Finding[] =>
  verdict.findings.filter(({ code }) => WAIVER_CODES.includes(code));

/** Returns `[finding]` if `condition` is truthy and `[]` otherwise, for spreading into a list. */
export const includeFindingIf = (condition: unknown, finding: Finding): Finding[] =>
  condition ? [finding] : [];

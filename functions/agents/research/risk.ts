import type {
  RiskSignal,
  SupplierEvidence,
  SupplierRiskReport,
} from "../../../contracts/agents/research.ts";

const RISK_LEVELS = ["high", "medium", "low"] as const;

/** A supplier's risk is that of its worst fact, so no additional fact from any source can lower it. */
const RISK_BY_SIGNAL: Record<RiskSignal, (typeof RISK_LEVELS)[number]> = {
  approved: "low",
  registered: "low",
  clear: "low",
  background: "low",

  new: "medium",
  unknown: "medium",
  unconfirmed: "medium",
  lapsed: "medium",

  blocked: "high",
  failing: "high",
  closed: "high",
  invalid: "high",
  contradicted: "high",
  sanctioned: "high",
};

const MAX_PARENTS = 10;

/**
 * Derives a report's `risk`, `parents` and `facts` from `evidence`.
 * Facts are sorted by risk, highest first.
 */
export function evaluateRisk(
  evidence: readonly SupplierEvidence[],
): Pick<SupplierRiskReport, "risk" | "parents" | "facts"> {
  const allFacts = evidence.flatMap(({ facts }) => facts);
  const facts = RISK_LEVELS.flatMap((level) =>
    allFacts.filter(({ signal }) => RISK_BY_SIGNAL[signal] === level),
  );
  const parents = evidence.flatMap((item) => item.parents ?? []).slice(0, MAX_PARENTS);
  return {
    risk: facts[0] && RISK_BY_SIGNAL[facts[0].signal],
    ...(parents.length > 0 && { parents }),
    facts,
  };
}

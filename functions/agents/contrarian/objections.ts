import type Big from "big.js";
import type { Objection, Opinion } from "../../../contracts/agents/contrarian.ts";

/** An objection that the contrarian could raise. */
export interface CandidateObjection extends Omit<Objection, "outcome"> {
  /** The money lost if the assumption is wrong, in the company's currency. */
  amountAtRisk: Big;
}

/** Selects the candidate with the highest `amountAtRisk`, weighted by `conviction`. */
export function selectStrongestObjection(candidates: readonly CandidateObjection[]): Opinion {
  const computeWeight = ({ amountAtRisk, conviction }: CandidateObjection): Big =>
    amountAtRisk.times(conviction);
  const [strongest] = candidates.toSorted((a, b) => computeWeight(b).cmp(computeWeight(a)));
  if (!strongest) return { outcome: "no-objection" };
  const { amountAtRisk: _, ...objection } = strongest;
  return { outcome: "challenged", ...objection };
}

/** Truncates `name` to 80 characters, so that it leaves room for the rest of a message. */
export const truncateName = (name: string): string =>
  name.length > 80 ? `${name.slice(0, 79).toWellFormed()}…` : name;

// A panel of models advises on a possible sanctions hit.
// Model text is never shown, and a person decides.
import * as z from "zod";
import type { SupplierEvidence } from "../../../contracts/agents/research.ts";
import { DECISION_TIERS, findWinningVote } from "../../../contracts/governance/decision-tiers.ts";
import type { Supplier } from "../../../contracts/workspace/tables.ts";
import type { Model } from "../../../lib/models/types.ts";
import { createFactFactory, type Fact } from "./facts.ts";
import { FALSE_POSITIVE_INSTRUCTION } from "./prompt.ts";

const Vote = z.object({ isNamesake: z.boolean() });

/** The prompts for three votes must fit in one task's budget. */
const MAX_FACTS = 6;

const listFacts = (evidence: readonly SupplierEvidence[]): Fact[] =>
  evidence.flatMap(({ facts }) => facts);
const listSanctionsHits = (evidence: readonly SupplierEvidence[]): Fact[] =>
  listFacts(evidence).filter(({ signal }) => signal === "sanctioned");

/** Whether there are hits and none is an exact match. A model is never asked about an exact match. */
export const canBeFalsePositive = (evidence: readonly SupplierEvidence[]): boolean =>
  listSanctionsHits(evidence).length > 0 &&
  listSanctionsHits(evidence).every(({ trust }) => trust !== "high");

/**
 * Holds a vote on whether the hits are false positives. The result is a `background` fact, so it
 * cannot lower the risk.
 */
export async function voteOnSanctionsHits(
  { name, country }: Supplier,
  evidence: readonly SupplierEvidence[],
  model: Model,
): Promise<SupplierEvidence> {
  const { critical } = DECISION_TIERS;
  const otherFacts = listFacts(evidence).filter(({ signal }) => signal !== "sanctioned");
  const data = {
    supplier: JSON.stringify({ name, country }),
    hits: JSON.stringify(listSanctionsHits(evidence).map(({ statement }) => statement)),
    facts: JSON.stringify(otherFacts.slice(0, MAX_FACTS).map(({ statement }) => statement)),
  };
  const votes: (boolean | undefined)[] = [];
  for (let seat = 0; seat < critical.seats; seat++)
    votes.push(
      (await model.ask({ task: FALSE_POSITIVE_INSTRUCTION, data, answer: Vote, seat }))?.isNamesake,
    );

  const tallyText = `${votes.filter(Boolean).length} of ${critical.seats} model votes say`;
  const statement = findWinningVote(votes, critical)
    ? `${tallyText} that the possible hit is a namesake. That is advice: it stands until a person clears it.`
    : `Treat the possible hit as real: only ${tallyText} that it is a namesake.`;
  return { facts: [createFactFactory("a panel of models", "low")("background", statement)] };
}

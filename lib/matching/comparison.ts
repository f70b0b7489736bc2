// Scores a catalogue item against a request, term by term.
import {
  computeTermSimilarity,
  EXTENDED_CODE_SIMILARITY,
  OTHER_UNIT_SIMILARITY,
  SAME_MEANING_SIMILARITY,
} from "./similarity.ts";
import type { Term } from "./terms.ts";

export interface WeightedTerm extends Term {
  /** How strongly the term identifies an item, from 0 to 1. */
  weight: number;
}

/** A term and its `support`: how well the other text matches it, from 0 to 1. */
export interface TermMatch {
  term: WeightedTerm;
  support: number;
}

/** The result of matching a request's terms against an item's, in both directions. */
export interface ItemComparison {
  requestMatches: TermMatch[];
  itemMatches: TermMatch[];
  /** The request terms that the item contradicts: a different size, colour, brand or part number. */
  conflicts: TermMatch[];
  /** From 0 to 1. */
  score: number;
}

/**
 * Requests omit much of a catalogue description, so coverage of the request weighs more than
 * coverage of the item.
 */
const REQUEST_COVERAGE_WEIGHT = 0.65;
/** The share of the score that depends on the part number alone, if the request has one. */
const PART_NUMBER_WEIGHT = 0.3;
/** Part numbers with a lower similarity than this share only their manufacturer. */
const SAME_FAMILY_SIMILARITY = 0.45;
const CONFLICT_PENALTY_FACTOR = 0.8;

/** Whether a code is long enough to identify one product. A4 or M8 identifies only a type. */
export const isPartNumber = ({ kind, text, role }: Term): boolean =>
  kind === "code" && text.length >= 4 && role !== "fits";

/** Whether the other text has no term that matches this one. */
export const isUnmatched = ({ term, support }: TermMatch): boolean =>
  support < (term.kind === "code" ? EXTENDED_CODE_SIMILARITY : OTHER_UNIT_SIMILARITY);

/** Lowers the support if only one term has the role "fits": a printer is not the toner that fits it. */
const getRoleFactor = (a: Term, b: Term): number =>
  (a.role === "fits") === (b.role === "fits") ? 1 : SAME_MEANING_SIMILARITY;

function matchTerms(terms: readonly WeightedTerm[], otherTerms: readonly Term[]): TermMatch[] {
  return terms.map((term) => ({
    term,
    support: otherTerms.reduce(
      (maxSupport, otherTerm) =>
        Math.max(
          maxSupport,
          computeTermSimilarity(term, otherTerm) * getRoleFactor(term, otherTerm),
        ),
      0,
    ),
  }));
}

/**
 * Raises the `support` of a term that the other text writes in pieces, and of those pieces: "white
 * board", "MDR AS50G".
 */
function matchSplitTerms(joinedMatches: TermMatch[], pieceMatches: TermMatch[]): void {
  for (const joinedMatch of joinedMatches) {
    const { text, kind } = joinedMatch.term;
    if (kind === "number") continue;
    for (let startIndex = 0; startIndex < pieceMatches.length; startIndex++) {
      let [endIndex, matchedLength] = [startIndex, 0];
      while (
        endIndex < pieceMatches.length &&
        text.startsWith(pieceMatches[endIndex]!.term.text, matchedLength)
      ) {
        matchedLength += pieceMatches[endIndex++]!.term.text.length;
      }
      const isComplete = matchedLength === text.length;
      if (endIndex - startIndex < 2 || !(isComplete || (kind === "code" && matchedLength >= 5)))
        continue;
      const support = isComplete
        ? getRoleFactor(joinedMatch.term, pieceMatches[startIndex]!.term)
        : EXTENDED_CODE_SIMILARITY;
      for (const match of [joinedMatch, ...pieceMatches.slice(startIndex, endIndex)]) {
        match.support = Math.max(match.support, support);
      }
    }
  }
}

/** Returns the weighted mean `support` of `matches`, from 0 to 1. */
export function computeCoverage(matches: readonly TermMatch[]): number {
  const totalWeight = matches.reduce((sum, { term }) => sum + term.weight, 0);
  return (
    totalWeight &&
    matches.reduce((sum, { term, support }) => sum + term.weight * support, 0) / totalWeight
  );
}

const toCodeShape = (code: string): string => code.replace(/\d+/g, "0");

function isContradictedBy({ term }: TermMatch, itemMatch: TermMatch): boolean {
  const itemTerm = itemMatch.term;
  if (term.kind !== itemTerm.kind) return false;
  if (term.kind !== "code") {
    return (
      isUnmatched(itemMatch) &&
      term.aspect === itemTerm.aspect &&
      ![undefined, "accessory"].includes(term.aspect)
    );
  }
  return (
    itemMatch.support < SAME_MEANING_SIMILARITY &&
    (computeTermSimilarity(term, itemTerm) > SAME_FAMILY_SIMILARITY ||
      toCodeShape(term.text) === toCodeShape(itemTerm.text))
  );
}

/** Scores how well an item matches a request, and lists the conflicting terms. */
export function compareTerms(
  requestTerms: readonly WeightedTerm[],
  itemTerms: readonly WeightedTerm[],
): ItemComparison {
  const [requestMatches, itemMatches] = [
    matchTerms(requestTerms, itemTerms),
    matchTerms(itemTerms, requestTerms),
  ];
  matchSplitTerms(requestMatches, itemMatches);
  matchSplitTerms(itemMatches, requestMatches);
  const conflicts = requestMatches.filter(
    (match) =>
      isUnmatched(match) && itemMatches.some((itemMatch) => isContradictedBy(match, itemMatch)),
  );

  const textScore =
    REQUEST_COVERAGE_WEIGHT * computeCoverage(requestMatches) +
    (1 - REQUEST_COVERAGE_WEIGHT) * computeCoverage(itemMatches);
  const partNumberMatches = requestMatches.filter(({ term }) => isPartNumber(term));
  const maxPartWeight = Math.max(0, ...partNumberMatches.map(({ term }) => term.weight));
  const partScore = Math.max(
    0,
    ...partNumberMatches.map(
      ({ term, support }) =>
        (term.weight * (support - SAME_FAMILY_SIMILARITY)) / (1 - SAME_FAMILY_SIMILARITY),
    ),
  );
  // Code conflicts are not counted, because a different part number has
  // already lowered `partScore`.
  const penalty =
    CONFLICT_PENALTY_FACTOR ** conflicts.filter(({ term }) => term.kind !== "code").length;
  const score =
    ((1 - PART_NUMBER_WEIGHT * maxPartWeight) * textScore + PART_NUMBER_WEIGHT * partScore) *
    penalty;
  return { requestMatches, itemMatches, conflicts, score };
}

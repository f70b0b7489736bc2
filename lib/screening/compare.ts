// Scores the similarity of a screened name to a listed name, and explains each difference.
import type { ListedParty } from "../../contracts/workspace/lists.ts";
import { isCore, type ParsedName, type Word } from "./name.ts";
import { matchWordPairs, type Pairing, type WordPair } from "./pairing.ts";
import { canBePerson, findOmittedGivenNames } from "./people.ts";
import { explainShortNameMatch } from "./short-names.ts";

export interface NameSimilarity {
  /** 1 minus the total cost of the differences divided by the number of evidence letters. */
  score: number;
  reasons: string[];
  /** Whether the names differ only in legal form, word order, spacing or a known abbreviation. */
  hasSameWords: boolean;
}

interface Difference {
  reason: string;
  cost: number;
}

/** The score of a five-letter name with one edit. */
const MIN_SCORE = 0.8;

/** The cost of each kind of difference, in single-character edits. */
const DIFFERENCE_COSTS = {
  padding: 0.9,
  givenName: 1,
  otherForm: 0.5,
  /**
   * An omitted legal form costs this only if the rest of the name is also
   * uncertain, and otherwise 0.
   */
  formLeftOut: 0.5,
  notACompany: 2,
};

/** The number of evidence letters that a word common to many names counts as, by role. */
const EVIDENCE_LENGTHS = { trade: 2, padding: 1, form: 1 };

const PAIR_DESCRIPTIONS: Record<WordPair["matchType"], string> = {
  same: "means",
  spacing: "is spaced unlike",
  abbreviation: "may stand for",
  spelling: "is spelt like",
};

const quoteWords = (words: Word[]): string => `"${words.map(({ text }) => text).join(" ")}"`;
const quoteLegalForm = ({ words }: ParsedName): string =>
  quoteWords(words.filter(({ role }) => role === "form"));
const getPaddingWords = (words: Word[]): Set<string> =>
  new Set(words.filter(({ role }) => role === "padding").map(({ canonical }) => canonical));
const getSpecificFamilies = ({ families }: ParsedName): Set<string> =>
  families.difference(new Set(["any"]));
const sumCosts = (differences: Difference[]): number =>
  differences.reduce((sum, { cost }) => sum + cost, 0);

function computeEvidenceLength(a: ParsedName, b: ParsedName): number {
  const computeCoreLength = ({ core }: ParsedName): number =>
    core.reduce(
      (sum, { role, text }) => sum + (role === "own" ? text.length : EVIDENCE_LENGTHS.trade),
      0,
    );
  const sharedPadding = getPaddingWords(a.words).intersection(getPaddingWords(b.words));
  const hasSameForm = getSpecificFamilies(a).size > 0 && quoteLegalForm(a) === quoteLegalForm(b);
  return (
    Math.max(computeCoreLength(a), computeCoreLength(b)) +
    sharedPadding.size * EVIDENCE_LENGTHS.padding +
    (hasSameForm ? EVIDENCE_LENGTHS.form : 0)
  );
}

function listWordDifferences({
  pairs,
  unpairedLeft: unpairedQueryWords,
  unpairedRight: unpairedListedWords,
}: Pairing): Difference[] {
  const sortedPairs = pairs.toSorted((a, b) => (a.left[0]?.index ?? 0) - (b.left[0]?.index ?? 0));
  const listedIndexes = sortedPairs.map((pair) => pair.right[0]?.index ?? 0);
  const isReordered = listedIndexes.some(
    (listedIndex, index) => listedIndex < (listedIndexes[index - 1] ?? 0),
  );
  return [
    ...sortedPairs
      .filter((pair) => quoteWords(pair.left) !== quoteWords(pair.right))
      .map((pair) => ({
        reason: `${quoteWords(pair.left)} ${PAIR_DESCRIPTIONS[pair.matchType]} ${quoteWords(pair.right)}`,
        cost: pair.cost,
      })),
    ...(isReordered ? [{ reason: "the words are in another order", cost: 0 }] : []),
    ...Array.from(
      getPaddingWords(unpairedQueryWords).symmetricDifference(getPaddingWords(unpairedListedWords)),
      (word) => ({
        reason: `only one name has "${word}"`,
        cost: DIFFERENCE_COSTS.padding,
      }),
    ),
  ];
}

function listLegalFormDifferences(
  query: ParsedName,
  listed: ParsedName,
  isUncertain: boolean,
): Difference[] {
  if (quoteLegalForm(query) === quoteLegalForm(listed)) return [];
  const [queryFamilies, listedFamilies] = [getSpecificFamilies(query), getSpecificFamilies(listed)];
  if (queryFamilies.size === 0 || listedFamilies.size === 0) {
    return [
      {
        reason: "one name leaves out the legal form",
        cost: isUncertain ? DIFFERENCE_COSTS.formLeftOut : 0,
      },
    ];
  }
  if (!queryFamilies.isDisjointFrom(listedFamilies)) {
    const reason = `${quoteLegalForm(query)} and ${quoteLegalForm(listed)} are like legal forms`;
    return [{ reason, cost: isUncertain ? DIFFERENCE_COSTS.formLeftOut / 2 : 0 }];
  }
  // A company may change its legal form, but a non-profit with the same name is a different entity.
  const cost =
    queryFamilies.has("nonProfit") === listedFamilies.has("nonProfit")
      ? DIFFERENCE_COSTS.otherForm
      : Infinity;
  return [
    { reason: `the legal form is ${quoteLegalForm(query)}, not ${quoteLegalForm(listed)}`, cost },
  ];
}

function compareWordByWord(
  query: ParsedName,
  listed: ParsedName,
  kind: ListedParty["kind"],
): NameSimilarity | undefined {
  const pairing = matchWordPairs(query, listed);
  if (pairing.pairs.every(({ matchType }) => matchType === "abbreviation")) return undefined;

  const differences: Difference[] = [];
  if ([...pairing.unpairedLeft, ...pairing.unpairedRight].some(isCore)) {
    const arePeople = canBePerson(query) && (kind ? kind === "person" : canBePerson(listed));
    const omittedNames = arePeople && findOmittedGivenNames(pairing);
    if (!omittedNames) return undefined;
    const reason = `only one name has ${quoteWords(omittedNames)} in full`;
    differences.push({ reason, cost: DIFFERENCE_COSTS.givenName * omittedNames.length });
  }
  differences.push(...listWordDifferences(pairing));

  const hasSameWords = sumCosts(differences) === 0;
  const isDistinctive = query.core.some(({ role }) => role === "own");
  differences.push(...listLegalFormDifferences(query, listed, !hasSameWords || !isDistinctive));
  if (kind && kind !== "company" && query.families.size > 0 && listed.families.size === 0) {
    differences.push({
      reason: `the listed ${kind} is no company`,
      cost: DIFFERENCE_COSTS.notACompany,
    });
  }
  const score = 1 - sumCosts(differences) / computeEvidenceLength(query, listed);
  if (score < MIN_SCORE) return undefined;
  return { score, reasons: differences.map(({ reason }) => reason), hasSameWords };
}

/**
 * Returns the similarity of `query` to `listed` with its reasons, or undefined if they name
 * different parties.
 */
export function compareNames(
  query: ParsedName,
  listed: ParsedName,
  kind: ListedParty["kind"],
): NameSimilarity | undefined {
  const similarity = compareWordByWord(query, listed, kind);
  if (similarity || (kind && kind !== "company")) return similarity;
  const reason = explainShortNameMatch(query, listed);
  return reason ? { score: MIN_SCORE, reasons: [reason], hasSameWords: false } : undefined;
}

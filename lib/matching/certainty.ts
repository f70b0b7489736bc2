// Decides whether the best catalogue match can be drafted without asking the requester.
import { isPartNumber, isUnmatched, type ItemComparison, type TermMatch } from "./comparison.ts";
import { EXTENDED_CODE_SIMILARITY, SAME_MEANING_SIMILARITY } from "./similarity.ts";

/** A shorter code may be a standard that many kinds of product share, such as DDR4 or RJ45. */
const MIN_UNAMBIGUOUS_CODE_LENGTH = 6;
/** Below this score, two texts share a part number and almost nothing else. */
const MIN_PART_NUMBER_SCORE = 0.45;

const hasAspect = (aspect: string) => (match?: TermMatch) => match?.term.aspect === aspect;
const isAccessory = hasAspect("accessory");

/** Returns the noun that names the product type: "chair" in "Ergonomic office chair, mesh back". */
function findHeadNoun(matches: readonly TermMatch[]): TermMatch | undefined {
  const nouns = matches.filter((match) => {
    const { kind, role, aspect, text } = match.term;
    return (
      kind === "word" &&
      role === "product" &&
      text.length > 1 &&
      (!aspect || aspect === "brand" || isAccessory(match))
    );
  });
  return nouns.findLast(({ term }) => term.phrase === nouns[0]?.term.phrase);
}

const isAccessoryFor = (
  matches: readonly TermMatch[],
  otherMatches: readonly TermMatch[],
): boolean => isAccessory(findHeadNoun(matches)) && !otherMatches.some(isAccessory);

/** Whether the item matches every term of the request, with no guessed typo correction. */
export const matchesAllRequestTerms = ({ requestMatches }: ItemComparison): boolean =>
  requestMatches.every(({ term, support }) => support >= SAME_MEANING_SIMILARITY && !term.guessed);

/** Whether the request names the item's product type, and no alternative matches all of its terms. */
function isIdentifiedByDescription(
  best: ItemComparison,
  alternatives: readonly ItemComparison[],
): boolean {
  return (
    matchesAllRequestTerms(best) &&
    (findHeadNoun(best.itemMatches)?.support ?? 1) === 1 &&
    !best.itemMatches.filter(isUnmatched).some(hasAspect("edition")) &&
    !alternatives.some(
      (alternative) =>
        matchesAllRequestTerms(alternative) &&
        !isAccessoryFor(alternative.itemMatches, alternative.requestMatches),
    )
  );
}

/**
 * Whether the item's code is `code` plus an abbreviation of the item's
 * colour: TX50 and TX50BK, black.
 */
function hasColourSuffix(code: string, itemMatches: readonly TermMatch[]): boolean {
  const colours = itemMatches.filter(hasAspect("colour")).map(({ term }) => term.text);
  return itemMatches.some(({ term: { text } }) => {
    const suffixLength = text.length - code.length;
    if (!text.startsWith(code) || suffixLength < 1 || suffixLength > 3) return false;
    // The request's code may end in the colour's first letter.
    const suffixes = [text.slice(-suffixLength), text.slice(-suffixLength - 1)];
    const abbreviations = suffixes.map((suffix) => new RegExp(`^${suffix.split("").join(".*")}`));
    return colours.some((colour) => abbreviations.some((pattern) => pattern.test(colour)));
  });
}

/** Whether the request's `term` is a part number of the item, or a substring of one. */
function matchesPartNumber(
  { term, support }: TermMatch,
  { requestMatches, itemMatches }: ItemComparison,
): boolean {
  if (term.kind === "word" || term.role === "fits" || support < EXTENDED_CODE_SIMILARITY)
    return false;
  const partMatch = itemMatches.find(
    (match) =>
      isPartNumber(match.term) &&
      match.support >= EXTENDED_CODE_SIMILARITY &&
      match.term.text.includes(term.text),
  );
  const code = partMatch?.term.text ?? (isPartNumber(term) ? term.text : undefined);
  if (code === undefined) return false;
  const isExact = support === 1 && (isPartNumber(term) || partMatch?.support === 1);
  const isSameProductType = [requestMatches, itemMatches].some(
    (matches) => (findHeadNoun(matches)?.support ?? 0) > 0,
  );
  return (
    (isExact || hasColourSuffix(term.text, itemMatches)) &&
    (code.length >= MIN_UNAMBIGUOUS_CODE_LENGTH || isSameProductType)
  );
}

/** Whether an unmatched edition word follows a code. "S24 Ultra" is not the S24. */
const hasUnmatchedEdition = (matches: readonly TermMatch[]): boolean =>
  matches.some(
    (match, index) =>
      hasAspect("edition")(match) && isUnmatched(match) && matches[index - 1]?.term.kind === "code",
  );

/**
 * Returns the key of the term before each unmatched number without a unit: "Gen" in "Gen 4",
 * compared with "Gen 3".
 */
const listUnmatchedNumberLabels = (matches: readonly TermMatch[]): (string | undefined)[] =>
  matches.flatMap((match, index) =>
    match.term.kind === "number" && !match.term.aspect && isUnmatched(match)
      ? [matches[index - 1]?.term.key]
      : [],
  );

/**
 * Whether the request has a part number that only `best` matches,
 * and no term contradicts the match.
 */
function isIdentifiedByPartNumber(
  best: ItemComparison,
  alternatives: readonly ItemComparison[],
): boolean {
  const { requestMatches, itemMatches } = best;
  const isUniquePartNumber = (match: TermMatch, index: number): boolean =>
    matchesPartNumber(match, best) &&
    alternatives.every((alternative) => alternative.requestMatches[index]!.support < match.support);
  return (
    best.conflicts.length === 0 &&
    best.score >= MIN_PART_NUMBER_SCORE &&
    requestMatches.some(isUniquePartNumber) &&
    !isAccessoryFor(requestMatches, itemMatches) &&
    !isAccessoryFor(itemMatches, requestMatches) &&
    ![requestMatches, itemMatches].some(hasUnmatchedEdition) &&
    !listUnmatchedNumberLabels(requestMatches).some((key) =>
      listUnmatchedNumberLabels(itemMatches).includes(key),
    )
  );
}

/**
 * Whether `best` can be drafted without asking the requester.
 * A high score alone is never sufficient.
 */
export function isCertainMatch(
  best: ItemComparison,
  alternatives: readonly ItemComparison[],
): boolean {
  const hasConditionMismatch = [...best.requestMatches, ...best.itemMatches]
    .filter(isUnmatched)
    .some(hasAspect("condition"));
  return (
    !hasConditionMismatch &&
    (isIdentifiedByDescription(best, alternatives) || isIdentifiedByPartNumber(best, alternatives))
  );
}

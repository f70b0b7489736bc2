// Parses what a request rules out ("not the 24 inch"), and matches it against items and names.
import type { CatalogueItem } from "./catalogue-item.ts";
import {
  computeTermSimilarity,
  PARTIAL_WORD_SIMILARITY,
  SAME_MEANING_SIMILARITY,
} from "./similarity.ts";
import { parseTerms, type Term } from "./terms.ts";

export interface Exclusion {
  /** The exclusion as written: "not the 24 inch". */
  sourceText: string;
  /** The excluded terms. If undefined, as for "cancel that", the exclusion may apply to any item. */
  terms?: Term[];
  /** The first two words, used to detect a negation that is part of an item's name: "No parking". */
  leadingTerms: Term[];
}

const REQUEST_VERB = "(?:need|want|require|like|order|buy|get|send|use)";
/** Matches the words that exclude whatever follows them. */
export const NEGATION = [
  String.raw`(?:\w+n['’]t|dont|not|no longer|never)(?: \w+)? ${REQUEST_VERB}`,
  "not|neither|nor|never|without|avoid(?:ing)?|cancel|except(?:ing)?|excl(?:ude|uding|\\.)?",
  "(?:is|are)n['’]t|unlike|different (?:from|to|than)|alternatives? (?:to|for)",
  "(?:other|rather) than|(?:instead|in place) of|apart from|(?:any|every)\\w* but",
  // "No" excludes nothing in "we have no paper" and "part no X12".
  String.raw`(?<!\b(?:have|has|got|is|are|part|item|model|cat|ref|\d+) )no(?! ?\d)`,
].join("|");
const NON_EXCLUDING_WORD = "(?:have|only|later|more than|less than|vat|tax)";
/** Matches up to the end of the clause. No item name exceeds the 200-character limit. */
const PHRASE = String.raw`(?:(?! (?:but|just|only|so) |[.!?](?:\s|$))[^,;:()\n]){1,200}`;
const TRAILING_NEGATION =
  "(?:(?:is|are)(?: not| no longer|n['’]t)|not|no longer) (?:needed|wanted|required|suitable)|(?:is |are )?excluded";
const EXCLUSION_PATTERN = new RegExp(
  String.raw`\b(?:${NEGATION}):? (?!${NON_EXCLUDING_WORD}\b)(?!needed|wanted|required|suitable)(?<after>${PHRASE})|` +
    String.raw`(?<=^|[,;:(\n]|[.!?] | [-–—] )(?<before>${PHRASE}?) (?:${TRAILING_NEGATION})\b`,
  "gi",
);
const PRONOUN_ONLY = /^(?:it|that|this|them|these|those)(?: (?:yet|after all|any ?more))?$/i;

/** Drops a leading number without a unit, because it is a quantity. */
const dropLeadingQuantity = (terms: Term[]): Term[] =>
  terms.filter(({ kind, aspect }, index) => index > 0 || kind !== "number" || aspect);

/** Returns each distinct exclusion in `text`. */
export function parseExclusions(text: string): Exclusion[] {
  const groupsBySourceText = new Map(
    text
      .matchAll(EXCLUSION_PATTERN)
      .map(({ 0: sourceText, groups }) => [sourceText.trim(), groups]),
  );
  return Array.from(groupsBySourceText, ([sourceText, { after, before = "" } = {}]) => {
    const excludedText = (after ?? before).trim();
    return {
      sourceText,
      terms: PRONOUN_ONLY.test(excludedText)
        ? undefined
        : dropLeadingQuantity(parseTerms(excludedText)),
      leadingTerms: parseTerms(sourceText.split(" ", 2).join(" ")),
    };
  });
}

export const stripExclusions = (text: string): string => text.replace(EXCLUSION_PATTERN, " ");

const containsSimilarTerm = (terms: readonly Term[], term: Term): boolean =>
  terms.some(
    (candidate) =>
      computeTermSimilarity(term, candidate) >=
      (term.kind === "word" ? PARTIAL_WORD_SIMILARITY : SAME_MEANING_SIMILARITY),
  );

/** Whether the item's own description contains the negation, as a "No parking" sign does. */
export const isPartOfItemName = (
  { leadingTerms }: Exclusion,
  itemTerms: readonly Term[],
): boolean => leadingTerms.every(({ key }) => itemTerms.some((term) => term.key === key));

/**
 * Returns the first exclusion that may apply to the item. Terms that an exclusion shares with
 * `requestedText` count only if no code or aspect distinguishes the two: "red pens, not blue pens"
 * does not exclude all pens.
 */
export function findItemExclusion(
  { sku, description }: CatalogueItem,
  requestedText: string,
  exclusions: readonly Exclusion[],
): Exclusion | undefined {
  if (exclusions.length === 0) return undefined;
  const [requestedTerms, itemTerms] = [
    parseTerms(stripExclusions(requestedText)),
    [...parseTerms(description), ...parseTerms(sku)],
  ];
  return exclusions.find((exclusion) => {
    if (!exclusion.terms) return true;
    if (isPartOfItemName(exclusion, itemTerms)) return false;
    const distinctTerms = exclusion.terms.filter(
      (term) => !containsSimilarTerm(requestedTerms, term),
    );
    const isDistinguishable = distinctTerms.some(({ kind, aspect }) => kind === "code" || aspect);
    return (isDistinguishable ? distinctTerms : exclusion.terms).some((term) =>
      containsSimilarTerm(itemTerms, term),
    );
  });
}

/** Returns the first exclusion that contains the first word of one of `names`: "not from Alder". */
export function findNameExclusion(
  names: readonly string[],
  exclusions: readonly Exclusion[],
): Exclusion | undefined {
  if (exclusions.length === 0) return undefined;
  const firstWordKeys = new Set(names.map((name) => parseTerms(name)[0]?.key));
  return exclusions.find(({ terms }) => terms?.some(({ key }) => firstWordKeys.has(key)));
}

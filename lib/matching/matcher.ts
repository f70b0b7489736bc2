import { normalizeName } from "../values/names.ts";
import type { CatalogueItem } from "./catalogue-item.ts";
import { isCertainMatch, matchesAllRequestTerms } from "./certainty.ts";
import {
  compareTerms,
  computeCoverage,
  isUnmatched,
  type ItemComparison,
  type WeightedTerm,
} from "./comparison.ts";
import {
  findItemExclusion,
  isPartOfItemName,
  parseExclusions,
  stripExclusions,
} from "./exclusions.ts";
import { buildSearchIndex, type SearchIndex } from "./search-index.ts";
import { MAX_DESCRIPTION_LENGTH, parseTerms, type Term } from "./terms.ts";
import { correctTypo } from "./typos.ts";

export interface Match {
  /** Sorted best first, with scores from 0 to 1. Empty if no item is plausibly related. */
  candidates: { sku: string; score: number }[];
  /** Whether the first candidate can be drafted without asking the requester. */
  certain: boolean;
}

/** The number of items compared in detail, unless more candidates are requested. */
const SHORTLIST_SIZE = 30;
/** A candidate must cover this fraction of the request, or the request this fraction of it. */
const MIN_COVERAGE = 0.3;
const WEIGHTS = { code: 1, brand: 0.75, other: 0.5, fits: 0.5 };
/** Matches a possible SKU in a request, but not an ordinary word or a measurement. */
const SKU_LIKE = /(?<!\S)(?=\S*[\d_-])\p{L}[^\s,;:()]{3,}|\b\d{5,}\b/gu;

function toWeightedTerm(term: Term, searchIndex: SearchIndex): WeightedTerm {
  const isBrand = term.kind === "word" && !term.aspect && searchIndex.isLeadingWord(term.key);
  const kind = isBrand ? "brand" : term.kind === "code" ? "code" : "other";
  const weight =
    searchIndex.getRarity(term.key) * WEIGHTS[kind] * (term.role === "fits" ? WEIGHTS.fits : 1);
  return { ...term, weight, aspect: isBrand ? "brand" : term.aspect };
}

const isRelated = ({ requestMatches, itemMatches }: ItemComparison): boolean =>
  Math.max(computeCoverage(requestMatches), computeCoverage(itemMatches)) >= MIN_COVERAGE &&
  !requestMatches.every(isUnmatched);

function toExactMatch(items: readonly CatalogueItem[], maxCandidates: number): Match {
  const skus = [...new Set(items.map(({ sku }) => sku))];
  return {
    candidates: skus.slice(0, maxCandidates).map((sku) => ({ sku, score: 1 })),
    certain: skus.length === 1,
  };
}

function createDescriptionMatcher(
  rows: readonly CatalogueItem[],
  bySku: Map<string, CatalogueItem[]>,
): (text: string, maxCandidates: number) => Match {
  const byDescription = Map.groupBy(rows, ({ description }) => normalizeName(description));
  const items = [...bySku.values()].flatMap((rowsForSku) => [
    ...new Map(rowsForSku.map((row) => [row.sku + row.description, row])).values(),
  ]);
  const searchIndex = buildSearchIndex(
    items.values().map(({ description }) => parseTerms(description)),
  );

  function findClosest(text: string, maxCandidates: number): Match {
    const requestTerms = parseTerms(text).map((term) =>
      toWeightedTerm(correctTypo(term, searchIndex.countDescriptions), searchIndex),
    );
    const itemsNamedBySku = (text.match(SKU_LIKE) ?? [])
      .flatMap((word) => bySku.get(normalizeName(word)) ?? [])
      .slice(0, SHORTLIST_SIZE);
    const shortlistedItems = searchIndex
      .findCandidates(requestTerms, Math.max(SHORTLIST_SIZE, maxCandidates))
      .map((index) => items[index]!);
    const ranked = [
      ...itemsNamedBySku.map(({ sku, description }) => ({
        sku,
        description: `${description}; ${sku}`,
      })),
      ...shortlistedItems,
    ]
      .map(({ sku, description }) => ({
        sku,
        ...compareTerms(
          requestTerms,
          parseTerms(description).map((term) => toWeightedTerm(term, searchIndex)),
        ),
      }))
      .toSorted((a, b) => b.score - a.score)
      .filter(
        ({ sku }, index, comparisons) =>
          comparisons.findIndex((comparison) => comparison.sku === sku) === index,
      );

    const related = ranked.filter(isRelated);
    const [best] = related;
    const rivals = ranked.filter((rival) => rival !== best);
    // A SKU among other words may be only a comparison: "something like DSK-160".
    const isBySkuAlone = itemsNamedBySku.some(
      ({ sku, description }) =>
        sku === best?.sku && !normalizeName(description).includes(normalizeName(sku)),
    );
    return {
      candidates: related
        .slice(0, maxCandidates)
        .map(({ sku, score }) => ({ sku, score: Number(score.toFixed(3)) })),
      certain:
        best !== undefined &&
        (!isBySkuAlone || matchesAllRequestTerms(best)) &&
        isCertainMatch(best, rivals),
    };
  }

  const getRowsForSku = ({ sku }: { sku: string }): CatalogueItem[] =>
    bySku.get(normalizeName(sku)) ?? [];

  return (text, maxCandidates) => {
    const descriptionMatches = byDescription.get(normalizeName(text));
    if (descriptionMatches) return toExactMatch(descriptionMatches, maxCandidates);

    const fullTextMatch = findClosest(text, maxCandidates);
    const bestRows = fullTextMatch.candidates.slice(0, 1).flatMap(getRowsForSku);
    const exclusions = parseExclusions(text.slice(0, MAX_DESCRIPTION_LENGTH)).filter(
      (exclusion) =>
        !bestRows.some(({ description }) => isPartOfItemName(exclusion, parseTerms(description))),
    );
    if (exclusions.length === 0) return fullTextMatch;
    // A description can't prove that an item lacks something, so the requester must confirm.
    const candidates = findClosest(stripExclusions(text), SHORTLIST_SIZE).candidates.filter(
      (candidate) =>
        getRowsForSku(candidate).every((row) => !findItemExclusion(row, text, exclusions)),
    );
    return { candidates: candidates.slice(0, maxCandidates), certain: false };
  };
}

/**
 * Creates a function that matches a text to `items`. The search index is built lazily, on the first
 * text that is not a SKU.
 */
export function createCatalogueMatcher(
  items: readonly CatalogueItem[],
): (text: string, maxCandidates?: number) => Match {
  const bySku = Map.groupBy(items, ({ sku }) => normalizeName(sku));
  let matchDescription: ReturnType<typeof createDescriptionMatcher> | undefined;

  return (text, maxCandidates = 5) => {
    const skuMatches = bySku.get(normalizeName(text));
    if (skuMatches) {
      const exactCaseMatches = skuMatches.filter(({ sku }) => sku === text.trim());
      return toExactMatch(
        exactCaseMatches.length > 0 ? exactCaseMatches : skuMatches,
        maxCandidates,
      );
    }
    matchDescription ??= createDescriptionMatcher(items, bySku);
    return matchDescription(text, maxCandidates);
  };
}

// Resolves a request line to a catalogue item.
import type { RequestLineInput } from "../../../contracts/purchasing/request.ts";
import type { Offer } from "../../../contracts/workspace/tables.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { type Exclusion, findItemExclusion } from "../../../lib/matching/exclusions.ts";
import type { Match } from "../../../lib/matching/matcher.ts";
import {
  getWorkspaceIndex,
  memoizePerWorkspace,
} from "../../../lib/purchasing/workspace/workspace-index.ts";
import type { Topic } from "./topic.ts";

const NONE_CHOICE = { answer: "none", label: "None of these: ask a buyer to source it" };

/** The matcher loads lazily, so a request that names its SKUs loads neither its code nor its index. */
const loadMatcher = memoizePerWorkspace(async ({ catalogue }) =>
  (await import("../../../lib/matching/matcher.ts")).createCatalogueMatcher(catalogue),
);

export type CatalogueSearch = (text: string) => Promise<Match>;

/** Creates a catalogue search that caches its result for each text. */
export function createCatalogueSearch(workspace: Workspace): CatalogueSearch {
  const cache = new Map<string, Match>();
  return async (text) => {
    const [skuOffer] = getWorkspaceIndex(workspace).listOffers(text);
    if (skuOffer) return { candidates: [{ sku: skuOffer.sku, score: 1 }], certain: true };
    const matchText = await loadMatcher(workspace);
    return cache.getOrInsertComputed(text, () => matchText(text));
  };
}

export interface CatalogueContext {
  workspace: Workspace;
  find: CatalogueSearch;
  /** The exclusions stated anywhere in the request's text. */
  exclusions?: readonly Exclusion[];
  /** A model's choice among the candidates, keyed by the line's description. */
  chosen?: ReadonlyMap<string, { sku: string; isSure: boolean }>;
}

/** Matches an `answer` that names another item or narrows the candidates ("the 24 inch one"). */
async function matchAnswer(
  answer: string,
  description: string,
  searchCatalogue: CatalogueSearch,
): Promise<Match> {
  const answerText = answer.replace(/^the | ones?\.?$/gi, "");
  const answerMatch = await searchCatalogue(answerText);
  if (answerMatch.certain) return answerMatch;
  const combinedMatch = await searchCatalogue(`${answerText} ${description}`);
  const [bestCandidate] = answerMatch.candidates;
  if (!bestCandidate)
    return { candidates: (await searchCatalogue(description)).candidates, certain: false };
  return combinedMatch.certain && combinedMatch.candidates[0]?.sku === bestCandidate.sku
    ? combinedMatch
    : answerMatch;
}

/** Returns the line's SKU if it is certain, and the candidate SKUs, best first. */
async function resolveSkus(
  line: RequestLineInput,
  answer: string | undefined,
  { workspace, find, chosen }: CatalogueContext,
): Promise<{ certainSku?: string; candidateSkus: string[] }> {
  const [skuOffer] = getWorkspaceIndex(workspace).listOffers(answer ?? line.sku ?? "");
  if (skuOffer) return { certainSku: skuOffer.sku, candidateSkus: [skuOffer.sku] };

  const text = line.description ?? line.sku ?? "";
  const match = await (answer === undefined ? find(text) : matchAnswer(answer, text, find));
  const skus = match.candidates.map(({ sku }) => sku);
  // An unknown SKU always leads to a question, however well the description matches.
  if (answer === undefined && line.sku !== undefined) return { candidateSkus: skus };
  if (match.certain) return { certainSku: skus[0], candidateSkus: skus };
  const choice = answer === undefined ? chosen?.get(text) : undefined;
  if (!choice) return { candidateSkus: skus };
  return {
    certainSku: choice.isSure ? choice.sku : undefined,
    candidateSkus: [choice.sku, ...skus],
  };
}

/**
 * Returns the catalogue offers for `line`, an empty list if a buyer must source it, or undefined
 * while the item question is open.
 */
export async function resolveOffers(
  line: RequestLineInput,
  itemTopic: Topic,
  catalogue: CatalogueContext,
): Promise<Offer[] | undefined> {
  const workspaceIndex = getWorkspaceIndex(catalogue.workspace);
  const { answer } = itemTopic;
  if (/^none( of these)?\.?$/i.test(answer ?? "")) return [];
  const { certainSku, candidateSkus } = await resolveSkus(line, answer, catalogue);
  if (candidateSkus.length === 0 && answer === undefined && line.sku === undefined) return [];

  const text = line.description ?? line.sku ?? "";
  const findSkuExclusion = (sku = ""): Exclusion | undefined => {
    const [offer] = workspaceIndex.listOffers(sku);
    return offer && findItemExclusion(offer, text, catalogue.exclusions ?? []);
  };
  // The requester's answer overrides any exclusion in the text.
  const exclusion = answer === undefined ? findSkuExclusion(certainSku) : undefined;
  if (certainSku && !exclusion) return workspaceIndex.listOffers(certainSku);

  // The rules may have misread an exclusion, so excluded items are offered if no others remain.
  const allowedSkus = candidateSkus.filter((sku) => !findSkuExclusion(sku));
  const choices = [
    ...new Set(allowedSkus.length > 0 && !exclusion ? allowedSkus : candidateSkus),
  ].map((sku) => ({
    answer: sku,
    label: workspaceIndex.listOffers(sku)[0]?.description ?? sku,
  }));
  const exclusionNote = exclusion ? `The request also says “${exclusion.sourceText}”. ` : "";
  const question =
    line.sku && !exclusion
      ? `${line.sku} is not in the catalogue. Which item do you mean?`
      : `${exclusionNote}Which item do you mean by “${text}”?`;
  return itemTopic.addQuestion(question, [...choices, NONE_CHOICE]);
}

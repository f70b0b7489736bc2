import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { createCatalogueMatcher } from "../../matching/matcher.ts";
import { findBestPurchase, type Purchase } from "../../purchasing/order/offers.ts";
import { memoizePerWorkspace } from "../../purchasing/workspace/workspace-index.ts";
import { normalizeName } from "../../values/names.ts";

const MAX_RESULTS = 6;
/** This exceeds the length of any item's name. */
export const MAX_QUERY_LENGTH = 200;

const getMatcher = memoizePerWorkspace(({ catalogue }) => createCatalogueMatcher(catalogue));

const getSearchTexts = memoizePerWorkspace(({ catalogue }) =>
  catalogue.map(({ sku, description, category = "" }) => ({
    sku,
    text: ` ${normalizeName(`${sku} ${description} ${category}`)}`,
  })),
);

/** Returns the matcher's candidates first, then items that match by category or word prefix. */
function findMatchingSkus(query: string, workspace: Workspace): Set<string> {
  const candidates = query ? getMatcher(workspace)(query, MAX_RESULTS).candidates : [];
  const skus = new Set(candidates.map(({ sku }) => sku));
  const prefixes = normalizeName(query)
    .split(" ")
    .map((word) => ` ${word}`);
  for (const { sku, text } of getSearchTexts(workspace)) {
    if (skus.size >= MAX_RESULTS) break;
    if (prefixes.every((prefix) => text.includes(prefix))) skus.add(sku);
  }
  return skus;
}

/** Returns the items that match `query`, best first, each priced at its minimum order quantity. */
export const searchCatalogue = (query: string, workspace: Workspace, day: string): Purchase[] =>
  [...findMatchingSkus(query.slice(0, MAX_QUERY_LENGTH), workspace)].flatMap(
    (sku) => findBestPurchase({ sku, quantity: "1" }, workspace, day) ?? [],
  );

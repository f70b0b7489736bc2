// Prints the catalogue matcher's accuracy and speed on labelled requests.
import { parseArgs } from "node:util";
import * as z from "zod";
import { readInputFile } from "../../cli/files.ts";
import { createCatalogueMatcher } from "../../lib/matching/matcher.ts";
import { readCatalogueItems } from "../../lib/parsing/files/catalogue-items.ts";
import { readTable } from "../../lib/parsing/files/table.ts";

const [cataloguePath, requestsPath] = parseArgs({ allowPositionals: true }).positionals;
if (!cataloguePath || !requestsPath) {
  console.error("Usage: node test/bench/matching.ts CATALOGUE REQUESTS");
  console.error('REQUESTS has the columns "description" and "right answer", which is a sku.');
  process.exit(2);
}

const items = await readCatalogueItems(await readInputFile(cataloguePath));
const rows = await readTable(
  await readInputFile(requestsPath),
  ["description", "rightAnswer"].map((field) => ({ field, required: true })),
  z.object({ description: z.string(), rightAnswer: z.string() }),
);
const requests = rows.map(({ values }) => values);

const indexStartTime = performance.now();
const matchDescription = createCatalogueMatcher(items);
matchDescription("anything but a sku builds the index");
const indexEndTime = performance.now();
const results = requests.map((request) => ({
  ...request,
  ...matchDescription(request.description),
}));
const msPerLine = (performance.now() - indexEndTime) / requests.length;

// Each correct item is removed on its own, so that its near duplicates remain as distractors. That
// needs one index per request, so with a large catalogue several items are removed per index.
const TOTAL_INDEXED_ITEMS = 2_000_000;
const indexCount = Math.ceil(TOTAL_INDEXED_ITEMS / items.length);
const batches = Map.groupBy(requests, (_, index) => index % indexCount).values();
const falsePositives = [...batches].flatMap((batch) => {
  const removedSkus = new Set(batch.map(({ rightAnswer }) => rightAnswer));
  const matchRemainingItems = createCatalogueMatcher(
    items.filter(({ sku }) => !removedSkus.has(sku)),
  );
  return batch.filter(({ description }) => matchRemainingItems(description).certain);
});

const isTopCandidate = ({ candidates, rightAnswer }) => candidates[0]?.sku === rightAnswer;
const isAmongCandidates = ({ candidates, rightAnswer }) =>
  candidates.some(({ sku }) => sku === rightAnswer);
const certainResults = results.filter((result) => result.certain);
const formatShare = (subset, population) =>
  `${((100 * subset.length) / (population.length || 1)).toFixed(1)}% (${subset.length} of ${population.length})`;

console.log(`First candidate right: ${formatShare(results.filter(isTopCandidate), results)}
Right item among five: ${formatShare(results.filter(isAmongCandidates), results)}
Certain: ${formatShare(certainResults, results)}
Certain but wrong: ${formatShare(
  certainResults.filter((result) => !isTopCandidate(result)),
  certainResults,
)}
Certain with the right item taken out: ${formatShare(falsePositives, requests)}
Index of ${items.length} items: ${(indexEndTime - indexStartTime).toFixed(0)} ms
One line: ${msPerLine.toFixed(2)} ms`);

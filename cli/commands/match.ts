import { Command } from "commander";
import { toSingleLine } from "../../contracts/single-line.ts";
import type { Match } from "../../lib/matching/matcher.ts";

interface MatchOptions {
  catalogue: string;
  column?: string;
  json?: boolean;
}

type MatchResult = Match & { text: string };

function formatMatchReport(results: MatchResult[], descriptions: Map<string, string>): string {
  const entries = results.map(({ text, candidates, certain }) => {
    const lines = candidates.slice(0, certain ? 1 : undefined).map(({ sku, score }) => {
      const label = certain ? "certain" : `   ${score.toFixed(2)}`;
      return `  ${label}  ${sku}  ${descriptions.get(sku)}`;
    });
    return [text, ...(lines.length > 0 ? lines : ["  nothing like it"])]
      .map(toSingleLine)
      .join("\n");
  });
  const certainCount = results.filter(({ certain: certainCount }) => certainCount).length;
  const unmatchedCount = results.filter(({ candidates }) => candidates.length === 0).length;
  const ambiguousCount = results.length - certainCount - unmatchedCount;
  return [
    ...entries,
    `${certainCount} certain, ${ambiguousCount} to choose, ${unmatchedCount} with no match`,
  ].join("\n\n");
}

export const matchCommand = new Command("match")
  .description("find the catalogue item for each described line")
  .argument("<file>", "the lines: a CSV or Excel table, or a text file with one on each line")
  .requiredOption("--catalogue <file>", "a CSV or Excel table with sku and description columns")
  .option("--column <header>", "the column of <file> to match (default: its description)")
  .option(
    "--json",
    "print JSON: each line's text, its candidates, and whether the first is certain",
  )
  .addHelpText(
    "after",
    `
A certain match would be drafted without asking. Other lines show up to five candidates,
best first, each scored from 0 to 1.

Example:
  countersign match wanted.csv --catalogue examples/workspace/catalogue.csv`,
  )
  .action(async (path: string, options: MatchOptions) => {
    const { readInputFile } = await import("../files.ts");
    const { DESCRIPTION_COLUMN, SKU_COLUMN } = await import("../../lib/parsing/files/columns.ts");
    const { readColumn } = await import("../../lib/parsing/files/single-column.ts");
    const { readCatalogueItems } = await import("../../lib/parsing/files/catalogue-items.ts");
    const { createCatalogueMatcher } = await import("../../lib/matching/matcher.ts");

    const synonyms = [
      DESCRIPTION_COLUMN.field,
      ...(DESCRIPTION_COLUMN.synonyms ?? []),
      "text",
      SKU_COLUMN.field,
    ];
    const lines = await readColumn(await readInputFile(path), { column: options.column, synonyms });
    const items = await readCatalogueItems(await readInputFile(options.catalogue));
    const findMatches = createCatalogueMatcher(items);
    const results = lines.map(({ text }) => ({ text, ...findMatches(text) }));
    console.log(
      options.json
        ? JSON.stringify(results, null, 2)
        : formatMatchReport(
            results,
            new Map(items.map(({ sku, description }) => [sku, description])),
          ),
    );
  });

import { existsSync, readdirSync } from "node:fs";
import { parse } from "node:path";
import { InvalidInputError } from "../contracts/invalid-input.ts";
import { toSingleLine } from "../contracts/single-line.ts";
import { getFileExtension } from "../lib/parsing/files/file.ts";
import { readColumn } from "../lib/parsing/files/single-column.ts";
import { readSanctionsList } from "../lib/parsing/sanctions/lists.ts";
import { createScreener, type Screening } from "../lib/screening/screener.ts";
import { computeEditDistance } from "../lib/screening/spelling.ts";
import { EXIT_NEGATIVE_RESULT } from "./command-error.ts";
import { createFileOpener, readInputFile } from "./files.ts";

export interface ScreenOptions {
  list: string[];
  column?: string;
  name?: boolean;
  json?: boolean;
}

type ScreeningResult = Screening & { name: string };

const NAME_HEADERS = [
  "name",
  "legal name",
  "supplier name",
  "vendor name",
  "company name",
  "business name",
  "full name",
  "supplier",
  "vendor",
  "company",
  "organisation",
  "organization",
  "counterparty",
  "payee",
];
const TABLE_EXTENSIONS = ["csv", "tsv", "txt", "xls", "xlsx", "json"];
/** Matches a path prefix, or directories and a file without spaces. "Nordisk A/S" does not match. */
const PATH_PATTERN = /^[.~]*\/|\\|^\S{2,}\/\S{2,}$/;

/**
 * Whether `subject` probably names a file.
 * A mistyped path screened as a name would be reported clear.
 */
function isProbablyFile(subject: string): boolean {
  const extension = getFileExtension(subject);
  return (
    existsSync(subject) ||
    PATH_PATTERN.test(subject) ||
    TABLE_EXTENSIONS.some(
      (tableExtension) => computeEditDistance(extension, tableExtension) <= 1,
    ) ||
    readdirSync(".").some((entry) => parse(entry).name === parse(subject).name)
  );
}

async function readNames(subject: string, { column, name }: ScreenOptions): Promise<string[]> {
  if (name || !(column || isProbablyFile(subject))) {
    if (/[\p{L}\p{N}]/u.test(subject)) return [subject];
    throw new InvalidInputError(`"${subject}" has no letters or digits. Give a name or a file`);
  }
  const file = await readInputFile(subject).catch((error: InvalidInputError) => {
    throw new InvalidInputError(`${error.message}. If it is a name to screen, add --name`);
  });
  const cells = await readColumn(file, { column, synonyms: NAME_HEADERS });
  if (cells.length === 0) throw new InvalidInputError(`${file.name} has no names to screen`);
  return cells.map(({ text }) => text);
}

function formatScreeningReport(results: ScreeningResult[], partyCount: number): string {
  const resultsWithHits = results.filter(({ hits }) => hits.length > 0);
  const formatCount = (countedResult: Screening["result"]): string =>
    `${results.filter(({ result }) => result === countedResult).length} ${countedResult}`;
  const lines = (results.length === 1 ? results : resultsWithHits).flatMap(
    ({ name, result, hits }) => [
      `${name}: ${result}`,
      ...hits.flatMap((hit) => [
        `  ${hit.score.toFixed(2)}  ${hit.name} (${hit.list}, ${hit.id})`,
        `        ${hit.why}`,
      ]),
      "",
    ],
  );
  const totals = `${formatCount("match")}, ${formatCount("possible")}, ${formatCount("clear")}`;
  // Control characters in a name must not reach the terminal.
  return [...lines, `${totals}. Listed parties: ${partyCount}.`].map(toSingleLine).join("\n");
}

/** Prints each name's result, and sets the exit code. */
export async function screenNames(subject: string, options: ScreenOptions): Promise<void> {
  const names = await readNames(subject, options);
  const lists = [...new Set(options.list)].map((list) =>
    readSanctionsList(list, createFileOpener(".")),
  );
  const parties = (await Promise.all(lists)).flat();
  const screenName = createScreener(parties);
  const results = names.map((name) => ({ name, ...screenName(name) }));
  console.log(
    options.json
      ? JSON.stringify(results, null, 2)
      : formatScreeningReport(results, parties.length),
  );
  if (results.some(({ hits }) => hits.length > 0)) process.exitCode = EXIT_NEGATIVE_RESULT;
}

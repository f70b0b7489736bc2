// Generates input files for synthetic companies of any size. The output is deterministic.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../infra/package/paths.js";
import { createTempDirectory, writeTempFile } from "./temp-files.ts";

export const EXAMPLE_WORKSPACE = join(root, "examples/workspace");

const buildRows = (length: number, formatRow: (index: number) => string) =>
  Array.from({ length }, (_, index) => `${formatRow(index)}\n`).join("");

/** Returns a seeded function that picks one word from a space-separated list. */
function createWordPicker(seed: number) {
  let state = seed * 7919 + 1;
  return (words: string) => {
    state = (state * 48_271) % 2_147_483_647;
    const choices = words.split(" ");
    return choices[Math.floor((state / 2_147_483_647) * choices.length)];
  };
}

const ONSETS = "b br ch d dr f g gr h j k kl l m n p pr r s sh st t tr v w z";
const RHYMES = "a al an ar e el en er i ik in o ol on or u um us";
const INDUSTRIES = [
  "Trading Shipping Metals Energy Foods Textiles Systems Logistics Holding Works Bank Motors Marine",
  "Mining Oil Gas Steel Media Travel Airways Exchange Electric Chemicals Capital Plastics Realty",
].join(" ");
const LEGAL_FORMS = "Ltd LLC GmbH SA Inc BV JSC Limited";

export function generateCompanyNames(count: number, seed: number) {
  const pickWord = createWordPicker(seed);
  const generateWord = () => [1, 2, 3].map(() => pickWord(ONSETS) + pickWord(RHYMES)).join("");
  return Array.from({ length: count }, (_, index) =>
    [
      generateWord(),
      ...(index % 2 ? [generateWord()] : []),
      pickWord(INDUSTRIES),
      pickWord(LEGAL_FORMS),
    ].join(" "),
  );
}

export const writeNamesFile = (count: number) =>
  writeTempFile("names.csv", ["name", ...generateCompanyNames(count, 1)].join("\n"));

const buildBlockedPartyRows = (nameCount: number) =>
  generateCompanyNames(nameCount, 2)
    .map((name, index) => `L-${index},${name},AE\n`)
    .join("");

export const writeSanctionsListFile = (nameCount: number) =>
  writeTempFile("list.csv", `id,name,country\n${buildBlockedPartyRows(nameCount)}`);

const PRODUCT_NOUNS =
  "bracket cable clamp filter gasket hinge label marker sensor spring tray valve";
const PRODUCT_ADJECTIVES = "black blue brass clear grey nylon red steel white zinc";

function generateItemDescription(itemIndex: number) {
  const pickWord = createWordPicker(itemIndex);
  const brand = [1, 2].map(() => pickWord(ONSETS) + pickWord(RHYMES)).join("");
  return `${brand} ${pickWord(PRODUCT_ADJECTIVES)} ${pickWord(PRODUCT_NOUNS)} ${1 + (itemIndex % 97)} mm MX${itemIndex}`;
}

/** Writes input for `match`: item descriptions from `createWorkspace`, in reverse word order. */
export const writeDescriptionsFile = (lineCount: number) =>
  writeTempFile(
    "lines.txt",
    buildRows(lineCount, (index) =>
      generateItemDescription(index).split(" ").toReversed().join(" "),
    ),
  );

/** Builds a request that cycles through the first 1,000 items, which all have one supplier. */
export const buildRequest = (lineCount: number) => ({
  costCentre: "ENG",
  singleSource: "A framework agreement",
  lines: Array.from({ length: lineCount }, (_, index) => ({
    sku: `S${index % 1000}`,
    quantity: 1,
  })),
});

export const writeRequestFile = (lineCount: number) =>
  writeTempFile(
    "request.csv",
    `sku,quantity\n${buildRows(lineCount, (index) => `S${index % 1000},1`)}`,
  );

export interface WorkspaceSize {
  items?: number;
  people?: number;
  suppliers?: number;
  blockedParties?: number;
}

/** Copies the example workspace, appends the given numbers of rows, and returns its directory. */
export function createWorkspace({
  items = 0,
  people = 0,
  suppliers = 0,
  blockedParties = 0,
}: WorkspaceSize = {}) {
  const directory = createTempDirectory();
  cpSync(EXAMPLE_WORKSPACE, directory, { recursive: true });
  const supplierNames = generateCompanyNames(suppliers, 3);
  const getSupplierId = (itemIndex: number) =>
    itemIndex < 1000 || !suppliers ? "alder" : `v${itemIndex % suppliers}`;
  const getManagerId = (personIndex: number) =>
    personIndex < 10 ? "manager" : `p${Math.floor(personIndex / 10)}`;
  const extraRows = {
    "catalogue.csv": buildRows(
      items,
      (index) =>
        `S${index},${generateItemDescription(index)},${getSupplierId(index)},each,${1 + (index % 9)}.25,EUR,23,,,,,`,
    ),
    "people.csv": buildRows(
      people,
      (index) => `p${index},Person ${index},p${index}@example.com,,${getManagerId(index)},ENG,,,`,
    ),
    "suppliers.csv": buildRows(
      suppliers,
      (index) => `v${index},${supplierNames[index]},IE,EUR,,approved,,,,`,
    ),
    "blocked-parties.csv": buildBlockedPartyRows(blockedParties),
  };
  for (const [name, text] of Object.entries(extraRows)) appendToFile(directory, name, text);
  return directory;
}

/** Removes `buyer-2` from the workspace, which leaves a single buyer. Returns `directory`. */
export function removeSecondBuyer(directory: string) {
  const people = readFileSync(join(directory, "people.csv"), "utf8");
  writeTempFile("people.csv", people.replace(/^buyer-2,.*\n/m, ""), directory);
  return directory;
}

export const appendToFile = (directory: string, name: string, text: string) =>
  writeTempFile(name, readFileSync(join(directory, name), "utf8") + text, directory);

// Prints the name screener's accuracy and speed. `--misses` also prints each misclassified case.
// node test/bench/screening.ts PAIRS.csv ORDINARY.csv LIST [--misses]
import { parseArgs } from "node:util";
import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import { createFileOpener, readInputFile } from "../../cli/files.ts";
import { decodeFileText } from "../../lib/parsing/files/file.ts";
import { readSanctionsList } from "../../lib/parsing/sanctions/lists.ts";
import { createScreener } from "../../lib/screening/screener.ts";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { misses: { type: "boolean" } },
});
const [pairsFile, ordinaryFile, listFile] = positionals;
if (!listFile) {
  console.error("Give pairs (name1, name2, is_match), ordinary companies (name) and a list.");
  process.exit(2);
}

const readCsvRows = async (path) =>
  parse(decodeFileText(await readInputFile(path)), { columns: true });
const formatShare = (count, total) =>
  `${((100 * count) / total).toFixed(2)}% (${count} of ${total})`;
const printMisses = (misses) =>
  values.misses && misses.forEach((miss) => console.log(`    ${miss}`));

const pairs = (await readCsvRows(pairsFile)).map(({ name1, name2, is_match }) => ({
  text: `${name1} | ${name2} | ${is_match}`,
  same: is_match === "true",
  hit: createScreener([{ list: "pairs", id: "1", names: [name2] }])(name1).hits.length > 0,
}));
const truePositiveCount = pairs.filter(({ same, hit }) => same && hit).length;
const hitCount = pairs.filter(({ hit }) => hit).length;
const matchCount = pairs.filter(({ same }) => same).length;
const f1 = ((2 * truePositiveCount) / (hitCount + matchCount)).toFixed(3);
console.log(
  `Pairs: F1 ${f1}, precision ${formatShare(truePositiveCount, hitCount)}, recall ${formatShare(truePositiveCount, matchCount)}`,
);
printMisses(pairs.filter(({ same, hit }) => same !== hit).map(({ text }) => text));

const loadStartTime = performance.now();
const parties = await readSanctionsList(listFile, createFileOpener("."));
const screenName = createScreener(parties);
console.log(
  `Load: ${parties.length} parties in ${Math.round(performance.now() - loadStartTime)} ms`,
);

const ordinaryCompanies = await readCsvRows(ordinaryFile);
const screenStartTime = performance.now();
const falsePositives = ordinaryCompanies.flatMap(({ name }) =>
  screenName(name)
    .hits.slice(0, 1)
    .map((hit) => `${name} | ${hit.name} | ${hit.score} | ${hit.why}`),
);
console.log(
  `Speed: ${((performance.now() - screenStartTime) / ordinaryCompanies.length).toFixed(2)} ms a name`,
);
console.log(
  `Ordinary companies with a hit: ${formatShare(falsePositives.length, ordinaryCompanies.length)}`,
);
printMisses(falsePositives);

// Deliberately independent of the screener's own list of legal forms.
const LEGAL_FORM =
  /,? (LTD|LIMITED|LLC|L\.L\.C|INC|CORP|CORPORATION|COMPANY|CO|GMBH|AG|JSC|OOO|FZE|S\.?A|S\.A\.S|S\.A\. DE C\.V|LTDA|B\.V|S\.?R\.?L|S\.?A\.?R\.?L)\.?$/i;
const pickItem = (items, randomValue) => items[randomValue % items.length];

/** Inserts one typo at any letter of `name`, including its legal form and short words. */
function insertTypo(name, [positionSeed, editSeed, choiceSeed]) {
  const index = pickItem([...name.matchAll(/[a-z]/gi)], positionSeed)?.index ?? 0;
  const [prefix, character, suffix] = [name.slice(0, index), name[index], name.slice(index + 1)];
  const replacement = pickItem(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ".replace(character.toUpperCase(), ""),
    choiceSeed,
  );
  const transposedSuffix = suffix.slice(0, 1) + character + suffix.slice(1);
  return (
    prefix +
    pickItem(
      [suffix, replacement + suffix, character + replacement + suffix, transposedSuffix],
      editSeed,
    )
  );
}

function shuffleAdjacentWords(name, [positionSeed]) {
  const words = name.replace(LEGAL_FORM, "").split(" ");
  if (words.length < 2) return undefined;
  const index = positionSeed % (words.length - 1);
  return (
    words.toSpliced(index, 2, words[index + 1], words[index]).join(" ") +
    (LEGAL_FORM.exec(name)?.[0] ?? "")
  );
}

const MUTATIONS = {
  "a typo": insertTypo,
  "a changed legal form": (name, [choiceSeed]) =>
    `${name.replace(LEGAL_FORM, "")} ${pickItem(["Ltd", "LLC", "GmbH", "S.A.", "Inc.", "Limited"], choiceSeed)}`,
  "a dropped legal form": (name) =>
    LEGAL_FORM.test(name) ? name.replace(LEGAL_FORM, "") : undefined,
  "swapped words": shuffleAdjacentWords,
};

const companies = parties.filter(({ kind }) => kind === "company");
const randomNatural = fc.noBias(fc.nat());
const seeds = await fc.sample(fc.tuple(randomNatural, randomNatural, randomNatural), {
  seed: 1,
  numRuns: companies.length,
});
for (const [label, mutateName] of Object.entries(MUTATIONS)) {
  const cases = companies
    .map(({ id, names: [name] }, index) => ({ id, name, changed: mutateName(name, seeds[index]) }))
    .filter(({ changed }) => changed);
  const missedCases = cases.filter(
    ({ id, changed }) => !screenName(changed).hits.some((hit) => hit.id === id),
  );
  console.log(
    `Found after ${label}: ${formatShare(cases.length - missedCases.length, cases.length)}`,
  );
  printMisses(missedCases.map(({ name, changed }) => `${changed} | ${name}`));
}

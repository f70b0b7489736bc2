// Writes catalogue.csv and requests.csv for matching.ts: families of near-duplicate items in five
// industries, and requests that reorder, shorten and misspell their descriptions.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [outputDirectory, itemCount = "100000"] = process.argv.slice(2);
if (!outputDirectory) {
  console.error("Usage: node test/bench/make-catalogue.ts DIRECTORY [ITEMS]");
  process.exit(2);
}

let seed = 1;
const generateRandom = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const pickRandom = (choices) => choices[Math.floor(generateRandom() * choices.length)];
const generateArray = (length, generateElement) => Array.from({ length }, generateElement);

const COLOURS = "black|white|blue|red|green|grey";
const PRODUCT_TYPES = [
  ["ballpoint pen|gel pen|whiteboard marker", COLOURS, "0.5 mm|0.7 mm|1 mm", "10 pack|50 pack"],
  ["ring binder|box file|copy paper|notebook", "A3|A4|A5", COLOURS],
  ["toner cartridge|ink cartridge", "black|cyan|magenta|yellow", "standard|high yield"],
  ["pipette tips|centrifuge tubes|syringes", "1 ml|5 ml|10 ml|50 ml", "sterile|non-sterile"],
  ["exam gloves|work gloves", "nitrile|latex|vinyl", "small|medium|large", "100 pcs|200 pcs"],
  ["antivirus licence|backup licence", "1 user|5 users|25 users", "1 year|3 years", "|renewal"],
  ["hex bolt|cap screw", "M4|M6|M8|M10", "16 mm|20 mm|40 mm", "zinc|stainless|brass"],
  ["ball valve|hose clamp|pipe elbow", "1/4 inch|1/2 inch|3/4 inch", "brass|stainless|nylon"],
  ["ceramic capacitor|film capacitor", "10 nF|100 nF|1 uF", "16 V|50 V|100 V", "5%|10%"],
  ["patch cable|HDMI cable|USB-C cable", "0.5 m|1 m|2 m|5 m", COLOURS],
  ["laptop|tablet|monitor", "13 inch|14 inch|16 inch", "|Pro|Plus", "black|silver"],
].map((productType) => productType.map((choices) => choices.split("|")));

const generateName = () =>
  generateArray(3, () => pickRandom("bcdfgklmnprstvz") + pickRandom("aeiou")).join("");
const [brands, ranges] = [generateArray(400, generateName), generateArray(3000, generateName)];

const items = [];
while (items.length < Number(itemCount)) {
  const [nouns, ...options] = pickRandom(PRODUCT_TYPES);
  const family = [pickRandom(brands), pickRandom(ranges), pickRandom(nouns)];
  const model =
    generateArray(2, () => pickRandom("ABCDEFGHKLMNPRSTX")).join("") +
    Math.ceil(generateRandom() * 900);
  const variants = new Set(
    generateArray(12, () => options.map(pickRandom).filter(Boolean).join("|")),
  );
  for (const [index, variant] of [...variants].entries()) {
    items.push({
      sku: `S${items.length}`,
      family,
      traits: variant.split("|"),
      part: `${model}-${index + 10}`,
    });
  }
}
items.length = Number(itemCount);

const insertTypo = (text) => text.replace(/(?<=[a-z]{2})([a-z])([a-z])(?=[a-z])/, "$2$1");
const DESCRIPTION_FORMATS = [
  ({ family: [brand, , noun], part }) => `${brand} ${part.replace("-", "")} ${noun}`,
  ({ family: [, range, noun], traits }) => `${traits.toReversed().join(" ")} ${range} ${noun}`,
  ({ family, traits }) =>
    [...family, ...traits.map((trait) => trait.replace(/(?<=\d) /, ""))].join(" "),
  ({ family: [brand, range, noun], traits }) =>
    [brand, range, insertTypo(noun), ...traits].join(" "),
];

const writeCsv = (file, header, rows) =>
  writeFileSync(
    join(outputDirectory, file),
    [header, ...rows.map((row) => `"${row.join('","')}"`)].join("\n"),
  );

mkdirSync(outputDirectory, { recursive: true });
writeCsv(
  "catalogue.csv",
  "sku,description",
  items.map(({ sku, family, traits, part }) => [
    sku,
    `${family.join(" ")}, ${traits.join(", ")} - ${part}`,
  ]),
);
writeCsv(
  "requests.csv",
  "description,right answer",
  generateArray(2000, () => pickRandom(items)).map((item) => [
    pickRandom(DESCRIPTION_FORMATS)(item),
    item.sku,
  ]),
);

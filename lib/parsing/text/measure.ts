// Parses a number and unit next to an item,
// which is a quantity in "8 kg hops" and a size in "2 m lead".
import { UNITS } from "../../matching/vocabulary.ts";
import { normalizeUnit } from "../../values/units.ts";
import { NUMBER, parseNumeral } from "./numerals.ts";
import { buildRegex, removeMatch } from "./patterns.ts";
import {
  extractQuantity,
  hasApproximateQuantity,
  isPackaging,
  isPlural,
  type QuantityMatch,
} from "./quantity.ts";

const UNIT = "(?:sq|square|cubic) [a-z]+|m[23²³]|[a-z]+";
const MEASURE = String.raw`(?<count>${NUMBER}) ?(?<unit>${UNIT})\.?`;
const LEADING_MEASURE = buildRegex`^${MEASURE} (?:of |x )?(?!(?:wide|long|high|tall|deep|thick|max|each)\b)`;
/** The lookbehind excludes the second dimension in "160 x 80 cm". */
const TRAILING_MEASURE = buildRegex`(?<! [\d.,]+ ?[a-z]{0,2} [x×]| by)(?: [x×]| qty:?)? \(?${MEASURE}\)?$`;

const UNIT_CANDIDATES = new RegExp(UNIT, "gi");

/**
 * A cheap pre-check. `LEADING_MEASURE` and `TRAILING_MEASURE` are slow to compile, so they run only
 * if `text` contains one of `units`.
 */
const containsUnit = (text: string, units: ReadonlySet<string>): boolean =>
  (text.match(UNIT_CANDIDATES) ?? []).some((word) => units.has(normalizeUnit(word)));

/** Whether `text` starts with a number and one of `units`, followed by an item. */
export const startsWithMeasure = (text: string, units: ReadonlySet<string>): boolean =>
  containsUnit(text, units) &&
  units.has(normalizeUnit(LEADING_MEASURE.exec(text)?.groups?.unit ?? ""));

/**
 * Whether `item` names packages.
 * In "25 kg sacks of flour" and "25 kg flour sacks", the measure is per sack.
 */
function isPackagedItem(item: string): boolean {
  const words = item.split(" ");
  const lastWord = words.at(-1) ?? "";
  return (
    (words[1] === "of" && isPackaging(normalizeUnit(words[0] ?? ""))) ||
    (lastWord.endsWith("s") && isPackaging(normalizeUnit(lastWord)))
  );
}

/**
 * Extracts a quantity in one of `units`, unless `text` also contains another
 * quantity or an approximation.
 */
export function extractMeasure(
  text: string,
  units: ReadonlySet<string>,
  locale?: string,
): QuantityMatch | undefined {
  if (!containsUnit(text, units)) return undefined;
  for (const match of [LEADING_MEASURE, TRAILING_MEASURE].map((regex) => regex.exec(text))) {
    const { count = "", unit: unitText = "" } = match?.groups ?? {};
    const unit = normalizeUnit(unitText);
    if (!match || !units.has(unit)) continue;
    const remainder = removeMatch(text, match);
    const quantity = parseNumeral(count, locale);
    const isOnlyQuantity =
      extractQuantity(remainder, locale).remainder === remainder && !hasApproximateQuantity(text);
    // In "5 m cables" the measure is per cable, whereas in "5 kg pellets" it is the total.
    const isPerItemSize =
      isPackagedItem(remainder) || (UNITS.get(unit)?.dimension === "length" && isPlural(remainder));
    if (remainder && quantity && isOnlyQuantity && !isPerItemSize)
      return { remainder, quantity, unit };
  }
  return undefined;
}

/**
 * Returns the item and unit of a text such as "2 x 5 kg hops", with `quantity` undefined, because
 * the amount is not 2 kg.
 */
export function extractMultipliedMeasure(
  { remainder, quantity }: QuantityMatch,
  units: ReadonlySet<string> = new Set(),
  locale?: string,
): QuantityMatch | undefined {
  const measure = quantity ? extractMeasure(remainder, units, locale) : undefined;
  return measure && { ...measure, quantity: undefined };
}

// Extracts the requested quantity of an item, and distinguishes it from sizes and part numbers.
import { UNITS } from "../../matching/vocabulary.ts";
import { normalizeUnit } from "../../values/units.ts";
import { DIGITS, MULTIPLIERS, NUMBER, parseNumeral } from "./numerals.ts";
import { buildRegex, removeMatch, toAlternation, trimPunctuation } from "./patterns.ts";

export interface QuantityMatch {
  /** The text without the quantity. */
  remainder: string;
  /** Undefined if the quantity is vague: "a few", "2 or 3". */
  quantity?: string;
  unit?: string;
}

const PACKAGING =
  toAlternation(`box, pack, packet, ream, roll, case, carton, bottle, bag, set, pair, pallet,
  tube, tin, can, jar, crate, reel, drum, bundle, pad, sheet, unit, piece, hour, day, week, month,
  rack, tray, tub, sack, spool, coil`);
const PLURAL_UNIT = `(?:${PACKAGING}e?s|pcs\\.?|ea|off|nos?\\.(?! ?\\d)|hrs)`;

const APPROXIMATION_WORD = toAlternation(
  "about, around, roughly, approx(?:imately|\\.)?, maybe, perhaps, up to, at least, at most",
);
const APPROXIMATE_QUANTITY = buildRegex`^(?:
  (?:${APPROXIMATION_WORD} |~ ?)${NUMBER}(?: ?x)?|\d+ ?[-–] ?\d+|${NUMBER} (?:to|or) (?:${NUMBER}|so|more)|${NUMBER}(?:\+|-?ish))
  (?: more)?(?: of)? `;
/**
 * `APPROXIMATE_QUANTITY` takes 100 ms to compile,
 * so it runs only on a text that matches this pattern.
 */
const APPROXIMATE_QUANTITY_PRECHECK = buildRegex`^(?:${APPROXIMATION_WORD}|~|\d+ ?[-–] ?\d)| (?:to|or) |\+ |ish `;
const VAGUE_QUANTITY = buildRegex`^
  (?:some|a few|a couple|several|a lot|lots|loads|plenty|a bunch|a number|a handful|dozens|hundreds|enough|more)
  (?: dozen| hundred)?(?: more)?(?: of)? `;
const LEADING_QUANTITY = buildRegex`^(?:(?:qty|quantity)[.:]? ?|another |x(?=\d+ ))?(?<count>${NUMBER}|an?|another)
  (?<times> ?[x×*](?= )| ?[x×](?=[a-z]{3})| ?×| [-–|]|(?=pcs ))? ?(?<=[ x×]|\d(?=pcs |(?:k?g|m|l) of ))(?:(?:more|extra|additional|new|of the|of those|of) )*`;
const LEADING_UNIT = buildRegex`^(?<unit>${PLURAL_UNIT}(?= (?!for |with |to |at ))|[a-z]+(?= of ))(?: of| x)? `;
const TRAILING_QUANTITY_PATTERNS = [
  buildRegex`[ ,(]+(?:qty|quantity)[.:=]? ?(?<count>${NUMBER})(?: (?<unit>${PLURAL_UNIT}|${PACKAGING}))?\)?(?=$|[ ,])`,
  // A capital X directly before the number is part of a model name, as in X1.
  new RegExp(
    String.raw`(?: \(?[x×]|(?<!\b(?<![-\w])[Mm]?[\d.]+ ?(?:[cm]m)?) \(?[xX×*] )(?<count>${DIGITS})\)?$`,
  ),
  buildRegex`(?: [-–—|=] |[:,] | \()(?<count>${NUMBER})(?: ?x| ?(?<unit>${PLURAL_UNIT}|${PACKAGING}))?\)?$`,
  buildRegex` (?<count>${DIGITS}) ?(?<unit>pcs|reams|boxes|packs|rolls|units)$`,
];
/**
 * After a comma or in brackets, these units describe the contents of one
 * pack: "gloves, 100 pieces".
 */
const PACK_CONTENTS = /^[, ][ (].*(?:\bpieces|sheets|\bpack|months?)\)?$/i;
/**
 * Quantities in the thousands are round numbers,
 * so "Cable - 48213" more likely ends in a part number.
 */
const PART_NUMBER = /^\W+\d{2,3}(?![05]0)\d\d\)?$/;

/** Whether a phrase in `text` ends in a word that looks plural. */
export const isPlural = (text: string): boolean =>
  /[a-z]{2}(?<![su])s(?:$|,| for | with | from | at )/i.test(text);

/** Whether the number before `remainder` is a size: 27 "inch monitor", 4 "port hub". */
function isSize(remainder: string): boolean {
  const [, word = "", nextCharacter] = /^([a-z]+|["'%])(.?)/i.exec(remainder) ?? [];
  const unitName = word.toLowerCase();
  // The first letter of a code is not a unit: A is not amperes in "10 A4 pads",
  // nor M metres in "50 M8 bolts".
  if (unitName === "pc" || (unitName !== "x" && /\d/.test(nextCharacter ?? ""))) return false;
  if (UNITS.has(unitName))
    return Boolean(nextCharacter) || !/^(?:drawer|device|seat)$/.test(unitName);
  return /^(?:(?:met|lit)(?:re|er)s|watts|volts|channels|ports|users|years|ring|hole|tier|x|by)$/.test(
    unitName,
  );
}

/**
 * Whether `count` is a dimension, as 160 is in "160 x 80 cm desk".
 * In "2 x 27 inch monitors", 2 is a quantity.
 */
function isDimension(count: number, remainder: string): boolean {
  const [, digits, unit = ""] =
    /^([\d.]+) ?(?:([cm]m|m|ft|in|inch|"|x)(?![a-z])|(?<= )(?=[a-z]{5}))/i.exec(remainder) ?? [];
  const secondDimension = Number(digits);
  if (!digits || secondDimension >= 5 * count) return false;
  return !(
    isPlural(remainder) &&
    (/^(?:m|ft)$/.test(unit) || (/^(?:in|")/.test(unit) && secondDimension > 12))
  );
}

const PACKAGING_WORD = buildRegex`^${PACKAGING}$`;

/**
 * Whether the singular word `unit` is a type of package or a unit of
 * measure, and so not an item name.
 */
export const isPackaging = (unit: string): boolean => UNITS.has(unit) || PACKAGING_WORD.test(unit);

function extractUnit(remainder: string, quantity?: string): QuantityMatch {
  const match = LEADING_UNIT.exec(remainder);
  const unit = match && normalizeUnit(match.groups!.unit!);
  const isUnit = unit && (unit === "each" || isPackaging(unit));
  return isUnit
    ? { remainder: removeMatch(remainder, match), quantity, unit }
    : { remainder: trimPunctuation(remainder), quantity };
}

/**
 * Extracts the quantity at the start of `text`, even a vague one.
 * Returns undefined if there is none.
 */
export function extractLeadingQuantity(text: string, locale?: string): QuantityMatch | undefined {
  const vagueMatch =
    (APPROXIMATE_QUANTITY_PRECHECK.test(text) && APPROXIMATE_QUANTITY.exec(text)) ||
    VAGUE_QUANTITY.exec(text);
  if (vagueMatch && !isSize(text.slice(vagueMatch[0].length)))
    return extractUnit(text.slice(vagueMatch[0].length));
  const match = LEADING_QUANTITY.exec(text);
  // "18XLT" is a part number, whereas "18xpens" starts with a quantity.
  if (!match || /^\d+X[A-Z\d]+\W*$/.test(text)) return undefined;
  const { count = "", times: multiplicationSign } = match.groups!;
  const remainder = text.slice(match[0].length);
  const quantityMatch = extractUnit(remainder, parseNumeral(count, locale));
  // "Two dozen" without an item is not two of an item called "dozen".
  if (Object.hasOwn(MULTIPLIERS, remainder.toLowerCase())) return undefined;
  const isMeasurement = multiplicationSign
    ? multiplicationSign.startsWith(" ") && isDimension(Number(count), remainder)
    : !quantityMatch.unit && !/^an?/i.test(count) && isSize(remainder);
  const isYear = !multiplicationSign && /^20[2-4]\d$/.test(count) && !quantityMatch.unit;
  return isMeasurement || isYear || !/[\p{L}\d]/u.test(quantityMatch.remainder)
    ? undefined
    : quantityMatch;
}

const REPEATED_NUMBER = buildRegex`^(${NUMBER}) \((\d+)\)(?= )`;

/** Rewrites "Two (2) desks" as "2 desks" if the two numbers are equal. */
const collapseRepeatedNumber = (text: string): string =>
  text.replace(REPEATED_NUMBER, (matchedText, words: string, digits: string) =>
    parseNumeral(words) === digits ? digits : matchedText,
  );

/** Extracts the quantity from an item's text. Sizes and part numbers stay in `remainder`. */
export function extractQuantity(text: string, locale?: string): QuantityMatch {
  const leadingMatch = extractLeadingQuantity(collapseRepeatedNumber(text), locale);
  // "A" or "an" means 1 only if the text has no other quantity.
  if (leadingMatch && !/^an? (?!dozen|half|hundred|thousand|\w+ of )/i.test(text))
    return leadingMatch;
  const itemText = leadingMatch?.remainder ?? text;
  const match = TRAILING_QUANTITY_PATTERNS.map((regex) => regex.exec(itemText)).find(
    (match) => match && !PACK_CONTENTS.test(match[0]) && !PART_NUMBER.test(match[0]),
  );
  if (!match) return leadingMatch ?? { remainder: text };
  const { count = "", unit } = match.groups!;
  return {
    remainder: removeMatch(itemText, match),
    quantity: parseNumeral(count, locale),
    unit: unit && normalizeUnit(unit),
  };
}

export interface ParsedQuantity {
  quantity: string;
  /** The unit as written. */
  unit?: string;
}

const QUANTITY_ONLY = buildRegex`^(?:x ?)?(?<count>${NUMBER}|\d[\d.,' ]*?|an?$)(?: ?x)?
  (?: ?(?!(?:k|doz|dozens?|hundreds?|thousands?|million|ish|max|more|please)\b)(?<unit>(?<=[\d ])[a-z]+))?(?:,? please)?[.!]?$`;

/**
 * Parses a text that is only a quantity, such as an answer to "how many?":
 * "10", "ten boxes", "a dozen".
 */
export function parseQuantityText(text: string, locale?: string): ParsedQuantity | undefined {
  const { count, unit } = QUANTITY_ONLY.exec(text.trim())?.groups ?? {};
  const quantity = count && parseNumeral(count, locale);
  return quantity ? { quantity, unit } : undefined;
}

const APPROXIMATION = buildRegex`(?:\b${APPROXIMATION_WORD} |~ ?)${NUMBER}|\b${NUMBER}(?: (?:to|or) (?:${NUMBER}|so|more)|[-–]\d|\+|-?ish)|
  \b(?:each for|for (?:each|every)|per (?:person|head))\b`;

/** Matches every text that `APPROXIMATION` matches, and avoids the 100 ms that it takes to compile. */
const APPROXIMATION_PRECHECK = buildRegex`\b${APPROXIMATION_WORD} |~| (?:to|or) |[-–]\d|\+|ish|each for|for e(?:ach|very)|\bper `;

/** Whether `text` contains an approximate number, a range, or a number per person. */
export const hasApproximateQuantity = (text: string): boolean =>
  APPROXIMATION_PRECHECK.test(text) && APPROXIMATION.test(text);

const COMPONENT_NOUN =
  toAlternation(`drawers, doors, shelves, tiers, steps, rungs, seats, legs, wheels, castors, sockets,
  outlets, gangs, bays, slots, compartments, sections, pockets, hooks, holes, rings, pages, cores,
  pins, poles, speeds, colou?rs, blades, buttons, keys, inputs, outputs`);
const COMPONENT_COUNT = buildRegex`^${NUMBER} (?:(?:lockable|adjustable|ruled|usb) )?${COMPONENT_NOUN}(?:$|[,.:)]| (?:x ?\d|[-–(]|(?:each|for|at|from|with|by|please)\b))`;

/** Whether `text` counts the components of one item, as "4 drawers" does after "Filing cabinet,". */
export const isComponentCount = (text: string): boolean => COMPONENT_COUNT.test(text);

const QUANTITY_WITHOUT_ITEM = buildRegex`^${NUMBER} (?:${PLURAL_UNIT}|${PACKAGING})\b(?:$|,| (?:for|at|from|please|each|per)\b| ?@)`;

/** Whether `text` has a quantity and unit but no item: "10 reams". */
export const isQuantityWithoutItem = (text: string): boolean =>
  QUANTITY_WITHOUT_ITEM.test(text) && !/PCs/.test(text);

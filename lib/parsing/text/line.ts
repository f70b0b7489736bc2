// Parses one clause of a free-text request into a request line.
import type { RequestLineInput } from "../../../contracts/purchasing/request.ts";
import { TRAITS } from "../../matching/vocabulary.ts";
import { extractMeasure, extractMultipliedMeasure } from "./measure.ts";
import { buildRegex, removeMatch, toAlternation, trimPunctuation } from "./patterns.ts";
import { extractPrice, extractTableRow, isUnitPrice } from "./price.ts";
import { extractQuantity, type QuantityMatch } from "./quantity.ts";
import { extractRates } from "./rates.ts";

const POLITENESS = buildRegex`\b(?:please|pls|asap|as soon as possible|urgently|if possible|when you (?:can|get a chance)|
  at your (?:earliest )?convenience|when(?:ever)? (?:possible|convenient)|
  (?:too|as well|again|urgent|thanks|thank you|thx|cheers|(?:that|which) (?:we|i)(?: need)?)(?=\W*$))\b`;
const GENERIC_WORDS_ONLY = buildRegex`^(?:(?:all|the|these|following|below|items?|things|supplies|everything|it|them|order|list|
  qty|quantity|description|product|unit|price|total|amount|actually|also|oh|wait|one|\d{1,3})\b[ |]*)*$`;
const RECIPIENT =
  toAlternation(`team, staff, starters?, hires?, joiners?, interns?, people, me, us, myself,
  office, lab, room, kitchen, reception, workshop, warehouse, floor, department, site, project,
  event, conference, meeting, training, visitors?, engineers?, developers?, employees?, stock`);
const FOR_PHRASE = /(?:^|,? )for ([^,]+)/gi;
const RECIPIENT_PHRASE = buildRegex`\b${RECIPIENT}(?:$| (?:in|on|at|\d))`;
const PER_PERSON = buildRegex`\b(?:each for|for (?:each|every)|per (?:person|head|desk|user|${RECIPIENT}))|\b(?:each|or so|or more)$`;
const SOFTWARE = /\b(?:licen[cs]es?|subscriptions?|mac|windows|linux|android)\b/i;
const SKU = buildRegex`^(?:sku|part (?:no\.?|number)|item (?:no\.?|code))[:#]? #?(\S{1,200})$`;

/**
 * Whether the `phrase` after "for" names a recipient or purpose,
 * rather than a product that `item` must fit.
 */
function isPurpose(item: string, phrase: string): boolean {
  if (item === "" || RECIPIENT_PHRASE.test(phrase)) return true;
  const isAccessory = item
    .toLowerCase()
    .split(" ")
    .some((word) => TRAITS.get(word.replace(/s$/, "")) === "accessory");
  if (isAccessory || SOFTWARE.test(item + " " + phrase) || /\d/.test(phrase)) return false;
  return /^(?:the|our|my|an?|each|every) |^\p{Lu}\p{Ll}+(?: and \p{Lu}\p{Ll}+)?$/u.test(phrase);
}

export interface ParsedLine extends RequestLineInput {
  /** An alternative parse, in which a measure in the description is the requested quantity. */
  measured?: Pick<RequestLineInput, "sku" | "description" | "quantity" | "unit">;
}

export interface LineParserContext {
  locale?: string;
  /** The catalogue's sales units other than "each", in their normalized form. */
  units?: ReadonlySet<string>;
}

export interface LineParseResult {
  /** Undefined if the clause names no item: "the following". */
  line?: ParsedLine;
  /** Text that maps to no field, such as a purpose or a budget. */
  remarks: string[];
}

function parseItem(text: string): Pick<RequestLineInput, "sku" | "description"> {
  const description = text.replace(/^the (?=.)| each$/gi, "");
  const sku = SKU.exec(description)?.[1];
  return sku ? { sku } : { description };
}

/** Parses a clause that requests one item. */
export function parseLine(clause: string, { locale, units }: LineParserContext): LineParseResult {
  let text = trimPunctuation(clause.replace(new RegExp(POLITENESS, "gi"), ""));
  const row = extractTableRow(text, locale);
  if (row?.remainder) {
    const { remainder, ...rowValues } = row;
    return { line: { description: remainder, ...rowValues }, remarks: [] };
  }

  const remarks: string[] = [];
  const { remainder: textWithoutRates, ...rates } = extractRates(text, locale);
  const price = extractPrice(textWithoutRates, locale);
  text = price?.remainder ?? textWithoutRates;
  // A line total often follows the unit price.
  const total = price && extractPrice(text, locale);
  if (total) text = total.remainder;

  const isPerPerson = PER_PERSON.test(text);
  const purpose = text
    .matchAll(FOR_PHRASE)
    .find((match) => isPurpose(text.slice(0, match.index), match[1]!));
  if (purpose) {
    remarks.push(trimPunctuation(purpose[0]));
    text = removeMatch(text, purpose);
  }

  const plainQuantity = extractQuantity(text, locale);
  const findMeasure = (units?: ReadonlySet<string>): QuantityMatch | undefined =>
    units && !plainQuantity.unit && !isPerPerson ? extractMeasure(text, units, locale) : undefined;
  // A price per kg shows that "8 kg" is a quantity, even without the catalogue's `units`.
  const quantityMatch =
    (price?.per && price.per !== "each" && findMeasure(new Set([price.per]))) || plainQuantity;
  const hasUnitPrice = price && isUnitPrice(price, quantityMatch);
  if (price && !hasUnitPrice) remarks.push(trimPunctuation(clause));
  else if (total) remarks.push(total.sourceText);
  const item = parseItem(quantityMatch.remainder);
  if (!item.sku && GENERIC_WORDS_ONLY.test(item.description ?? ""))
    return {
      remarks: quantityMatch.quantity || hasUnitPrice ? [trimPunctuation(clause)] : remarks,
    };

  const measure =
    hasUnitPrice || quantityMatch.unit
      ? undefined
      : (findMeasure(units) ?? extractMultipliedMeasure(quantityMatch, units, locale));
  const line = {
    ...item,
    quantity: isPerPerson ? undefined : quantityMatch.quantity,
    unit: quantityMatch.unit,
    ...(hasUnitPrice && { unitPrice: price.amount, currency: price.currency }),
    ...rates,
    ...(measure && {
      measured: { ...parseItem(measure.remainder), quantity: measure.quantity, unit: measure.unit },
    }),
  };
  return { line, remarks };
}

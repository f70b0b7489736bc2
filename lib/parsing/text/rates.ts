// Extracts discounts and tax rates from text.
import type { RequestLineInput } from "../../../contracts/purchasing/request.ts";
import { Discount, TaxRate } from "../../../contracts/values.ts";
import { parseNumeral, UNDER_100 } from "./numerals.ts";
import { buildRegex, removeMatch } from "./patterns.ts";

const FIGURE = String.raw`(?:\d+(?:[.,]\d+)?|${UNDER_100})`;
const PERCENT = String.raw`${FIGURE} ?(?:%|per ?cent\b)`;
const MONEY_AMOUNT = String.raw`(?:(?:\p{Sc}|eur |usd |gbp )\d[\d.,]*|\d[\d.,]* ?(?:\p{Sc}|eur|usd|gbp|euros?|dollars?))`;
const REDUCTION = "(?:discount|rebate|reduction)";
/** Matches any mention of a price reduction, with or without an exact percentage. */
const DISCOUNT = new RegExp(
  buildRegex`(?:\b(?:with|at|less|minus|and) )?(?:\b(?:an?|our|the) )?(?:\b(?:usual|agreed) )?(?:
    (?:\b(?:about|around|up to|at least) |\d+ ?(?:[-–]|to|or) ?|-)?(?:${PERCENT}|${MONEY_AMOUNT}) (?:off\b|less\b|(?:\w+ )?${REDUCTION}\b)|
    \b(?:${REDUCTION}|discounted|reduced|save|saving)(?: of| is| by|:)? (?:${PERCENT}|${MONEY_AMOUNT})|
    (?:\b(?:less|minus) |(?<![^ (])-)${PERCENT}(?! (?:vat|tax))|
    (?<!\b(?:no|without|without an?|without any) )\b(?:discount(?:s|ed)?|rebate|half[- ]price)\b)`
    .source,
  "giu",
);
/** Matches what may follow a rate. In "50% off stickers", the rate is part of the item's name. */
const PHRASE_END = /^(?:$| ?[,;.()+]| (?:each|for|from|plus|and|at|please|applied|agreed)\b)/i;
const EXACT_PERCENTAGE = buildRegex`^(?!.*\b(?:about|around|up to|at least)\b)\D*?(?<![\w])(${FIGURE}) ?(?:%|per ?cent)\D*$`;
const TAX_RATE = /(?:(?:plus|\+) ?)?(\d+(?:\.\d+)?) ?% (?:vat|tax)\b/i;

/** Returns the text of each discount that `text` mentions. */
export const findDiscountPhrases = (text: string): string[] => text.match(DISCOUNT) ?? [];

/** Returns the percentage in `phrase` if it has exactly one: "10%", "less 12.5%", "ten percent off". */
function parseDiscountPercent(phrase: string, locale?: string): string | undefined {
  const figure = EXACT_PERCENTAGE.exec(phrase)?.[1];
  return Discount.safeParse(figure === "0" ? figure : figure && parseNumeral(figure, locale)).data;
}

/**
 * Extracts the discount and tax rate from an item's text. A discount that is not a single
 * percentage is also removed, so that "€20 off" is not parsed as a price.
 */
export function extractRates(
  text: string,
  locale?: string,
): Pick<RequestLineInput, "discount" | "tax"> & { remainder: string } {
  const taxMatch = TAX_RATE.exec(text);
  const tax = TaxRate.safeParse(taxMatch?.[1]).data;
  const textWithoutTax = taxMatch && tax ? removeMatch(text, taxMatch) : text;
  const discountMatches = [...textWithoutTax.matchAll(DISCOUNT)].filter(({ index, 0: phrase }) =>
    PHRASE_END.test(textWithoutTax.slice(index + phrase.length)),
  );
  const [firstMatch, secondMatch] = discountMatches;
  return {
    remainder: discountMatches.reduceRight(
      (remainder, match) => removeMatch(remainder, match),
      textWithoutTax,
    ),
    discount: firstMatch && !secondMatch ? parseDiscountPercent(firstMatch[0], locale) : undefined,
    tax,
  };
}

// Parses numbers written in digits or in words.
import Big from "big.js";
import { PositiveDecimal } from "../../../contracts/values.ts";
import { listNumberCandidates } from "../literals/numbers.ts";
import { toAlternation } from "./patterns.ts";

const ONE_TO_NINETEEN =
  `one two three four five six seven eight nine ten eleven twelve thirteen fourteen
  fifteen sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
export const MULTIPLIERS: Record<string, number> = { dozen: 12, hundred: 100, thousand: 1000 };

export const UNDER_100 = `(?:(?:${TENS.join("|")})(?:[- ](?:${ONE_TO_NINETEEN.slice(0, 9).join("|")}))?|${ONE_TO_NINETEEN.join("|")})\\b`;
const UNDER_1000 = `(?:(?:(?:${UNDER_100}|a) )?hundred(?: (?:and )?${UNDER_100})?|${UNDER_100})`;
/** Excludes six consecutive digits and a leading zero, which indicate a part number. */
export const DIGITS = String.raw`(?:\d{1,3}(?:[ ,.']000)+|(?!0\d)\d{1,5}(?:[.,]\d+)*)`;
export const NUMBER =
  toAlternation(`(?:(?:half an?|a half|half|an?|${UNDER_100}|\\d+)[- ])?dozen(?: and a half)?,
  (?:(?:${UNDER_1000}|a) )?thousand(?: (?:and )?${UNDER_1000})?, ${UNDER_1000}, ${DIGITS}`);

/**
 * Parses digits or number words into a positive decimal.
 * Returns undefined if the digits are ambiguous.
 */
export function parseNumeral(numeral: string, locale?: string): string | undefined {
  if (!/[a-z]/i.test(numeral)) {
    const [firstValue, secondValue] = listNumberCandidates(numeral, locale);
    return secondValue ? undefined : PositiveDecimal.safeParse(firstValue).data;
  }
  let [thousands, value] = [0, 0];
  for (const word of numeral
    .toLowerCase()
    .replace(/and a half$/, "six")
    .split(/[- ]/)) {
    const tens = TENS.includes(word) ? TENS.indexOf(word) * 10 + 20 : 0;
    if (word === "half") value = 0.5;
    else if (word === "thousand") [thousands, value] = [value || 1, 0];
    else if (MULTIPLIERS[word]) value = (value || 1) * MULTIPLIERS[word];
    else value += tens || ONE_TO_NINETEEN.indexOf(word) + 1 || Number(word) || 0;
  }
  return PositiveDecimal.safeParse(new Big(thousands * 1000 + value || 1).toFixed()).data;
}

const NUMERALS = new RegExp(String.raw`(?:\b|(?<=x))(?:${NUMBER}|an?\b)`, "gi");

/** Returns the value of each complete numeral in `text`, in digits or in words. */
export const findNumbers = (text: string, locale?: string): string[] =>
  (text.match(NUMERALS) ?? []).flatMap((numeral) => parseNumeral(numeral, locale) ?? []);

// Extracts prices from the text of a request line.
import Big from "big.js";
import { MINOR_UNITS, NonNegativeDecimal } from "../../../contracts/values.ts";
import { normalizeUnit } from "../../values/units.ts";
import {
  findLocaleCurrency,
  isCurrencySign,
  resolveCurrencySign,
} from "../literals/currency-signs.ts";
import { listNumberCandidates } from "../literals/numbers.ts";
import { buildRegex, removeMatch, toAlternation, trimPunctuation } from "./patterns.ts";
import { isPlural, type QuantityMatch } from "./quantity.ts";

/** An amount of money found in a text. */
export interface PriceMatch {
  /** The text without the price. */
  remainder: string;
  /** The price as written. */
  sourceText: string;
  /** Undefined if the price is approximate, a limit, a total, inclusive of tax, or ambiguous. */
  amount?: string;
  currency?: string;
  /** What the price is for: `each`, or a unit. */
  per?: string;
}

const AMOUNT = String.raw`\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*`;
const CURRENCY_CODES = [...MINOR_UNITS.keys()].join("|");
const CURRENCY_ALIASES: Record<string, string> = {
  dollar: "$",
  dollars: "$",
  eur: "EUR",
  usd: "USD",
  gbp: "GBP",
};
const CURRENCY_SIGN = String.raw`[A-Z]{0,2}\p{Sc}|\b(?:${CURRENCY_CODES}|eur|usd|gbp)(?![A-Za-z])`;
const EACH = toAlternation("each, ea\\b\\.?, apiece");
/** These patterns are case-sensitive: "TOP 10" is money, and "top 10" is not. */
const MONEY_PATTERNS = [
  String.raw`(?<sign>${CURRENCY_SIGN}) ?(?<digits>${AMOUNT})(?<approximationSuffix>k\b| ?[-–] ?\p{Sc}?\d+|\+)?`,
  String.raw`(?<![\w.,-])(?<!\d )(?<digits>${AMOUNT}) ?(?<sign>\p{Sc}|(?:${CURRENCY_CODES}|eur|usd|gbp|[Ee]uros?|dollars?|kr|zł)(?!\p{L}))`,
  String.raw`(?<![\w.,-])(?<digits>\d+(?:[.,]\d+)*) ?(?<sign>\p{Sc}|(?:EUR|USD|GBP)\b)`,
  String.raw`(?<=@ ?|[Pp]rice:? )(?<digits>${AMOUNT})(?![\w.,]*[A-Za-z])`,
  String.raw`(?<=\bat )(?<digits>${AMOUNT})(?= ${EACH}| per )`,
].map((source) => new RegExp(source, "gu"));
/**
 * Any other currency code may be a word or trade term, as in "2 CAD licences", so it counts only
 * next to price wording.
 */
const UNAMBIGUOUS_CURRENCY = /\p{Sc}|^(?:eur|usd|gbp|chf|dollar|kr|zł)/iu;

const INEXACT_QUALIFIER =
  toAlternation(`about, around, roughly, approx(?:imately|\\.)?, under, below, up to, less than,
  no more than, max(?:imum|\\.)?, budget, between, or so, or less, total, altogether, in all, for all,
  for both, the lot, inc(?:l\\.?|luding)? (?:vat|tax), gross`);
const LINKING_WORD =
  toAlternation(`at, for, of, is, are, a, the, with, they, it, they're, it's, that's, which,
  costs?, costing, priced?, quoted, unit, ${EACH}, ${INEXACT_QUALIFIER}`);
const PRICE_PREFIX = buildRegex`(?:(?:\b${LINKING_WORD}:?|[@~=(]) ?){0,6}$`;
const PRICE_SUFFIX = buildRegex`^(?:,? ?(?:${EACH}|(?:per |an? |/ ?)\w+|(?:in )?${INEXACT_QUALIFIER}(?!:? (?:of )?[^a-z ])|net|
  (?:\+|plus|ex(?:cl(?:uding)?)?\.?|before) ?(?:vat|tax))(?![a-z]))*\)?`;
const INEXACT_MARKER = buildRegex`\b${INEXACT_QUALIFIER}|~`;
const PER_ITEM_MARKER = buildRegex`\b${EACH}|\bunit (?:price|cost)|\bat\b|@`;

/** Extracts the first amount of money from `text`. */
export function extractPrice(text: string, locale?: string): PriceMatch | undefined {
  for (const match of MONEY_PATTERNS.flatMap((regex) => [...text.matchAll(regex)])) {
    const { digits = "", sign: signText, approximationSuffix } = match.groups!;
    const [before, after] = [text.slice(0, match.index), text.slice(match.index + match[0].length)];
    const [prefix, suffix] = [PRICE_PREFIX.exec(before)!, PRICE_SUFFIX.exec(after)!];
    if (
      signText &&
      !UNAMBIGUOUS_CURRENCY.test(signText) &&
      !prefix[0] &&
      !suffix[0] &&
      /^ \w|^-/.test(after)
    )
      continue;

    const sign = signText && (CURRENCY_ALIASES[signText] ?? signText);
    const currency =
      sign && isCurrencySign(sign)
        ? resolveCurrencySign(sign, [findLocaleCurrency(sign, locale)])
        : undefined;
    const sourceText = trimPunctuation(prefix[0] + match[0] + suffix[0]);
    const [amount, alternativeAmount] = listNumberCandidates(digits, locale);
    const isExact =
      !approximationSuffix &&
      !alternativeAmount &&
      !INEXACT_MARKER.test(sourceText) &&
      Boolean(sign) === Boolean(currency);
    const perUnit = /(?:per |\ban? |\/ ?)(\w+)/i.exec(suffix[0])?.[1];
    return {
      remainder: trimPunctuation(
        `${before.slice(0, prefix.index)} ${after.slice(suffix[0].length)}`,
      ),
      sourceText,
      amount: isExact ? NonNegativeDecimal.safeParse(amount).data : undefined,
      currency,
      per: perUnit ? normalizeUnit(perUnit) : PER_ITEM_MARKER.test(sourceText) ? "each" : undefined,
    };
  }
  return undefined;
}

/**
 * Whether the price is for one unit of the line's quantity.
 * A total is never divided into a unit price.
 */
export function isUnitPrice(
  { amount, per }: PriceMatch,
  { remainder, quantity, unit }: QuantityMatch,
): boolean {
  if (amount === undefined) return false;
  if (!per) return quantity === "1" || (!quantity && !unit && !isPlural(remainder));
  return per === "each" || (unit ? per === unit : remainder.toLowerCase().includes(per));
}

const PRICE_CELL = String.raw`(?: \|)? \p{Sc}?(\d[\d.,]*)(?: ?\p{Sc})?`;
const TABLE_ROW = new RegExp(String.raw`(?: \|)? (\d[\d.,]*)${PRICE_CELL}${PRICE_CELL}$`, "u");

/**
 * Parses a pasted table row that ends in a quantity, a unit price and a total. The total must equal
 * their product, which confirms the columns.
 */
export function extractTableRow(
  text: string,
  locale?: string,
): (QuantityMatch & { unitPrice: string; currency?: string }) | undefined {
  const match = TABLE_ROW.exec(text);
  if (!match) return undefined;
  const [quantity, unitPrice, total] = match.slice(1).map((cell) => {
    const [firstValue, secondValue] = listNumberCandidates(cell, locale);
    return secondValue ? undefined : NonNegativeDecimal.safeParse(firstValue).data;
  });
  if (!quantity || !unitPrice || !total || Number(total) === 0) return undefined;
  if (!new Big(quantity).times(unitPrice).round(2).eq(total)) return undefined;
  return {
    remainder: removeMatch(text, match),
    quantity,
    unitPrice,
    currency: extractPrice(match[0], locale)?.currency,
  };
}

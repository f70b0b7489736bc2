// Tokenizes a product description into normalized terms for matching.
import {
  CANONICAL_SPELLINGS,
  COMPATIBILITY_WORDS,
  INCLUSION_WORDS,
  SIZE_ABBREVIATIONS,
  STOP_WORDS,
  TRAITS,
  UNITS,
} from "./vocabulary.ts";

interface BaseTerm {
  /** A `code` mixes letters and digits or is a long number: a part number, or a name like A4. */
  kind: "word" | "number" | "code";
  /** The token in lower case and singular, without punctuation. */
  text: string;
  /** The canonical form, shared by equivalent terms such as 2 m and 200 cm. */
  key: string;
  /** A number's value without its unit. */
  magnitude?: string;
  /** The attribute that the term specifies, such as length or colour. */
  aspect?: string;
}

/** One word, number or code in a description. */
export interface Term extends BaseTerm {
  /** In "toner with chip for M404", toner is `product`, chip `includes` and M404 `fits`. */
  role: "product" | "includes" | "fits";
  /** The 0-based index of the phrase that contains the term. */
  phrase: number;
  /** Whether the term is a typo correction of a word that may have been intended. */
  guessed?: boolean;
}

/** In characters. Comparison time is quadratic in length, and no product name is longer. */
export const MAX_DESCRIPTION_LENGTH = 1000;

const TOKEN =
  /[\p{L}\p{N}]+(?:(?:[-/._]|(?<=\d),(?=\d))[\p{L}\p{N}]+)*|["'%,;:()]|(?<= )[-–|](?= )/gu;
const PHRASE_END = /^[-–|,;:()]$/;
const NUMBER = /^(\d{1,4}(?:[.,]\d+)*|(?:\d+-)?\d+\/\d+)-?(\p{L}*)$/u;
/** Matches a count and a word, such as "6-disc" or "2-line". */
const COUNTED_WORD = /^(\d{1,3})-(\p{L}{3,}(?:[-/]\p{L}+)*)$/u;

/** Each rewrite normalizes several spellings of the same thing to one. */
const REWRITES: [RegExp, string][] = [
  [/\p{M}|(?<=\p{L})['’]/gu, ""],
  [/''|[”“]|′′/g, '"'],
  [/⁄/g, "/"],
  [/(?<![\w.])\.(?=\d)/g, "0."],
  // Splits dimensions such as 160x80 and M8x20.
  [/[x×*](?=\d)(?<=(?:^|[\s(x])m?[\d.,/]{1,6}(?:[cm]m|")?.)|×/g, " x "],
  // A range is two measurements, not a part number.
  [/\b(\d{1,3})-(\d{1,4})([cm]m|v|hz|kg|ml)\b/g, "$1$3 $2$3"],
  [/\+(?<=\w.)(?!\w)/g, " plus "],
  [/\bw\/(?<!\d ..)/g, "with "],
  [/\b(cu|sq)(?:bic|uare)?\.? ?(?:ft|foot|feet)\b/g, "$1ft"],
  [/\bcompatible with\b/g, "for"],
  // "latex-free" must not match "latex".
  [/\b(?:non[- ]|without )/g, "non"],
  [/\b([a-z]{3,20})[- ]free\b/g, "non$1"],
  [/(?<=^|with |for )an? /g, ""],
];

function tokenizeDescription(description: string): string[] {
  const normalizedText = description.replaceAll(/[™®]/g, " ").normalize("NFKD").toLowerCase();
  return (
    REWRITES.reduce(
      (text, [pattern, replacement]) => text.replace(pattern, replacement),
      normalizedText,
    ).match(TOKEN) ?? []
  );
}

function toStem(word: string): string {
  const singular =
    word.length > 2 && word.endsWith("s")
      ? word.replace(/ies$/, "y").replace(/(?<=ss|x|ch|sh)es$|(?<=..[^su]|lb|pc|yr)s$/, "")
      : word;
  return CANONICAL_SPELLINGS.get(word) ?? CANONICAL_SPELLINGS.get(singular) ?? singular;
}

function createWordTerm(token: string): BaseTerm {
  const text = toStem(token);
  return { kind: "word", text, key: text, aspect: TRAITS.get(text) };
}

function createNumberTerm(digits: string, unitName = ""): BaseTerm {
  const decimal = digits.replace(/,(?=\d{3}(?!\d))(?<!^0,)/g, "").replace(",", ".");
  const magnitude = decimal.includes(".") ? decimal.replace(/\.?0*$/, "") : decimal;
  const text = (digits + unitName).replace(/[^\p{L}\d]/gu, "");
  const unit = UNITS.get(toStem(unitName));
  if (!unit) return { kind: "number", text, key: magnitude, magnitude };
  const amount =
    Number((Number(magnitude) * unit.size).toPrecision(9)) || `${magnitude}*${unit.size}`;
  const key = `${amount} ${unit.dimension}`;
  return { kind: "number", text, key, magnitude, aspect: unit.dimension };
}

function parseToken(token: string): BaseTerm[] {
  if (!/\d/.test(token)) return (token.match(/[\p{L}\p{N}]+/gu) ?? []).map(createWordTerm);
  const [, digits, unit] = NUMBER.exec(token) ?? [];
  if (digits && (!unit || UNITS.has(toStem(unit)))) return [createNumberTerm(digits, unit)];
  const [, count, countedWord] = COUNTED_WORD.exec(token) ?? [];
  if (count && countedWord) return [createNumberTerm(count), ...parseToken(countedWord)];
  const code = token.replace(/[-/._,]/g, "");
  return [{ kind: "code", text: code, key: code }];
}

const startsWithDigit = (token = ""): boolean => /^\d/.test(token);

/** Parses `description` into its terms, in order. */
export function parseTerms(description: string): Term[] {
  const tokens = tokenizeDescription(description.slice(0, MAX_DESCRIPTION_LENGTH));
  const terms: Term[] = [];
  let role: Term["role"] = "product";
  let phrase = 0;

  function addTerm({ kind, text, key, magnitude, aspect }: BaseTerm): void {
    if (COMPATIBILITY_WORDS.has(key)) role = "fits";
    else if (INCLUSION_WORDS.has(key)) role = role === "fits" ? role : "includes";
    else if (!STOP_WORDS.has(key)) terms.push({ kind, text, key, magnitude, aspect, role, phrase });
  }

  for (const [index, token] of tokens.entries()) {
    const [previousToken = "", nextToken] = [tokens[index - 1], tokens[index + 1]];
    const lastTerm = terms.at(-1);
    // The "in" of "3 in 1" is not a unit.
    const isUnit = UNITS.has(toStem(token)) && !(token === "in" && startsWithDigit(nextToken));
    if (lastTerm?.magnitude && isUnit && /\d$/.test(previousToken)) {
      Object.assign(lastTerm, createNumberTerm(lastTerm.magnitude, token));
    } else if (token === "x" && startsWithDigit(nextToken)) {
      // Each side is also a term, but only the pair distinguishes 10 x 10 from 10 x 20.
      const key = `${lastTerm?.magnitude}x${parseToken(nextToken!)[0]?.magnitude}`;
      if (lastTerm?.magnitude) addTerm({ kind: "number", text: key, key, aspect: "sides" });
    } else if (PHRASE_END.test(token)) {
      phrase++;
      if (token !== ",") role = "product";
    } else {
      const isSize =
        previousToken === "size" || (previousToken === "," && (nextToken ?? ",") === ",");
      parseToken((isSize && SIZE_ABBREVIATIONS.get(token)) || token).forEach(addTerm);
    }
  }
  return terms;
}

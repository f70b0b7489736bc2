import Big from "big.js";
import { isCurrencySign } from "./currency-signs.ts";
import { type Convention, type Interpretations, listPossibleValues } from "./interpretations.ts";

/** A number parsed from text, with its currency sign or unit. */
export interface ParsedNumber {
  /** The value per convention, as a plain decimal with the original decimal places. */
  interpretations: Interpretations;
  /** A currency sign or code before or after the number. */
  sign?: string;
  /** Any other suffix, such as `%` or `boxes`. */
  unit?: string;
}

/** Longer than any number with its currency. The limit also bounds regex backtracking. */
const MAX_NUMBER_LENGTH = 60;

const NUMBER_PARTS =
  /^(-?)([^\d-]*?) ?(-?)([.,]?\d(?:[\d.,' ]*\d)?(?:e[+-]?\d\d?)?)(?:[.,]--?)? ?(\D*)$/i;

/** Digits are grouped in threes, or Indian-style in twos with a final three. */
const buildNotationPattern = (decimalSeparator: string, groupSeparator: string): RegExp =>
  new RegExp(
    `^(?<whole>\\d*|[1-9]\\d{0,2}(?:[${groupSeparator}' ]\\d{3})+|[1-9]\\d?(?:[${groupSeparator}]\\d\\d)+[${groupSeparator}]\\d{3})` +
      `(?:[${decimalSeparator}](?<fraction>\\d+))?(?<exponent>e.+)?$`,
    "i",
  );

const NOTATIONS = [
  ["decimalPoint", buildNotationPattern(".", ",")],
  ["decimalComma", buildNotationPattern(",", ".")],
] as const;

function parseDigits(digits: string, minus: string): Interpretations {
  const interpretations: Interpretations = {};
  for (const [convention, pattern] of NOTATIONS) {
    const parts = pattern.exec(digits)?.groups;
    if (!parts) continue;
    const integerPart = parts.whole?.replace(/\D|^0+/g, "") || "0";
    const decimal = minus + integerPart + (parts.fraction ? `.${parts.fraction}` : "");
    interpretations[convention] = parts.exponent
      ? new Big(decimal + parts.exponent).toFixed()
      : decimal;
  }
  return interpretations;
}

/** Parses `£1 495`, `1.495,18 EUR`, `23%` or `3 boxes`. Returns undefined for a non-number. */
export function parseNumber(text: string): ParsedNumber | undefined {
  if (text.length > MAX_NUMBER_LENGTH) return undefined;
  const normalizedText = text
    .replace(/[\uff01-\uffe6]/g, (fullWidth) => fullWidth.normalize("NFKC"))
    .replace(/\s+/g, " ")
    .replace(/[−–]/g, "-")
    .replace(/’/g, "'")
    .trim()
    .replace(/^\((.*)\)$/, "-$1")
    .replace(/^\+/, "");
  const parts = NUMBER_PARTS.exec(normalizedText);
  if (!parts) return undefined;

  const [, minus, prefix, innerMinus, digits = "", suffix = ""] = parts;
  const interpretations = parseDigits(digits, minus || innerMinus || "");
  if (listPossibleValues(interpretations).length === 0 || (prefix && !isCurrencySign(prefix)))
    return undefined;
  if (suffix && isCurrencySign(suffix))
    return { interpretations, sign: (prefix ? `${prefix} ` : "") + suffix };
  return {
    interpretations,
    ...(prefix && { sign: prefix }),
    ...(suffix && { unit: suffix }),
  };
}

/** Returns whether `locale` uses a decimal point or a decimal comma. */
export function getNumberConvention(locale: string | undefined): Convention | undefined {
  if (!locale) return undefined;
  return (0.5).toLocaleString(locale).includes(",") ? "decimalComma" : "decimalPoint";
}

/** Returns the decimals that a bare number may mean: none, one, or two if `locale` can't decide. */
export function listNumberCandidates(text: string, locale?: string): string[] {
  const number = parseNumber(text);
  if (!number || number.sign || number.unit) return [];
  return listPossibleValues(number.interpretations, getNumberConvention(locale));
}

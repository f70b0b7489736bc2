// Asks a model to extract request lines from a text. The model only copies spans of the text; the
// rules parse their values.
import * as z from "zod";
import { RequestLineInput } from "../../../contracts/purchasing/request.ts";
import type { ModelQuery } from "../../../lib/models/types.ts";
import {
  findLocaleCurrency,
  resolveCurrencySign,
} from "../../../lib/parsing/literals/currency-signs.ts";
import { listPossibleValues } from "../../../lib/parsing/literals/interpretations.ts";
import {
  getNumberConvention,
  listNumberCandidates,
  parseNumber,
} from "../../../lib/parsing/literals/numbers.ts";
import { findNumbers } from "../../../lib/parsing/text/numerals.ts";
import { extractPrice, isUnitPrice } from "../../../lib/parsing/text/price.ts";
import { hasApproximateQuantity, parseQuantityText } from "../../../lib/parsing/text/quantity.ts";
import { normalizeUnit } from "../../../lib/values/units.ts";
import { EXTRACT_LINES_INSTRUCTION, MIN_CONFIDENCE } from "./prompt.ts";

const CopiedSpan = z.string().nullish();

const ExtractedLine = z.object({
  passage: z.string(),
  description: z.string(),
  quantity: CopiedSpan,
  unit: CopiedSpan.describe("such as box"),
  unitPrice: CopiedSpan.describe("with its currency"),
  discount: CopiedSpan,
  tax: CopiedSpan,
  supplier: CopiedSpan,
});
type ExtractedLine = z.infer<typeof ExtractedLine>;

const ModelOutput = z.object({
  lines: z.array(ExtractedLine),
  confidence: z.number().min(0).max(1),
});

export interface Extraction {
  lines: RequestLineInput[];
  /** True if the model is confident and the text supports every line. */
  isSure: boolean;
}

/** A passage may omit a nearby "about" or "for each", so this much context is checked too. */
const HEDGE_CONTEXT_CHARS = 15;

const normalizeText = (text: string): string => text.normalize("NFC").replace(/\s+/g, " ").trim();

/** Returns the distinct lowercase words of `text`, each without a trailing "s". */
export const toWordSet = (text = ""): Set<string> =>
  new Set(text.toLowerCase().match(/[\p{L}\d]+?(?=s?(?![\p{L}\d]))/gu));

/**
 * Builds a pattern that matches `phrase` except inside a longer word or number. For example, "5"
 * matches in "5x" and "x5", but not in "15", "5.20" or "A5".
 */
function buildWholeTokenPattern(phrase: string): RegExp {
  const literal = RegExp.escape(normalizeText(phrase));
  const forbiddenPrefix = /^\d/.test(phrase)
    ? String.raw`\d[.,]?|[^\P{L}x]|\p{L}x`
    : String.raw`\p{L}`;
  const forbiddenSuffix = /\d$/.test(phrase) ? String.raw`[.,]?\d` : String.raw`\p{L}`;
  return new RegExp(`(?<!${forbiddenPrefix})${literal}(?!${forbiddenSuffix})`, "iu");
}

/**
 * Returns the first value of `line` that is not in its source text. Each number in the passage can
 * match only once, so a size cannot also be the quantity.
 */
function findUngroundedValue(line: ExtractedLine, text: string): string | undefined {
  let remainingText = normalizeText(line.passage);
  if (!buildWholeTokenPattern(remainingText).test(text)) return line.passage;
  if (line.supplier && !buildWholeTokenPattern(line.supplier).test(text)) return line.supplier;
  if (line.unit && !remainingText.toLowerCase().includes(normalizeText(line.unit).toLowerCase()))
    return line.unit;
  const sizes = line.description.match(/[\p{L}\d]*\d(?:[.,]\d+)*/gu) ?? [];
  for (const numericText of [line.unitPrice, ...sizes, line.discount, line.tax, line.quantity]) {
    if (!numericText) continue;
    const pattern = buildWholeTokenPattern(numericText);
    if (!pattern.test(remainingText)) return numericText;
    remainingText = remainingText.replace(pattern, " ");
  }
  return undefined;
}

/** Parses the spans of `line` into values. A vague or ambiguous quantity is left undefined. */
function parseLineValues(line: ExtractedLine, text: string, locale?: string): unknown {
  const passage = normalizeText(line.passage);
  const passageIndex = text.search(buildWholeTokenPattern(passage));
  const surroundingText = text.slice(
    Math.max(0, passageIndex - HEDGE_CONTEXT_CHARS),
    passageIndex + passage.length + HEDGE_CONTEXT_CHARS,
  );
  const count = hasApproximateQuantity(surroundingText)
    ? undefined
    : parseQuantityText(line.quantity ?? "", locale);
  const unit = line.unit || count?.unit;
  const { interpretations = {}, sign } = parseNumber(line.unitPrice ?? "") ?? {};
  const currency = sign && resolveCurrencySign(sign, [findLocaleCurrency(sign, locale)]);
  // With zero or two interpretations, the joined text fails the line's schema.
  const parseRate = (rateText?: string | null): string | undefined =>
    rateText ? listNumberCandidates(rateText.replace("%", ""), locale).join(" or ") : undefined;
  return {
    description: normalizeText(line.description),
    quantity: count?.quantity,
    unit: unit ? normalizeUnit(unit) : undefined,
    unitPrice: line.unitPrice
      ? listPossibleValues(interpretations, getNumberConvention(locale)).join(" or ")
      : undefined,
    currency: currency ?? sign,
    discount: parseRate(line.discount),
    tax: parseRate(line.tax),
    supplier: line.supplier || undefined,
  };
}

/** Whether the description uses only words from `passage`, and the rules parse the same numbers. */
function isSupportedByPassage(line: RequestLineInput, passage: string, locale?: string): boolean {
  if (!toWordSet(line.description).isSubsetOf(toWordSet(passage))) return false;
  // A whole-token match is not enough, because "two" also matches in "two dozen".
  if (line.quantity && !findNumbers(passage, locale).includes(line.quantity)) return false;
  const price = extractPrice(normalizeText(passage), locale);
  if (!price || !line.unitPrice) return !price && !line.unitPrice;
  return (
    price.amount === line.unitPrice &&
    price.currency === line.currency &&
    isUnitPrice(price, { ...line, remainder: line.description ?? "" }) &&
    !(passage.includes("%") || line.discount || line.tax)
  );
}

/** Builds the model query for `text`. One value that is not in `text` invalidates the whole output. */
export function buildExtractionQuery(text: string, locale?: string): ModelQuery<Extraction> {
  const sourceText = normalizeText(text);
  const outputSchema = ModelOutput.transform(
    ({ lines: extractedLines, confidence }, context): Extraction => {
      const lines: RequestLineInput[] = [];
      let isSure = confidence >= MIN_CONFIDENCE;
      for (const extractedLine of extractedLines) {
        const ungroundedValue = findUngroundedValue(extractedLine, sourceText);
        const line = RequestLineInput.safeParse(
          parseLineValues(extractedLine, sourceText, locale),
        ).data;
        if (ungroundedValue !== undefined)
          context.addIssue(`“${ungroundedValue}” is not in the text`);
        else if (!line) context.addIssue(`“${extractedLine.passage}” does not make a line`);
        else {
          const isDuplicate = lines.some(({ description }) => description === line.description);
          isSure &&= !isDuplicate && isSupportedByPassage(line, extractedLine.passage, locale);
          lines.push(line);
        }
      }
      return { lines, isSure };
    },
  );
  return { task: EXTRACT_LINES_INSTRUCTION, data: { request: text }, answer: outputSchema };
}

// The rule-based parser that turns a free-text purchase request into lines and request fields.
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { RequestInput } from "../../../contracts/purchasing/request.ts";
import { type Exclusion, parseExclusions } from "../../matching/exclusions.ts";
import { truncateReason } from "../reason.ts";
import { parseClauses } from "./clauses.ts";
import { extractDeadline } from "./deadline.ts";
import {
  type LineParserContext,
  type LineParseResult,
  type ParsedLine,
  parseLine,
} from "./line.ts";
import { extractSubject, type Sentence, splitSentences } from "./message.ts";
import { NUMBER } from "./numerals.ts";
import { createPartyExtractor, type KnownParties, type Parties } from "./parties.ts";
import { buildRegex, trimPunctuation } from "./patterns.ts";
import { findDiscountPhrases } from "./rates.ts";

export interface TextParserContext extends KnownParties, LineParserContext {
  today: string;
}

/** The limit bounds the cost of checking every exclusion against every line. */
const MAX_EXCLUSIONS = 100;
const PARTY_FIELDS = ["supplier", "costCentre"] as const;
/**
 * A clause that requests no item sets a supplier or cost centre only if it
 * contains one of these words.
 */
const INSTRUCTION_WORD =
  /\b(?:should|must|please|charge|charged|supplier|vendor|cost|order|buy|get|need)\b/i;
const NEGATION_WORD = /n't\b|\b(?:not|no|never)\b/i;
/** Matches what remains of "We need them by Friday" or "The supplier is Alder" after extraction. */
const FILLER_ONLY =
  /^(?:\b(?:we|i|you|it|they|them|this|these|is|are|be|all|need|needed|order|buy|get|can|could|please|should|must|come|go)\b ?)*$/i;
/** Matches a correction to the previous item's quantity: "Actually, make that 4". */
const QUANTITY_CORRECTION = buildRegex`^(?:(?:actually|sorry|oh|no|wait|correction|please)\W+){0,3}(?:make (?:that|it)|change (?:that|it) to) ${NUMBER}(?: instead)?(?:,? please)?\W*$`;

/** Clears a line's quantity, so that intake asks the requester for it. */
const UNKNOWN_QUANTITY = { quantity: undefined, measured: undefined };

interface SentenceContent {
  lines: ParsedLine[];
  /** The supplier and cost centre named outside any item's clause. */
  parties: Parties;
  remarks: string[];
  deadlines: string[];
  isCorrection?: true;
  /** Whether the sentence excludes the list that follows it. */
  refusesList?: boolean;
}

type ParsedSentence = Sentence & SentenceContent;

export interface ParsedRequestText extends RequestInput {
  lines?: ParsedLine[];
  /** The text of a discount that may apply to the lines that have none. */
  looseDiscount?: string;
  /** The exclusions from all sentences. */
  exclusions?: Exclusion[];
}

function parseSentence(
  { text, isListEntry }: Sentence,
  { today, locale, units = new Set() }: TextParserContext,
  extractParties: ReturnType<typeof createPartyExtractor>,
): SentenceContent {
  const content: SentenceContent = { lines: [], parties: {}, remarks: [], deadlines: [] };
  if (QUANTITY_CORRECTION.test(text)) return { ...content, remarks: [text], isCorrection: true };
  // Remove the commas inside dates first, because a comma would end the clause.
  for (const clause of parseClauses(
    text.replace(/(?<=\b\d\d?(?:st|nd|rd|th)?|day), (?=20\d\d\b|(?<=day, )\d)/g, " "),
    isListEntry,
    units,
  )) {
    content.refusesList = clause.refusesList;
    const deadlineMatch = extractDeadline(clause.text, today, locale);
    const isInstruction =
      clause.isRequest || (INSTRUCTION_WORD.test(clause.text) && !NEGATION_WORD.test(clause.text));
    const deadline = isInstruction || deadlineMatch?.isExplicit ? deadlineMatch : undefined;
    if (deadline?.day) content.deadlines.push(deadline.day);
    else if (deadline && clause.isRequest) content.remarks.push(deadline.matchedText);

    const textWithoutDeadline = deadline?.remainingText ?? clause.text;
    const { remainder, ...parties }: ReturnType<typeof extractParties> = isInstruction
      ? extractParties(textWithoutDeadline)
      : { remainder: textWithoutDeadline };
    const isFillerOnly =
      FILLER_ONLY.test(remainder) && (clause.isRequest || !deadline || deadline.day);
    const { line, remarks }: LineParseResult = isFillerOnly
      ? { remarks: [] }
      : clause.isRequest
        ? parseLine(remainder, { locale, units })
        : {
            remarks: [clause.text.replace(/^(?:(?:reason|justification|purpose):|because) /i, "")],
          };
    content.remarks.push(...remarks);
    if (!line) Object.assign(content.parties, parties);
    else {
      content.lines.push(clause.isUncertain ? { ...line, ...UNKNOWN_QUANTITY } : line);
      // "3 chairs and 2 desks from Alder" names the supplier of both.
      backfillParties(content.lines, parties);
    }
  }
  return content;
}

/** Assigns each of `parties` to the trailing lines that lack it. Mutates `lines`. */
function backfillParties(lines: ParsedLine[], parties: Parties): void {
  for (const field of PARTY_FIELDS.filter((field) => parties[field])) {
    for (let index = lines.length - 1; index >= 0 && !lines[index]![field]; index--)
      lines[index]![field] = parties[field];
  }
}

/** Turns the list entries under a heading such as "Do not order:" into remarks instead of lines. */
function dropExcludedLists(sentences: ParsedSentence[]): ParsedSentence[] {
  let isInExcludedList = false;
  return sentences.map((sentence) => {
    const { text, isListEntry, refusesList = false } = sentence;
    if (isInExcludedList && isListEntry)
      return { ...sentence, lines: [], parties: {}, remarks: [text] };
    const isUnbulletedEntry = isInExcludedList && !text.endsWith(":");
    isInExcludedList = isUnbulletedEntry || (refusesList && text.endsWith(":"));
    // Without bullets the end of the list is unknown, so keep the lines but clear their quantities.
    const overrides = isUnbulletedEntry ? UNKNOWN_QUANTITY : {};
    return { ...sentence, lines: sentence.lines.map((line) => ({ ...line, ...overrides })) };
  });
}

/**
 * Returns a discount that is assigned to no line, or that may also cover earlier lines:
 * "chairs and desks, 10% off".
 */
function findUnassignedDiscount({ text, lines }: ParsedSentence): string | undefined {
  const discountPhrases = findDiscountPhrases(text);
  const discountedLineCount = lines.filter(({ discount }) => discount).length;
  const canCoverEarlierLines = discountedLineCount < lines.length && lines.at(-1)?.discount;
  return discountPhrases.length > discountedLineCount || canCoverEarlierLines
    ? discountPhrases.at(-1)
    : undefined;
}

function collectExclusions(sentences: readonly Sentence[]): Exclusion[] | undefined {
  const exclusions = parseExclusions(sentences.map(({ text }) => text).join("\n"));
  if (exclusions.length <= MAX_EXCLUSIONS) return exclusions.length > 0 ? exclusions : undefined;
  throw new InvalidInputError(
    `The text rules out over ${MAX_EXCLUSIONS} things. List only what is wanted`,
  );
}

const omitEmptyFields = <T extends object>(fields: T): T =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value)) as T;

/** Parses a free-text request. Vague or ambiguous values are omitted, so that intake asks for them. */
export function parseRequestText(text: string, context: TextParserContext): ParsedRequestText {
  const extractParties = createPartyExtractor(context);
  const parsePassage = (passage: string): ParsedSentence[] =>
    dropExcludedLists(
      splitSentences(passage).map((sentence) => ({
        ...sentence,
        ...parseSentence(sentence, context, extractParties),
      })),
    );
  const bodySentences = parsePassage(text);
  // The subject is used only if the body has no lines. It usually repeats the body, which would
  // double the order.
  const sentences = bodySentences.some(({ lines }) => lines.length > 0)
    ? bodySentences
    : [...parsePassage(extractSubject(text)), ...bodySentences];
  const hasUnquotedLines = sentences.some(({ isQuoted, lines }) => !isQuoted && lines.length > 0);

  const lines: ParsedLine[] = [];
  let headingParties: Parties = {};
  for (const sentence of sentences) {
    const isHeading = sentence.text.endsWith(":");
    if (isHeading) headingParties = sentence.parties;
    if (sentence.isCorrection && lines.length > 0) Object.assign(lines.at(-1)!, UNKNOWN_QUANTITY);
    // A reply with its own lines may have changed the lines that it quotes.
    const overrides = sentence.isQuoted && hasUnquotedLines ? UNKNOWN_QUANTITY : {};
    for (const line of sentence.lines)
      lines.push({ ...headingParties, ...sentence.parties, ...line, ...overrides });
    if (!isHeading && sentence.lines.length === 0) backfillParties(lines, sentence.parties);
  }

  // A party applies to the whole request if every line has it, or if it is the only one named in a
  // sentence without lines.
  const requestParties: Parties = {};
  for (const field of PARTY_FIELDS) {
    const standaloneSentences = sentences.filter(
      ({ text, lines, parties }) => parties[field] && lines.length === 0 && !text.endsWith(":"),
    );
    const [firstValue, secondValue] = new Set(
      standaloneSentences.length > 0
        ? standaloneSentences.map(({ parties }) => parties[field])
        : lines.map((line) => line[field]),
    );
    const isShared =
      standaloneSentences.length > 0
        ? !secondValue
        : lines.every((line) => line[field] === firstValue);
    if (!isShared) continue;
    requestParties[field] = firstValue;
    for (const line of lines) if (line[field] === firstValue) line[field] = undefined;
  }

  const remarks = new Set(
    sentences.flatMap(({ remarks }) => remarks.map(trimPunctuation)).filter(Boolean),
  );
  return omitEmptyFields({
    lines: lines.map(omitEmptyFields),
    ...requestParties,
    neededBy: sentences.flatMap(({ deadlines }) => deadlines).toSorted()[0],
    reason: truncateReason([...remarks].join("; ")),
    looseDiscount: sentences.map(findUnassignedDiscount).find(Boolean),
    exclusions: collectExclusions(sentences),
  });
}

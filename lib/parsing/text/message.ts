// Splits an e-mail or chat message into sentences and list entries.
import { stripVTControlCharacters } from "node:util";
import { buildRegex, toAlternation } from "./patterns.ts";
import {
  ADDRESSEE_NAME,
  isMailClientMarker,
  isPostscript,
  isSignOff,
  POSTSCRIPT,
  stripSignOff,
} from "./signature.ts";

export interface Sentence {
  text: string;
  /** Whether the text is a list entry, and so most likely one item. */
  isListEntry: boolean;
  /** Whether the text is quoted from an earlier message, which this message may have changed. */
  isQuoted: boolean;
}

const GREETING =
  /^(?:hi(?![- ](?:vis|fi))|hello|hey|dear|(?:good )?(?:morning|afternoon|evening))(?![\w-])/i;
const ADDRESSEE = new RegExp(`^${ADDRESSEE_NAME} ?(?:[,!:.]|$| [-–—])`, "u");
const SUBJECT = /^subject: (?:(?:re|fwd?): )*/i;
const HEADER = buildRegex`^(?:
  (?:from|cc|bcc|reply-to):.*@|(?:to|sent|date|subject):|on .{5,200} wrote:$|
  [- ]*(?:begin )?(?:forwarded|original) message)`;
const BULLET =
  /^(?:[-*•·▪◦–—] ?(?![\d-])|[-*•·▪◦–—] |[•·▪◦*]|\(?(?:\d{1,3}|[a-z])[.)] |\[[ x]?\] )/;
/**
 * Matches a line that may still be an item below a sign-off, where a name, an address and a
 * disclaimer usually follow.
 */
const ITEM_WITH_QUANTITY = buildRegex`
  ^\d{1,4} ?x? (?!.*\b(?:street|st|road|rd|avenue|ave|lane|square|park|way|drive|floor)\b)[a-z]|\bx ?\d+$`;
/** Matches a form field that belongs to the item on the previous line. */
const FORM_FIELD = /^(?:qty|quantity|(?:unit )?(?:price|cost))\b ?[:=\d]/i;
/** Mail clients wrap a paragraph's lines at about 70 characters. */
const MIN_WRAPPED_LINE_LENGTH = 55;
const UNFINISHED_ENDING = buildRegex`\b(?:a|an|and|of|for|the|to|by|from|with|at|dozen|need|get)$`;
const SENTENCE_END = buildRegex`(?<=[.?!])(?<!\b${toAlternation("no, approx, incl, excl, ex, e\\.g, i\\.e, mr, ms, dr, pcs, qty, cu, sq, ft, max, min, \\d ?in")}\.) `;

function isContinuation(previousText: string, line: string): boolean {
  const ending = previousText.slice(-MIN_WRAPPED_LINE_LENGTH);
  if (/[.?!:]$/.test(ending)) return false;
  return (
    UNFINISHED_ENDING.test(ending) ||
    (ending.length === MIN_WRAPPED_LINE_LENGTH &&
      /^[a-z]/.test(line) &&
      !/^(?:an?|one|some) /.test(line))
  );
}

function stripGreeting(line: string): string {
  return GREETING.test(line) ? line.replace(GREETING, "").replace(ADDRESSEE, "").trim() : line;
}

/** Returns the subject of a message that was pasted with its headers, or "" if it has none. */
export const extractSubject = (message: string): string =>
  message
    .split(/\r\n?|\n/)
    .find((line) => SUBJECT.test(line))
    ?.replace(SUBJECT, "") ?? "";

/** Returns the sentences and list entries of `message`, without its headers, greeting and signature. */
export function splitSentences(message: string): Sentence[] {
  const passages: Sentence[] = [];
  let isAfterSignOff = false;
  let previousPassage: Sentence | undefined;
  for (const rawLine of message.split(/\r\n?|\n/)) {
    const isQuoted = rawLine.startsWith(">");
    const line = stripVTControlCharacters(rawLine)
      .replace(/(?!\s)\p{Cc}/gu, "")
      .replace(/^[>\s]+/, "")
      .trim()
      .replace(/\t+/g, " | ")
      .replace(/\s+/g, " ")
      .replaceAll("’", "'");
    const isListEntry = BULLET.test(line);
    const text = stripSignOff(stripGreeting(line.replace(POSTSCRIPT, "").replace(BULLET, "")));
    const isSignature =
      isAfterSignOff && !isListEntry && !isPostscript(line) && !ITEM_WITH_QUANTITY.test(line);

    if (HEADER.test(line)) isAfterSignOff = false;
    else if (isMailClientMarker(line) || isSignOff(line))
      isAfterSignOff = passages.length > 0 || line.endsWith(",");
    else if (!isSignature && /[\p{L}\d]/u.test(text)) {
      if (previousPassage && FORM_FIELD.test(text)) previousPassage.text += `, ${text}`;
      else if (previousPassage && !isListEntry && isContinuation(previousPassage.text, text))
        previousPassage.text += ` ${text}`;
      else passages.push((previousPassage = { text, isListEntry, isQuoted }));
      continue;
    }
    previousPassage = undefined;
  }
  return passages.flatMap((passage) =>
    passage.text.split(SENTENCE_END).map((text) => ({ ...passage, text })),
  );
}

// Splits a sentence into clauses, and classifies each as a request or a statement.
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { TRAITS } from "../../matching/vocabulary.ts";
import { startsWithMeasure } from "./measure.ts";
import { NUMBER } from "./numerals.ts";
import { buildRegex, toAlternation, trimPunctuation } from "./patterns.ts";
import {
  extractLeadingQuantity,
  isComponentCount,
  isPlural,
  isQuantityWithoutItem,
} from "./quantity.ts";

/** A part of a sentence that either requests one item or makes a statement. */
export interface Clause {
  text: string;
  isRequest: boolean;
  /** Whether the clause may be only a statement, which makes its quantity unreliable. */
  isUncertain?: boolean;
  /** Whether the items that follow are excluded, as after "Do not order:". */
  refusesList?: boolean;
}

/** In characters, the same limit as for a line's description. */
const MAX_CLAUSE_LENGTH = 1000;

const BUY_VERB = toAlternation(
  "(?:re-?)?order, buy, get, purchase, send, add, arrange, procure, request(?:ing)?",
);
const NEED_VERB =
  toAlternation(`needs?, requires?, wants?, (?:would|'d)(?: also)? (?:like|love), looking for, don't forget,
  (?:'m|'re|am|are) (?:after|short of|missing), (?:'ll|will) take, appreciate, (?:great|good|nice) to have,
  ask(?:s|ed|ing)? for, requesting, (?:is|are|'re|'m|run|ran|running)(?: also)? (?:out of|low on), could (?:do with|use)`);
const POLITE_QUESTION =
  "(?:can|could|may|would|will|shall) (?:we|i|you|someone)(?: (?:please|also|kindly))*";
const REQUEST_CUE = buildRegex`(?:\b${NEED_VERB}|(?:^|\b(?:please|pls|kindly|to|also|should|could|let's) )${BUY_VERB}(?: for)?|
  \b${POLITE_QUESTION} (?:${BUY_VERB}|have)|^(?:needed|wanted|required|items?|description|shopping list|purchase request)(?=:|$))
  (?: (?:to (?:${BUY_VERB}|have)|me|us|also|urgently))*(?=$|[ :])`;
const PASSIVE_REQUEST_CUE = buildRegex`(?<!n't| not| no longer) (?:(?:is|are) )?(?:also )?(?:needed|required|wanted)\b|
  (?: would be (?:great|good|nice|useful|helpful|handy)|(?: needs?| should| could| must)(?: to)? be (?:ordered|bought|added))`;
const NEGATION = buildRegex`(?:n't|\bdont|\bnot|\bno|\bno longer|\bnever) (?:\w+ )?(?:need(?:ed)?|want(?:ed)?|required?|order|buy|get|send)\b(?<!(?:needed|wanted|required)(?= (?:until|before|urgently)))|
  ^(?:cancel|not|except|excluding|instead of|rather than|other than|any\w+ but|avoid|neither)\b`;
const EXCLUSION_HEADING = buildRegex`\b(?:need(?:ed)?|want(?:ed)?|required?|order|buy|get|send|cancel|not|except|excluding|avoid)
  (?: (?:any of )?(?:these|those|the following)(?: items)?)?$`;
/** Case-sensitive, because "No parking signs" are an item to buy. */
const NO_PREFIX = /^no [^\d]*$/;
const STATEMENT_SUBJECT = buildRegex`^(?:(?:we|i|they|he|she|it|this|that|there|here|you|because|since|as|to replace)[ ']|
  (?:reason|justification|purpose|note|(?:sub ?)?total|vat|tax)(?=:| \W?\d))`;
const STATEMENT_VERB =
  toAlternation(`is, are, was, were, has, have, had, will, should, must, isn't, aren't, won't, keeps,
  broke, died, joins?, joining, starts, starting, start (?:on|in|next), arrives?, ran, stopped, expires`);
/** Case-sensitive, because a product name may contain "IS". */
const MAIN_VERB = new RegExp(`^(?:(?! (?:that|which|who) ).)* ${STATEMENT_VERB}(?: |$|[.!])`);
const POSSESSION = buildRegex`\b(?:ha(?:ve|s|d)|got|bought|ordered|are|were)(?: \w+)? ${NUMBER} `;
const RELATIVE_PRONOUN = /\b(?:that|which|who)(?: \w+)? $/i;
const COURTESY = buildRegex`^(?:please )?(?:let me know|(?:many )?thanks|thank you|cheers|sorry|(?:i )?hope|how are you|
  if you (?:need|have)|see (?:below|attached)|much appreciated|fyi)\b`;
/** Matches a possible request in unknown wording. It becomes a line, so that intake asks. */
const POSSIBLE_REQUEST = buildRegex`\balso\b|\b(?:too|as well)$|^(?:we|i)(?:'d|'ll| would| will| should| must| hope).* (?:${NUMBER}|an?|some) `;
const CLAUSE_SEPARATOR = buildRegex`((?:[,;:] | )(?:(?:(?<!hundred |thousand |come )and(?! a half)|plus|(?<!thing |one |body )but|so|as well as|along with|[&+]) |(?=because |since |to replace |as (?:the|our|my|we|i|it) ))|
  [,;:] | [-–—/] )`;
const LEAD_IN = /^(?:(?:and|also|plus|oh|then|just|only|finally|urgent(?:ly)?)\b[,:]? )+/i;
const NON_ITEM =
  /^(?:plus |\+ ?)?(?:vat|tax)\b|^(?:a )?(?:total|budget|max)\b|^\w+ of (?:them|which)\b|^\S*\d\S* ?(?:\p{Sc}|%|eur|usd|gbp|dollar|each\b)/iu;

/**
 * Masks text in brackets, so that "2 monitors (ours are broken)" is not read as
 * a statement or a negation.
 */
const maskParentheticals = (text: string): string =>
  text.replace(/(?<=.)\([^()]*\)/g, (parenthetical) => "_".repeat(parenthetical.length));

const isStatement = (text: string): boolean =>
  (STATEMENT_SUBJECT.test(text) && !text.startsWith("IT ")) ||
  MAIN_VERB.test(maskParentheticals(text));

const isTrait = (word = ""): boolean =>
  /colour|size|material|side/.test(TRAITS.get(word.toLowerCase()) ?? "");

/** Whether `after` starts a new clause, rather than continuing the item in `before`. */
function startsClause(
  before: string,
  separator: string,
  after: string,
  isListItem: boolean,
): boolean {
  const nextText = after.replace(LEAD_IN, "");
  if (NON_ITEM.test(nextText) || (isQuantityWithoutItem(nextText) && !/[a-z]/.test(separator)))
    return false;
  const canContinueItem = !/[a-z&+;]/.test(separator) || / with /i.test(before);
  const isStatementOnly = isStatement(before) && !REQUEST_CUE.test(before);
  if (canContinueItem && isComponentCount(nextText) && !isStatementOnly) return false;
  if (
    separator.includes(";") ||
    isStatement(nextText) ||
    [REQUEST_CUE, COURTESY, NEGATION, NO_PREFIX].some((regex) => regex.test(nextText))
  )
    return true;
  if (extractLeadingQuantity(nextText) || /\bx ?\d+$/.test(before)) return true;
  if (/ x\d+$/.test(nextText) && /and/.test(separator)) return true;
  if (!/[a-z&+]/.test(separator)) {
    const isPreface = (isStatement(before) || COURTESY.test(before)) && !REQUEST_CUE.test(before);
    const isPlainList =
      !isListItem &&
      separator === ", " &&
      !/^(?:\d|for |from |with |at )/.test(nextText) &&
      (isPlural(nextText) || (isPlural(before) && !/\d/.test(before) && !isTrait(nextText)));
    return isPreface || isPlainList;
  }
  // These are one item: "black and white", "with USB and HDMI", "for Sam and Alex".
  if (isTrait(before.split(" ").at(-1)) || / with (?!.*,)/i.test(before)) return false;
  if (
    /\bfor /i.test(before) &&
    /^(?:\p{Lu}\p{Ll}+(?<!s)(?:$|\W$| (?:by|within|from|please)\b)|the |our |my )/u.test(nextText)
  )
    return false;
  return !isListItem || isPlural(before);
}

/** "8 kg hops, 25 kg malt" is two items, whereas "Cable, 2 m black" is one. */
function areBothMeasured(before: string, after: string, units: ReadonlySet<string>): boolean {
  if (!startsWithMeasure(after, units)) return false;
  const cue = REQUEST_CUE.exec(before);
  const item = cue ? before.slice(cue.index + cue[0].length) : before.replace(LEAD_IN, "");
  return startsWithMeasure(trimPunctuation(item), units);
}

/** A clause after "so", "but" or a colon is prefixed with "just" to mark it as independent. */
function splitSentence(
  sentence: string,
  isListItem: boolean,
  units: ReadonlySet<string>,
): string[] {
  const [firstPart = "", ...remainingParts] = sentence.split(CLAUSE_SEPARATOR);
  const clauses = [checkClauseLength(firstPart)];
  for (let index = 0; index < remainingParts.length; index += 2) {
    const [before, separator, after] = [
      clauses.at(-1)!,
      remainingParts[index]!,
      checkClauseLength(remainingParts[index + 1]!),
    ];
    if (startsClause(before, separator, after, isListItem) || areBothMeasured(before, after, units))
      clauses.push(/so|but|:/i.test(separator) ? `just ${after}` : after);
    else clauses[clauses.length - 1] = checkClauseLength(before + separator + after);
  }
  return clauses;
}

function checkClauseLength(clause: string): string {
  if (clause.length <= MAX_CLAUSE_LENGTH) return clause;
  throw new InvalidInputError(
    `"${clause.slice(0, 40)}…" runs on for over ${MAX_CLAUSE_LENGTH} characters. Put each item on a line of its own`,
  );
}

/** Splits a clause with a request verb (`cue`) into the requested item and its preface. */
function splitRequestClause(text: string, cue: RegExpExecArray): Clause[] {
  const preface = trimPunctuation(text.slice(0, cue.index).replace(/\b(?:we|i)\W*$/i, ""));
  const requestedText = text.slice(cue.index + cue[0].length);
  // "The boiler needs fixing" and "2 chairs to order" name the item before the verb.
  if (/^ (?:\w+ing$|to be )/i.test(requestedText) && preface) return [{ text, isRequest: true }];
  if (requestedText === "" && extractLeadingQuantity(preface))
    return [{ text: preface, isRequest: true }];
  if (
    /^ (?:it|them|this|these|those)(?:$| (?:by|before|for|on|from|\w+ed|\w+ly)\b)/i.test(
      requestedText,
    ) &&
    !requestedText.startsWith(" IT")
  ) {
    return [{ text, isRequest: false }];
  }
  const item = { text: trimPunctuation(requestedText), isRequest: true };
  if (/^(?:for|from) /i.test(preface)) return [{ text: preface, isRequest: true }, item];
  return extractLeadingQuantity(preface) ? [{ text: preface, isRequest: false }, item] : [item];
}

/** Classifies a clause with no verb of its own, based on the `previous` clause. */
function classifyContinuation(text: string, previous: Clause | undefined): Clause {
  if (!previous || (previous.isRequest && !previous.isUncertain)) return { text, isRequest: true };
  const quantity = extractLeadingQuantity(text);
  if (!quantity) return { text, isRequest: previous.isRequest };
  // "We have 3 chairs and 2 desks" may request no desks, so intake must ask for the quantity.
  const isUncertain =
    previous.isUncertain || POSSESSION.test(previous.text) || NEGATION.test(previous.text);
  return { text, isRequest: true, isUncertain };
}

/** Parses `sentence` into clauses. A request clause is reduced to the requested item. */
export function parseClauses(
  sentence: string,
  isListItem: boolean,
  units: ReadonlySet<string>,
): Clause[] {
  const clauses: Clause[] = [];
  for (const rawClause of splitSentence(sentence, isListItem, units)) {
    const text = trimPunctuation(rawClause.replace(LEAD_IN, ""));
    const cue = REQUEST_CUE.exec(maskParentheticals(text));
    if (COURTESY.test(text) && (!cue || /\bif you\b/i.test(text))) continue;

    const isIndependent = /^(?:just|only)\b|\bplease\b/i.test(rawClause);
    // The first entry of an exclusion list also looks independent, as it follows a colon.
    const endsList = cue || (isIndependent && clauses.at(-2)?.refusesList);
    if (clauses.at(-1)?.refusesList && !endsList) {
      clauses.push({ text, isRequest: false, refusesList: true });
    } else if (NEGATION.test(maskParentheticals(text)) || NO_PREFIX.test(text)) {
      const isHeading = EXCLUSION_HEADING.test(text) && sentence.includes(`${text}:`);
      clauses.push({ text, isRequest: false, ...(isHeading && { refusesList: true }) });
    } else if (PASSIVE_REQUEST_CUE.test(text) && !/^(?:it|this|these|they)\b/i.test(text)) {
      clauses.push({
        text: text.replace(PASSIVE_REQUEST_CUE, "").replace(/^(?:we|i) /i, ""),
        isRequest: true,
      });
    } else if (cue && !RELATIVE_PRONOUN.test(text.slice(0, cue.index))) {
      clauses.push(...splitRequestClause(text, cue));
    } else if (isStatement(text) && (!isListItem || STATEMENT_SUBJECT.test(text))) {
      clauses.push({ text, isRequest: POSSIBLE_REQUEST.test(text) });
    } else {
      clauses.push(classifyContinuation(text, isIndependent ? undefined : clauses.at(-1)));
    }
  }
  return clauses;
}

import { findLegalForms } from "./legal-form.ts";
import { isWithinOneEdit, type Spelling, toSpelling } from "./spelling.ts";
import { ABBREVIATIONS } from "./vocabulary/abbreviations.ts";
import { FILLER_WORDS, PADDING_WORDS, TRADE_WORDS } from "./vocabulary/common-words.ts";
import type { LegalFormFamily } from "./vocabulary/legal-forms.ts";
import { parseNumberWord, splitWordList, splitWordListByLine, tokenizeName } from "./words.ts";

/** A word's function in a name. */
type WordRole = "own" | "trade" | "padding" | "form" | "filler";

export interface Word extends Spelling {
  /** The canonical form: an abbreviation expanded, or a number in digits. */
  canonical: string;
  role: WordRole;
  /** The word's 0-based position in the name. */
  index: number;
}

export interface ParsedName {
  words: Word[];
  /** The words that a matching name must also have. */
  core: Word[];
  families: Set<LegalFormFamily>;
}

const EXPANSIONS = new Map(
  splitWordListByLine(ABBREVIATIONS).flatMap(([fullForm, ...abbreviations]) =>
    abbreviations.map((word) => [word, fullForm]),
  ),
);
const ROLES = new Map<string, WordRole>([
  ...splitWordList(TRADE_WORDS).map((word) => [word, "trade"] as const),
  ...splitWordList(PADDING_WORDS).map((word) => [word, "padding"] as const),
  ...splitWordList(FILLER_WORDS).map((word) => [word, "filler"] as const),
]);
/**
 * Padding words that are recognized despite a typo, which would otherwise give them the role `own`.
 * Short words are excluded, because one edit turns them into other words.
 */
const LONG_PADDING = splitWordList(PADDING_WORDS).filter((word) => word.length > 8);

/** Whether a matching name must also have this word. */
export const isCore = ({ role }: Word): boolean => role === "own" || role === "trade";

export const isNumber = ({ canonical }: Word): boolean => /^\d/.test(canonical);

/** Returns the initials of `words`, skipping fillers such as "the" and "of". */
export const getInitials = (words: Word[]): string =>
  words.map(({ role, text }) => (role === "filler" ? "" : text[0])).join("");

const canonicalizeWord = (word: string): string =>
  parseNumberWord(word) ??
  EXPANSIONS.get(word) ??
  LONG_PADDING.find((padding) => isWithinOneEdit(word, padding)) ??
  word;

/** Parses `rawName` into words, each with its canonical form and role. */
export function parseName(rawName: string): ParsedName {
  const words = tokenizeName(rawName).map((text, index): Word => {
    const canonical = canonicalizeWord(text);
    return {
      text,
      phoneticKey: toSpelling(text).phoneticKey,
      canonical,
      role: ROLES.get(canonical) ?? "own",
      index,
    };
  });
  const forms = findLegalForms(words);
  for (const { start, end } of forms) {
    for (const word of words.slice(start, end)) word.role = "form";
  }

  // In "SAS Group" or "Das Capital Ltd", the apparent legal form or article is the name itself.
  const firstWord = words.find(({ text }) => text !== "the");
  if (firstWord && firstWord.text.length <= 3 && !words.some(({ role }) => role === "own")) {
    const hasLaterForm = forms.some(({ start }) => start > firstWord.index);
    if (firstWord.role !== "form" || hasLaterForm || !words.some(isCore)) firstWord.role = "own";
  }
  if (!words.some(isCore)) {
    const paddingWords = words.filter(({ role }) => role === "padding");
    for (const word of paddingWords.length > 0 ? paddingWords : words) word.role = "trade";
  }

  const families = forms.flatMap(({ start, family }) =>
    words[start]?.role === "form" ? [family] : [],
  );
  return { words, core: words.filter(isCore), families: new Set(families) };
}

// Phonetic keys and edit distances for comparing the words of names.
import { distance } from "fastest-levenshtein";

/**
 * Letter sequences that romanizations and spellings interchange. Longer keys come first, so that
 * they match first.
 */
const PHONETIC_REPLACEMENTS: Record<string, string> = {
  shch: "sh",
  tsch: "ch",
  sch: "sh",
  tch: "ch",
  dzh: "i",
  ch: "ch",
  ck: "k",
  dj: "i",
  gh: "g",
  kh: "h",
  ph: "f",
  th: "t",
  ts: "s",
  tz: "s",
  ae: "a",
  ee: "i",
  oe: "o",
  oo: "u",
  ou: "u",
  ue: "u",
  ce: "se",
  ci: "si",
  cy: "si",
  c: "k",
  j: "i",
  q: "k",
  w: "v",
  x: "ks",
  y: "i",
  z: "s",
};
const PHONETIC_PATTERN = new RegExp(Object.keys(PHONETIC_REPLACEMENTS).join("|"), "g");

export interface Spelling {
  text: string;
  /** The key is equal for Müller and Mueller, and for Gazprom and Gasprom. */
  phoneticKey: string;
}

/** Pairs `text` with its phonetic key. */
export const toSpelling = (text: string): Spelling => ({
  text,
  phoneticKey: text
    .replace(PHONETIC_PATTERN, (sequence) => PHONETIC_REPLACEMENTS[sequence] ?? sequence)
    .replace(/([a-z])\1+/g, "$1")
    .replace(/ie/g, "e"),
});

/** Removes the vowels, on which romanizations agree least. */
const stripVowels = (phoneticKey: string): string => phoneticKey.replace(/[aeiou]/g, "");

function isAdjacentTransposition(a: string, b: string): boolean {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return (
    a[index] === b[index + 1] &&
    a[index + 1] === b[index] &&
    a.slice(index + 2) === b.slice(index + 2)
  );
}

/**
 * Counts inserted, deleted and substituted letters. A single swap of adjacent letters counts as 1.
 * A distance above `maxDistance` may be returned as `Infinity`.
 */
export function computeEditDistance(a: string, b: string, maxDistance = Infinity): number {
  if (Math.abs(a.length - b.length) > maxDistance) return Infinity;
  const editCount = distance(a, b);
  return editCount === 2 && isAdjacentTransposition(a, b) ? 1 : editCount;
}

export const isWithinOneEdit = (a: string, b: string): boolean => computeEditDistance(a, b, 1) <= 1;

const PHONETIC_MATCH_COST = 0.4;
const VOWEL_EDIT_COST = 0.5;
/** Many unrelated words share a phonetic key that is shorter than this. */
const MIN_PHONETIC_KEY_LENGTH = 4;

/**
 * Returns the distance between two spellings in edits, which is exact only up to `maxDistance`. A
 * change that barely affects pronunciation counts as a fraction of an edit.
 */
export function computeSpellingDistance(a: Spelling, b: Spelling, maxDistance: number): number {
  const textDistance = computeEditDistance(a.text, b.text, maxDistance);
  if (Math.min(a.phoneticKey.length, b.phoneticKey.length) < MIN_PHONETIC_KEY_LENGTH)
    return textDistance;
  const phoneticDistance = computeEditDistance(
    a.phoneticKey,
    b.phoneticKey,
    maxDistance / VOWEL_EDIT_COST,
  );
  if (phoneticDistance * VOWEL_EDIT_COST > maxDistance) return textDistance;
  const hasSameConsonants = stripVowels(a.phoneticKey) === stripVowels(b.phoneticKey);
  return Math.min(
    textDistance,
    PHONETIC_MATCH_COST + phoneticDistance * (hasSameConsonants ? VOWEL_EDIT_COST : 1),
  );
}

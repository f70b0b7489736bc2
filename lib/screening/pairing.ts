import { getInitials, isCore, isNumber, type ParsedName, type Word } from "./name.ts";
import { isPlaceName } from "./places.ts";
import {
  computeEditDistance,
  computeSpellingDistance,
  type Spelling,
  toSpelling,
} from "./spelling.ts";

/** Words of one name that correspond to words of the other. */
export interface WordPair {
  left: Word[];
  right: Word[];
  matchType: "same" | "spacing" | "abbreviation" | "spelling";
  /** The edit distance, in typos. */
  cost: number;
}

export interface Pairing {
  pairs: WordPair[];
  /** The words of each name that are in no pair. */
  unpairedLeft: Word[];
  unpairedRight: Word[];
}

/** The maximum number of words that one word may be paired with. */
const MAX_RUN_LENGTH = 6;
/** With more unpaired words than this the names differ, so comparing all runs is skipped. */
const MAX_UNPAIRED_WORDS = 16;
const ABBREVIATION_COST = 0.8;

interface WordRun extends Spelling {
  words: Word[];
}

const joinWords = (words: Word[]): string => words.map(({ text }) => text).join("");

function createRun(words: Word[]): WordRun {
  const { text, phoneticKey } = toSpelling(joinWords(words));
  return { text, phoneticKey, words };
}

/** Runs by first word, then by length. Cached, as each name is compared with hundreds. */
const runCache = new WeakMap<Word, WordRun[]>();

/** Returns every run of up to `MAX_RUN_LENGTH` adjacent words, joined into one word. */
function listRuns(words: Word[]): WordRun[] {
  const runs: WordRun[] = [];
  for (const [start, firstWord] of words.entries()) {
    const cachedRuns = runCache.getOrInsert(firstWord, []);
    for (
      let offset = 0;
      offset < MAX_RUN_LENGTH && words[start + offset]?.index === firstWord.index + offset;
      offset++
    )
      runs.push((cachedRuns[offset] ??= createRun(words.slice(start, start + offset + 1))));
  }
  return runs;
}

/** Returns the maximum edit distance at which runs `a` and `b` still match. */
function getMaxEditDistance(a: WordRun, b: WordRun): number {
  const maxLength = Math.max(a.text.length, b.text.length);
  // Two-letter initials must match exactly, but "Co" or "of" may be mistyped.
  if (maxLength <= 2 && a.words.some(isCore) && b.words.some(isCore)) return 0;
  if (maxLength <= 5 || a.words.length + b.words.length > 2) return 1;
  return maxLength <= 8 ? 1.5 : 2;
}

/** Whether a small difference is not a typo: another number or place name, or an extra word. */
function isIntentionalDifference(a: WordRun, b: WordRun): boolean {
  const getDigits = ({ text }: WordRun): string => text.replace(/\D/g, "");
  const hasExtraWord = (long: WordRun, short: WordRun): boolean =>
    long.words.some(
      (extraWord) => joinWords(long.words.filter((word) => word !== extraWord)) === short.text,
    );
  return (
    getDigits(a) !== getDigits(b) ||
    (a.words.some(isNumber) && b.words.some(isNumber)) ||
    hasExtraWord(a, b) ||
    hasExtraWord(b, a) ||
    (isPlaceName(a.text) && isPlaceName(b.text))
  );
}

/** Whether a word is the initials of `long`, or a prefix of a trade word: "agri", "chem". */
function isAbbreviation({ text, words }: WordRun, long: WordRun): boolean {
  if (words.length > 1 || words[0]?.role !== "own" || /\d/.test(long.text)) return false;
  if (long.words.length === 1) {
    return long.words[0]?.role === "trade" && text.length >= 3 && long.text.startsWith(text);
  }
  if (text.length < 2 || text.length > long.words.length) return false;
  return long.words.every(({ role }) => role !== "form") && text === getInitials(long.words);
}

function compareRuns(a: WordRun, b: WordRun): Pick<WordPair, "matchType" | "cost"> | undefined {
  if (a.text === b.text) return { matchType: "spacing", cost: 0 };
  const areBothMultiWord = a.words.length > 1 && b.words.length > 1;
  if (areBothMultiWord || !(a.words.some(isCore) || b.words.some(isCore))) return undefined;
  // Joined words sound like too many others, so they are compared by spelling only.
  const isSpellingOnly = a.words.length + b.words.length > 2 && a.phoneticKey !== b.phoneticKey;
  const maxDistance = getMaxEditDistance(a, b);
  const distance = isSpellingOnly
    ? computeEditDistance(a.text, b.text, maxDistance)
    : computeSpellingDistance(a, b, maxDistance);
  if (distance <= maxDistance && !isIntentionalDifference(a, b))
    return { matchType: "spelling", cost: distance };
  const isAbbreviated = isAbbreviation(a, b) || isAbbreviation(b, a);
  return isAbbreviated ? { matchType: "abbreviation", cost: ABBREVIATION_COST } : undefined;
}

const countCoreWords = ({ left, right }: WordPair): number =>
  [...left, ...right].filter(isCore).length;

/** Pairs the words of two names in any order: equal words first, then the most similar. */
export function matchWordPairs(a: ParsedName, b: ParsedName): Pairing {
  const unpairedLeft = new Set(a.words);
  const unpairedRight = new Set(b.words);
  const pairs: WordPair[] = [];
  const addPair = (pair: WordPair): void => {
    pairs.push(pair);
    for (const word of pair.left) unpairedLeft.delete(word);
    for (const word of pair.right) unpairedRight.delete(word);
  };

  // Only core words are paired here, as the "al" of "Al Noor" may be needed for "Alnoor".
  const byCanonical = Map.groupBy(b.core, ({ canonical }) => canonical);
  for (const word of a.core) {
    const equalWord = byCanonical.get(word.canonical)?.shift();
    if (equalWord) addPair({ left: [word], right: [equalWord], matchType: "same", cost: 0 });
  }

  if (Math.max(unpairedLeft.size, unpairedRight.size) <= MAX_UNPAIRED_WORDS) {
    const rightRuns = listRuns([...unpairedRight]);
    const candidates: WordPair[] = [];
    for (const leftRun of listRuns([...unpairedLeft])) {
      for (const rightRun of rightRuns) {
        const similarity = compareRuns(leftRun, rightRun);
        if (similarity)
          candidates.push({ left: leftRun.words, right: rightRun.words, ...similarity });
      }
    }
    const coreCandidates = candidates.filter((pair) => countCoreWords(pair) > 0);
    for (const pair of coreCandidates.toSorted(
      (x, y) => x.cost - y.cost || countCoreWords(y) - countCoreWords(x),
    )) {
      const isAvailable =
        pair.left.every((word) => unpairedLeft.has(word)) &&
        pair.right.every((word) => unpairedRight.has(word));
      if (isAvailable) addPair(pair);
    }
  }
  return { pairs, unpairedLeft: [...unpairedLeft], unpairedRight: [...unpairedRight] };
}

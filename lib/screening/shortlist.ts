import { isNumber, type ParsedName, type Word } from "./name.ts";
import { buildAcronym, getSingleWord } from "./short-names.ts";
import { toSpelling } from "./spelling.ts";

/** One typo changes at most this many trigrams. */
const MAX_TRIGRAMS_PER_TYPO = 4;
const MAX_SHORT_WORD_LENGTH = 5;

/** Returns the trigrams of the words' phonetic forms, including word boundaries. */
function collectTrigrams(words: Word[]): Set<string> {
  const trigrams = new Set<string>();
  for (const { text, phoneticKey, canonical } of words) {
    const padded = ` ${canonical === text ? phoneticKey : toSpelling(canonical).phoneticKey} `;
    for (let index = 0; index + 3 <= padded.length; index++)
      trigrams.add(padded.slice(index, index + 3));
    // A transposition can change every trigram of a short word, but not its sorted letters.
    if (text.length <= MAX_SHORT_WORD_LENGTH) trigrams.add(text.split("").toSorted().join(""));
  }
  return trigrams;
}

interface Overlaps {
  /** The indexes of the sets that share at least one member with the query. */
  setIndexes: number[];
  /** The number of shared members, by set index. */
  counts: Uint16Array;
}

/** Indexes `sets`, and returns a function that counts each set's overlap with `query`. */
function createOverlapCounter(sets: Set<string>[]): (query: Set<string>) => Overlaps {
  const setIndexesByMember = new Map<string, number[]>();
  for (const [index, set] of sets.entries()) {
    for (const member of set) setIndexesByMember.getOrInsert(member, []).push(index);
  }
  return (query) => {
    const setIndexes: number[] = [];
    const counts = new Uint16Array(sets.length);
    for (const member of query) {
      for (const index of setIndexesByMember.get(member) ?? []) {
        if (counts[index] === 0) setIndexes.push(index);
        counts[index] = (counts[index] ?? 0) + 1;
      }
    }
    return { setIndexes, counts };
  };
}

/**
 * Selects the trigrams that a name is indexed by. Trade words would match every "General Trading
 * LLC", so they are included only if one typo could change all the other trigrams.
 */
function selectKeyTrigrams({ core }: ParsedName, trigrams: Set<string>): Set<string> {
  const distinctiveTrigrams = collectTrigrams(core.filter(({ role }) => role === "own"));
  return distinctiveTrigrams.size > MAX_TRIGRAMS_PER_TYPO ? distinctiveTrigrams : trigrams;
}

/** Returns a name's digits regardless of order, spacing and zero padding, if it has any. */
function getSortedDigits({ core }: ParsedName): string | undefined {
  if (!core.some(({ text }) => /\d/.test(text))) return undefined;
  const digits = core.filter(isNumber).flatMap(({ canonical }) => canonical.match(/[1-9]/g) ?? []);
  return digits.toSorted().join("");
}

/** Whether the overlap suggests names one or several typos apart, or one within the other. */
function hasEnoughOverlap(sharedCount: number, querySize: number, entrySize: number): boolean {
  const minSize = Math.min(querySize, entrySize);
  const maxSize = Math.max(querySize, entrySize);
  return (
    sharedCount >= maxSize - MAX_TRIGRAMS_PER_TYPO ||
    (sharedCount >= minSize * 0.45 && sharedCount >= maxSize * 0.35) ||
    sharedCount >= minSize * 0.6
  );
}

/** Indexes `entries`, and returns a function that finds those similar enough to `query` to compare. */
export function createCandidateFinder<T extends { name: ParsedName }>(
  entries: readonly T[],
): (query: ParsedName) => T[] {
  const partitions = entries.map(({ name }) => {
    const trigrams = collectTrigrams(name.core);
    const keys = selectKeyTrigrams(name, trigrams);
    return { keys, otherTrigrams: trigrams.difference(keys) };
  });
  const countKeyOverlaps = createOverlapCounter(partitions.map(({ keys }) => keys));
  const countOtherOverlaps = createOverlapCounter(
    partitions.map(({ otherTrigrams }) => otherTrigrams),
  );
  const sizes = partitions.map(({ keys, otherTrigrams }) => keys.size + otherTrigrams.size);
  const digitsByEntry = entries.map(({ name }) => getSortedDigits(name));
  const byInitials = Map.groupBy(entries, ({ name }) => buildAcronym(name));
  const bySingleWord = Map.groupBy(entries, ({ name }) => getSingleWord(name));

  return (query) => {
    const trigrams = collectTrigrams(query.core);
    const digits = getSortedDigits(query);
    const keyOverlaps = countKeyOverlaps(trigrams);
    const otherOverlaps = countOtherOverlaps(trigrams);
    const similarIndexes = keyOverlaps.setIndexes.filter(
      (index) =>
        hasEnoughOverlap(
          (keyOverlaps.counts[index] ?? 0) + (otherOverlaps.counts[index] ?? 0),
          trigrams.size,
          sizes[index] ?? 0,
        ) &&
        (digits === undefined || (digitsByEntry[index] ?? digits) === digits),
    );
    const word = getSingleWord(query);
    return [
      ...similarIndexes.flatMap((index) => entries[index] ?? []),
      ...(word ? (byInitials.get(word) ?? []) : []),
      ...(bySingleWord.get(buildAcronym(query)) ?? []),
    ];
  };
}

import type { Term } from "./terms.ts";

/** An inverted index that narrows a catalogue to the few items worth comparing in detail. */
export interface SearchIndex {
  /** Returns the indexes of the descriptions that best match `terms`, best first. */
  findCandidates: (terms: readonly Term[], maxCandidates: number) => number[];
  /** Returns the number of descriptions that contain `key`. */
  countDescriptions: (key: string) => number;
  /** Returns the normalized IDF of `key`: 1 if one description has it, near 0 if all do. */
  getRarity: (key: string) => number;
  /** Whether `word` nearly always starts the descriptions that contain it, as a brand does. */
  isLeadingWord: (word: string) => boolean;
}

/** A code has several trigrams, which together weigh about as much as one whole term. */
const TRIGRAM_WEIGHT = 0.5;
/** Only a tie-breaker: of two equally matching descriptions, the shorter ranks first. */
const LENGTH_PENALTY = 0.01;
const LEADING_WORD_RATIO = 0.8;
/** The minimum length of an abbreviated or partly typed word. */
const PREFIX_LENGTH = 4;

/** Shops add prefixes and suffixes to part numbers, so codes are indexed by trigram. */
function listTrigrams({ text }: Term): string[] {
  const trigrams = [];
  for (let index = 0; index + 3 <= text.length; index++)
    trigrams.push(text.slice(index, index + 3));
  return trigrams;
}

type Postings = Map<string, number[]>;

function addPosting(postings: Postings, key: string, position: number): void {
  const positions = postings.get(key);
  if (!positions) postings.set(key, [position]);
  else if (positions.at(-1) !== position) positions.push(position);
}

/** Builds the index in one pass over `descriptions`, without retaining their terms. */
export function buildSearchIndex(descriptions: Iterable<readonly Term[]>): SearchIndex {
  const [byKey, byTrigram]: [Postings, Postings] = [new Map(), new Map()];
  const leadingWordCounts = new Map<string, number>();
  const termCounts: number[] = [];
  for (const terms of descriptions) {
    for (const term of terms) {
      addPosting(byKey, term.key, termCounts.length);
      if (term.magnitude) addPosting(byKey, term.magnitude, termCounts.length);
      if (term.kind !== "code") continue;
      for (const trigram of listTrigrams(term)) addPosting(byTrigram, trigram, termCounts.length);
    }
    if (terms[0]?.kind === "word")
      leadingWordCounts.set(terms[0].key, (leadingWordCounts.get(terms[0].key) ?? 0) + 1);
    termCounts.push(terms.length);
  }
  const words = byKey.keys().filter((key) => /^\p{L}+$/u.test(key));
  const wordsByPrefix = Map.groupBy(words, (word) => word.slice(0, PREFIX_LENGTH));

  const countDescriptions = (key: string): number => byKey.get(key)?.length ?? 0;
  const computeRarity = (descriptionCount: number): number =>
    Math.log(1 + termCounts.length / Math.max(descriptionCount, 1)) /
    Math.log(1 + termCounts.length);

  /** Finds indexed substitutes for an unknown word: "white board", or "ergonomic" for "ergo". */
  function findSubstitutes({ kind, key }: Term): string[] {
    if (kind !== "word" || countDescriptions(key) > 0) return [];
    for (let index = 3; index <= key.length - 3; index++) {
      const halves = [key.slice(0, index), key.slice(index)];
      if (halves.every(countDescriptions)) return halves;
    }
    const samePrefixWords = wordsByPrefix.get(key.slice(0, PREFIX_LENGTH)) ?? [];
    return samePrefixWords.filter((word) => word.startsWith(key) || key.startsWith(word));
  }

  const scores = new Float32Array(termCounts.length);

  function addScores(postings: Postings, keys: string[], multiplier: number): void {
    for (const key of new Set(keys)) {
      const positions = postings.get(key) ?? [];
      const weight = multiplier * computeRarity(positions.length) ** 2;
      for (let index = 0; index < positions.length; index++) scores[positions[index]!]! += weight;
    }
  }

  function findCandidates(terms: readonly Term[], maxCandidates: number): number[] {
    const keys = terms.flatMap((term, index) => [
      term.key,
      term.magnitude ?? term.text,
      term.text + (terms[index + 1]?.text ?? ""),
      ...findSubstitutes(term),
    ]);
    scores.fill(0);
    addScores(byKey, keys, 1);
    addScores(
      byTrigram,
      terms.filter(({ kind }) => kind !== "word").flatMap(listTrigrams),
      TRIGRAM_WEIGHT,
    );

    const topCandidates: { position: number; score: number }[] = [];
    for (let position = 0, minScore = 0; position < scores.length; position++) {
      if (scores[position]! <= minScore) continue;
      const score = scores[position]! / (1 + LENGTH_PENALTY * termCounts[position]!);
      if (score <= minScore) continue;
      topCandidates.splice(
        topCandidates.findLastIndex((candidate) => candidate.score >= score) + 1,
        0,
        { position, score },
      );
      if (topCandidates.length > maxCandidates) minScore = topCandidates.pop()!.score;
    }
    return topCandidates.map(({ position }) => position);
  }

  return {
    findCandidates,
    countDescriptions,
    getRarity: (key) => computeRarity(countDescriptions(key)),
    isLeadingWord: (word) =>
      (leadingWordCounts.get(word) ?? 0) > LEADING_WORD_RATIO * countDescriptions(word),
  };
}

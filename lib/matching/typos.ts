import type { Term } from "./terms.ts";
import { TRAITS } from "./vocabulary.ts";

const ALPHABET = "abcdefghijklmnopqrstuvwxyz".split("");
/** A word under 5 letters is one edit from too many real words, and a token over 20 is not a word. */
const CORRECTABLE_WORD = /^[a-z]{5,20}$/;
/**
 * From this length, adding or removing a letter rarely produces another real word,
 * as it does for "stapler".
 */
const MIN_LONG_WORD_LENGTH = 8;

/**
 * Yields every spelling one edit from `word`.
 * The first letter is kept, because it is rarely mistyped.
 */
function* generateSingleEdits(word: string): Generator<{ spelling: string; guessed: boolean }> {
  const isShort = word.length < MIN_LONG_WORD_LENGTH;
  for (let index = 1; index <= word.length; index++) {
    const [before, currentCharacter, after] = [
      word.slice(0, index),
      word.charAt(index),
      word.slice(index + 1),
    ];
    yield {
      spelling: before + after.charAt(0) + currentCharacter + after.slice(1),
      guessed: false,
    };
    yield { spelling: before + after, guessed: isShort };
    for (const character of ALPHABET) {
      yield { spelling: before + character + currentCharacter + after, guessed: isShort };
      // A substitution is always a guess: it turns "projector" into "protector".
      yield { spelling: before + character + after, guessed: true };
    }
  }
}

/**
 * Replaces a word that is not in the catalogue with the most frequent catalogue word one
 * edit away, if there is one.
 */
export function correctTypo(term: Term, countOccurrences: (word: string) => number): Term {
  if (term.aspect || !CORRECTABLE_WORD.test(term.key) || countOccurrences(term.key) > 0)
    return term;
  const [bestEdit] = generateSingleEdits(term.key)
    .filter(({ spelling }) => countOccurrences(spelling) > 0)
    .toArray()
    .toSorted((a, b) => countOccurrences(b.spelling) - countOccurrences(a.spelling));
  if (!bestEdit) return term;
  const { spelling, guessed } = bestEdit;
  return { ...term, text: spelling, key: spelling, aspect: TRAITS.get(spelling), guessed };
}

// Rules for comparing the names of people, who may omit or abbreviate given names.
import { isCore, isNumber, type ParsedName, type Word } from "./name.ts";
import type { Pairing } from "./pairing.ts";
import { isPlaceName } from "./places.ts";

const MAX_OMITTED_NAMES = 2;

/** Whether nothing in the name identifies it as a company name. */
export const canBePerson = ({ words }: ParsedName): boolean =>
  words.length > 1 &&
  words.every((word) => {
    // Initials may spell a legal form or a Roman numeral.
    if (/^[a-z]{1,2}$/.test(word.text) && word.index < words.length - 1) return true;
    if (word.role === "filler") return !["and", "of", "the", "for"].includes(word.canonical);
    return word.role === "own" && (word.text.length === 1 || !isNumber(word));
  });

const isInitialFor = (shortWord: Word, fullWord: Word): boolean =>
  shortWord.text.length === 1 && fullWord.text.startsWith(shortWord.text);

/**
 * Returns the given names that one name has in full, if the other name only omits them or reduces
 * them to initials.
 */
export function findOmittedGivenNames({
  pairs,
  unpairedLeft: unpairedQueryWords,
  unpairedRight: unpairedListedWords,
}: Pairing): Word[] | undefined {
  for (const [shortWords, fullWords] of [
    [unpairedQueryWords.filter(isCore), unpairedListedWords.filter(isCore)],
    [unpairedListedWords.filter(isCore), unpairedQueryWords.filter(isCore)],
  ] as const) {
    const abbreviatedWords = fullWords.filter((fullWord) =>
      shortWords.some((shortWord) => isInitialFor(shortWord, fullWord)),
    );
    if (
      shortWords.every((shortWord) =>
        abbreviatedWords.some((fullWord) => isInitialFor(shortWord, fullWord)),
      ) &&
      pairs.length + shortWords.length >= 2 &&
      fullWords.length - shortWords.length <= MAX_OMITTED_NAMES &&
      !fullWords.some(({ text }) => text.length > 2 && isPlaceName(text))
    ) {
      return fullWords;
    }
  }
  return undefined;
}

import anyAscii from "any-ascii";
import { TENS, ZERO_TO_NINETEEN } from "./vocabulary/numbers.ts";

/** Splits a whitespace-separated word list. */
export const splitWordList = (words: string): string[] => words.trim().split(/\s+/);

/** Splits a word list into one array of words per line. */
export const splitWordListByLine = (lines: string): string[][] =>
  lines.trim().split("\n").map(splitWordList);

const NUMBERS = new Map([
  ...splitWordListByLine(ZERO_TO_NINETEEN).flatMap((words, value) =>
    words.map((word) => [word, value] as const),
  ),
  ...splitWordList(TENS).map((word, index) => [word, 20 + 10 * index] as const),
]);
const ROMAN_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
const ROMAN = new Map(
  Array.from({ length: 40 }, (_, n) => ["x".repeat(n / 10) + ROMAN_UNITS[n % 10], n]),
);

/** Returns the digits of a number written as 4, 04, IV, four or fourth, or else undefined. */
export function parseNumberWord(word: string): string | undefined {
  if (/^\d/.test(word)) return word.replace(/^0+(?=\d)/, "");
  return (NUMBERS.get(word) ?? ROMAN.get(word))?.toString();
}

/** Joins single letters ("A B C") and compound numbers ("forty four") into one word each. */
function joinParts(words: string[]): string[] {
  const joinedWords: string[] = [];
  for (const [index, word] of words.entries()) {
    const previousWord = words[index - 1] ?? "";
    const tens = NUMBERS.get(previousWord) ?? 0;
    if (/^[a-z]$/.test(previousWord) && /^[a-z]$/.test(word)) {
      joinedWords.push(`${joinedWords.pop()}${word}`);
    } else if (tens >= 20 && parseNumberWord(word)?.length === 1) {
      joinedWords.splice(-1, 1, String(tens + Number(parseNumberWord(word))));
    } else {
      joinedWords.push(word);
    }
  }
  return joinedWords;
}

/** Splits `name`, in any script, into words of lower-case ASCII letters or of digits. */
export function tokenizeName(name: string): string[] {
  const spacedName = name
    .replace(/[®™©]/g, " ")
    .normalize("NFKC")
    .replace(/[\p{Script=Han}\p{Script=Hangul}]/gu, " $& ");
  const asciiName = anyAscii(spacedName)
    .toLowerCase()
    .replace(/['`]/g, "")
    .replace(/[&+]/g, " and ")
    .replace(/%/g, " percent ")
    .replace(/(?<=\d)(?:st|nd|rd|th)\b/g, "")
    .replace(/(?<=[a-z])0(?=[a-z])/g, "o")
    .replace(/\b[a-z](?:[./][a-z]\b)+/g, (initials) => initials.replace(/[./]/g, ""));
  // A name with no Latin transliteration must still match itself.
  return joinParts(asciiName.match(/[a-z]+|\d+/g) ?? [name]);
}

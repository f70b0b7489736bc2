import { REGIONS } from "./vocabulary/common-words.ts";
import { splitWordList, tokenizeName } from "./words.ts";

const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ".split("");

function listCountryNames(): string[] {
  const displayNames = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  return ALPHABET.flatMap((first) =>
    ALPHABET.map((second) => displayNames.of(first + second) ?? ""),
  );
}

let placeWords: Set<string> | undefined;

/** Whether `word` is a country name, a word of one, or a region. */
export function isPlaceName(word: string): boolean {
  // The set is built lazily, because most names are cleared without it.
  placeWords ??= new Set([...splitWordList(REGIONS), ...listCountryNames().flatMap(tokenizeName)]);
  return placeWords.has(word);
}

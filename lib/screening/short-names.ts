// Matches a one-word name with a longer name that it may abbreviate.
import { getInitials, type ParsedName } from "./name.ts";
import { isPlaceName } from "./places.ts";

/** A shorter word is too little evidence to identify a party. */
const MIN_BRAND_LENGTH = 5;

/** Returns the name's only word if it has three or more letters, and otherwise undefined. */
export const getSingleWord = ({ words }: ParsedName): string | undefined =>
  words.length === 1 && /^[a-z]{3,}$/.test(words[0]?.text ?? "") ? words[0]?.text : undefined;

/** Returns the initials of a name, without its legal form. */
export const buildAcronym = ({ words }: ParsedName): string =>
  getInitials(words.filter(({ role }) => role !== "form"));

function isBrandName(word: string, { core: [firstWord, ...otherWords] }: ParsedName): boolean {
  if (word.length < MIN_BRAND_LENGTH || firstWord?.text !== word || firstWord.role !== "own")
    return false;
  return (
    !isPlaceName(word) &&
    otherWords.every(({ role, text }) => role === "trade" || isPlaceName(text))
  );
}

/**
 * Returns the reason why one name may be a one-word short form of the other,
 * or undefined if neither is.
 */
export function explainShortNameMatch(query: ParsedName, listed: ParsedName): string | undefined {
  const queryWord = getSingleWord(query);
  const listedWord = getSingleWord(listed);
  if (queryWord === buildAcronym(listed)) return `"${queryWord}" is the listed name's initials`;
  if (queryWord && isBrandName(queryWord, listed))
    return `the listed name adds only a trade or a place`;
  // Lists contain hundreds of three-letter acronyms,
  // which often match a company's initials by chance.
  if (listedWord === buildAcronym(query) && (listedWord.length > 3 || query.families.size === 0)) {
    return `"${listedWord}" is the name's initials`;
  }
  return undefined;
}

// Expands a written name into the variants to screen: aliases,
// acronyms and the name without a note.
import type { ListedParty } from "../../contracts/workspace/lists.ts";
import { type ParsedName, parseName } from "./name.ts";
import { isPlaceName } from "./places.ts";

/** One interpretation of a written name. */
export interface NameVariant {
  sourceText: string;
  name: ParsedName;
  /** The reason why a hit on this variant is at most "possible". */
  caveat?: string;
  /** Whether only the same words count as a hit, because too many names are similar to this variant. */
  requiresExactMatch?: boolean;
}

/** Matches a slash between words, a.k.a., f.k.a., d/b/a and similar separators. */
const ALIAS_SEPARATOR =
  /(?<=\p{L}{3}) ?\/ ?(?=\p{L}{4})| \(?(?:[af]\W?k\W?a\.?|d\/?b\/?a|t\/a|trading as|doing business as|formerly(?: known as)?|also known as):? /iu;
const BRACKETED_ACRONYM = /^(.+?)\((\p{Lu}{2,10})[\d -]*\)(.*)$/u;
const NOTE_SEPARATOR = /[,;([\n]| [-–—/]/g;
/** An alias this short is usually an acronym, in which a different letter means a different entity. */
const MAX_SHORT_ALIAS_LENGTH = 6;

/**
 * Splits "Oak Air Lines (OAL)" into the full name and the acronym. The "(UK)" in "Union Kiln (UK)"
 * is not an acronym.
 */
function splitAcronym(sourceText: string): [string, string] | undefined {
  const [, before = "", acronym = "", after = ""] = BRACKETED_ACRONYM.exec(sourceText) ?? [];
  if (!acronym || isPlaceName(acronym.toLowerCase())) return undefined;
  let searchIndex = 0;
  const isSubsequence = acronym
    .split("")
    .every(
      (character) => (searchIndex = before.toUpperCase().indexOf(character, searchIndex) + 1) > 0,
    );
  return isSubsequence ? [before + after, acronym] : undefined;
}

/**
 * Returns the name as written, and each other name that it contains,
 * as in "Oak Ltd trading as Acorn".
 */
function listVariants(sourceText: string): NameVariant[] {
  const variants: NameVariant[] = [{ sourceText, name: parseName(sourceText) }];
  const parts = sourceText.split(ALIAS_SEPARATOR);
  for (const part of parts.length > 1 ? parts : []) {
    const name = parseName(part);
    // The last parts of "Oak Import/Export" and "Oak/Cayman" are not names.
    if (name.core.every(({ role, text }) => role === "trade" || isPlaceName(text))) continue;
    const caveat = `"${part.trim()}" is one of several names written together`;
    variants.push({ sourceText, name, caveat });
  }
  const [fullName, acronym] = splitAcronym(sourceText) ?? [];
  if (fullName && acronym) {
    variants.push(
      { sourceText, name: parseName(fullName) },
      {
        sourceText,
        name: parseName(acronym),
        caveat: `"${acronym}" is an acronym`,
        requiresExactMatch: true,
      },
    );
  }
  return variants;
}

/**
 * Returns the variants of a name to screen,
 * in which an address or a note may follow the legal form.
 */
export function listQueryVariants(sourceText: string): NameVariant[] {
  const nameBeforeNote = sourceText
    .matchAll(NOTE_SEPARATOR)
    .map(({ index }) => parseName(sourceText.slice(0, index)))
    .find(({ words }) => words.at(-1)?.role === "form");
  const caveat = "more follows the legal form";
  return [
    ...listVariants(sourceText),
    ...(nameBeforeNote ? [{ sourceText, name: nameBeforeNote, caveat }] : []),
  ];
}

/** Returns the variants of all names and weak aliases of a listed party. */
export function listPartyVariants({ names, weakNames = [] }: ListedParty): NameVariant[] {
  const isShort = ({ core }: ParsedName): boolean =>
    core.reduce((totalLength, { text }) => totalLength + text.length, 0) <= MAX_SHORT_ALIAS_LENGTH;
  return [
    ...names.flatMap((sourceText, index) =>
      listVariants(sourceText).map((variant) =>
        index > 0 && isShort(variant.name) ? { ...variant, requiresExactMatch: true } : variant,
      ),
    ),
    ...weakNames.map((sourceText) => ({
      sourceText,
      name: parseName(sourceText),
      caveat: "the list calls this alias weak",
      requiresExactMatch: true,
    })),
  ];
}

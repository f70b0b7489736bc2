// Finds legal forms, such as Ltd or GmbH, in a company name.
import { isWithinOneEdit, type Spelling, toSpelling } from "./spelling.ts";
import { LEGAL_FORMS, type LegalFormFamily } from "./vocabulary/legal-forms.ts";
import { tokenizeName } from "./words.ts";

export interface LegalFormMatch {
  family: LegalFormFamily;
  /** The index of the form's first word in the name. `end` is exclusive. */
  start: number;
  end: number;
}

/** In a shorter form, one edit produces another word: "limited" may have a typo, but "corp" may not. */
const MIN_FUZZY_MATCH_LENGTH = 7;

interface KnownForm {
  family: LegalFormFamily;
  words: Spelling[];
  allowsTypo: boolean;
}

/** Groups the legal forms by the first letter of their phonetic key, with the most words first. */
const buildFormIndex = (): Map<string | undefined, KnownForm[]> =>
  Map.groupBy(
    Object.entries(LEGAL_FORMS)
      .flatMap(([family, formList]) =>
        formList.split(",").map((form) => {
          const words = tokenizeName(form).map(toSpelling);
          const allowsTypo =
            words.map(({ text }) => text).join("").length >= MIN_FUZZY_MATCH_LENGTH;
          return { family: family as LegalFormFamily, words, allowsTypo };
        }),
      )
      .toSorted((a, b) => b.words.length - a.words.length),
    ({ words }) => words[0]?.phoneticKey[0],
  );

let formIndex: ReturnType<typeof buildFormIndex> | undefined;

function matchesSpelling(
  word: Spelling | undefined,
  expected: Spelling,
  allowsTypo: boolean,
): boolean {
  if (!word) return false;
  if (word.text === expected.text) return true;
  return (
    allowsTypo &&
    expected.text.length > 3 &&
    (isWithinOneEdit(word.text, expected.text) ||
      isWithinOneEdit(word.phoneticKey, expected.phoneticKey))
  );
}

/** Returns the legal forms in `words`, taking the longest match at each index. */
export function findLegalForms(words: readonly Spelling[]): LegalFormMatch[] {
  // The index is built lazily, because an order from a known supplier may screen no name.
  formIndex ??= buildFormIndex();
  const matches: LegalFormMatch[] = [];
  for (const [start, { phoneticKey }] of words.entries()) {
    if (start < (matches.at(-1)?.end ?? 0)) continue;
    const form = formIndex
      .get(phoneticKey[0])
      ?.find((form) =>
        form.words.every((expected, offset) =>
          matchesSpelling(words[start + offset], expected, form.allowsTypo),
        ),
      );
    if (form) matches.push({ family: form.family, start, end: start + form.words.length });
  }
  // "AB" is the legal form in "AB Volvo", but initials in "AB Foods Ltd".
  const [firstMatch, ...laterMatches] = matches;
  const startsWithInitials =
    firstMatch?.end === 1 && words[0]?.text.length === 2 && laterMatches.length > 0;
  return startsWithInitials &&
    laterMatches.some(({ family }) => family !== firstMatch.family && family !== "any")
    ? laterMatches
    : matches;
}

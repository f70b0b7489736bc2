import { distance } from "fastest-levenshtein";
import { normalizeName } from "./names.ts";

const sortCharacters = (labelStem: string): string => labelStem.split("").toSorted().join("");

/**
 * Whether `word` is an anagram of `name` with the same first letter,
 * or is one or two edits from it.
 */
export function isMisspelt(labelStem: string, name: string): boolean {
  if (labelStem[0] === name[0] && sortCharacters(labelStem) === sortCharacters(name)) return true;
  return name.length > 3 && distance(labelStem, name) <= (name.length < 8 ? 1 : 2);
}

const toStem = (label: string): string =>
  label
    .toLowerCase()
    .replace(/ies\b/g, "y")
    .replace(/s\b|[^\p{L}\d]/gu, "");

/**
 * Finds the known category or cost centre that an unknown `label` probably misspells. A typo rarely
 * changes the first letter or a digit,
 * so "tables" does not match "cables", nor "class 1" "class 2".
 */
export function findSimilarLabel(
  label: string,
  knownLabels: readonly string[],
): string | undefined {
  if (knownLabels.some((name) => normalizeName(name) === normalizeName(label))) return undefined;
  const labelStem = toStem(label);
  const getInitialAndDigits = (stem: string): string => stem.charAt(0) + stem.replace(/\D/g, "");
  return knownLabels.find(
    (name) =>
      getInitialAndDigits(toStem(name)) === getInitialAndDigits(labelStem) &&
      (isMisspelt(labelStem, toStem(name)) ||
        isMisspelt(normalizeName(label), normalizeName(name))),
  );
}

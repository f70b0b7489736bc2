import type { Term } from "./terms.ts";

/** At or above this similarity, two terms have the same meaning. */
export const SAME_MEANING_SIMILARITY = 0.9;
/**
 * The similarity of a code to itself with a prefix or suffix,
 * which may or may not denote a variant.
 */
export const EXTENDED_CODE_SIMILARITY = 0.8;
/** The similarity of a word to one that it starts or ends: "ergo", "headphone". */
export const PARTIAL_WORD_SIMILARITY = 0.6;
/** The similarity of the same figure in two units. Shops write 27' for 27". */
export const OTHER_UNIT_SIMILARITY = 0.5;

/** Returns the length of the longest common substring of `a` and `b`. */
function measureCommonSubstring(a: string, b: string): number {
  let maxLength = 0;
  for (let start = 0; start + maxLength < a.length; start++) {
    while (start + maxLength < a.length && b.includes(a.slice(start, start + maxLength + 1)))
      maxLength++;
  }
  return maxLength;
}

/** Returns the length of the longest common subsequence of `a` and `b`. */
function measureCommonSubsequence(a: string, b: string): number {
  const row = new Uint16Array(b.length + 1);
  for (let i = 0; i < a.length; i++) {
    for (let j = 1, diagonal = 0; j <= b.length; j++) {
      const above = row[j]!;
      row[j] = a[i] === b[j - 1] ? diagonal + 1 : Math.max(above, row[j - 1]!);
      diagonal = above;
    }
  }
  return row[b.length]!;
}

/** Whether `code` contains `part` without splitting a number: TX8255 does not contain TX825. */
function containsCodePart(code: string, part: string): boolean {
  const startIndex = code.indexOf(part);
  const isInsideNumber = (index: number): boolean =>
    index > 0 && /^\d\d/.test(code.slice(index - 1));
  return (
    startIndex >= 0 && !isInsideNumber(startIndex) && !isInsideNumber(startIndex + part.length)
  );
}

/** Returns how well `otherTerm` matches `term`, from 0 to 1. The result is not symmetric. */
export function computeTermSimilarity(term: Term, otherTerm: Term): number {
  if (term.key === otherTerm.key) return 1;
  if (term.kind === "number" && otherTerm.kind === "number") {
    if (!term.magnitude || term.magnitude !== otherTerm.magnitude) return 0;
    return term.aspect && otherTerm.aspect ? OTHER_UNIT_SIMILARITY : SAME_MEANING_SIMILARITY;
  }
  if (term.text === otherTerm.text) return SAME_MEANING_SIMILARITY;
  const [shorter, longer] =
    term.text.length < otherTerm.text.length ? [term, otherTerm] : [otherTerm, term];
  const [shorterText, longerText] = [shorter.text, longer.text];
  if (shorterText.length < 2) return 0;
  if (longer.kind === "word") {
    return shorterText.length > 2 &&
      (longerText.startsWith(shorterText) || longerText.endsWith(shorterText))
      ? PARTIAL_WORD_SIMILARITY
      : 0;
  }
  if (containsCodePart(longerText, shorterText)) {
    const isDistinctive =
      shorterText.length >= 5 ||
      (shorterText.length === 4 &&
        (longerText.startsWith(shorterText) || longerText.endsWith(shorterText)));
    if (shorter.kind !== "word" && isDistinctive) return EXTENDED_CODE_SIMILARITY;
    return term === shorter ? PARTIAL_WORD_SIMILARITY : shorterText.length / longerText.length / 2;
  }
  if (shorter.kind !== "code" || longer.kind !== "code") return 0;
  const substringLength = measureCommonSubstring(shorterText, longerText);
  if (substringLength < 3) return 0;
  const overlapRatio =
    (substringLength + measureCommonSubsequence(shorterText, longerText)) /
    (shorterText.length + longerText.length);
  // A part number starts with the model. A match on its end alone counts half, because a
  // manufacturer's whole range often shares it.
  return (
    overlapRatio *
    (longerText.includes(shorterText.slice(0, 2))
      ? EXTENDED_CODE_SIMILARITY
      : EXTENDED_CODE_SIMILARITY / 2)
  );
}

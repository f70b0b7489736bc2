// Regular expression and string helpers for the text parser.
/**
 * A template tag for a case-insensitive regular expression. Line breaks and indentation in the
 * template are ignored.
 */
export const buildRegex = (parts: TemplateStringsArray, ...values: string[]): RegExp =>
  new RegExp(String.raw(parts, ...values).replace(/\n */g, ""), "i");

/** Converts comma-separated `phrases` to a non-capturing group that matches any one of them. */
export const toAlternation = (phrases: string): string =>
  `(?:${phrases.trim().split(/,\s+/).join("|")})`;

/** Removes the punctuation and extra spaces that remain after part of `text` was removed. */
export const trimPunctuation = (text: string): string =>
  text
    .replace(/\( ?\)/g, "")
    .replace(/ +/g, " ")
    .replace(/ ?,( ?,)+/g, ",")
    .replace(/^[ ,;:.|=–—-]+(?!\d)|^[ ,;:]+|(?<![ ,;:.!?|=–—-])[ ,;:.!?|=–—-]+$/g, "");

/** Returns `text` without the matched substring and any leftover punctuation. */
export const removeMatch = (text: string, { index, 0: matchedText }: RegExpExecArray): string =>
  trimPunctuation(`${text.slice(0, index)} ${text.slice(index + matchedText.length)}`);

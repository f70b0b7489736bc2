import { htmlToText, type HtmlToTextOptions } from "html-to-text";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";

/** Parse time is quadratic in nesting depth, so tags are counted before parsing. */
const MAX_TAGS = 50_000;

/** Converts a web page or an e-mail body to plain text, without wrapping lines. */
export function convertHtmlToText(name: string, html: string, options: HtmlToTextOptions): string {
  if (html.split("<", MAX_TAGS + 2).length > MAX_TAGS + 1)
    throw new InvalidInputError(
      `${name} has over ${MAX_TAGS} HTML tags, and can be read only as plain text.`,
    );
  return htmlToText(html, { wordwrap: false, limits: { maxDepth: 200 }, ...options });
}

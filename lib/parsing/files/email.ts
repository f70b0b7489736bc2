import PostalMime from "postal-mime";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { isMailClientMarker, isPostscript, isSignOff } from "../text/signature.ts";
import type { InputFile } from "./file.ts";
import { convertHtmlToText } from "./html.ts";

export interface Email {
  /** The body text, without headers, signatures or the quoted messages that it replies to. */
  text: string;
  attachments: InputFile[];
}

const FORWARD_PREFIX = /^(fwd?|wg|tr|rv|enc)\s*:/i;
const FORWARD_DIVIDER = /^(-+ ?forwarded message ?-+|begin forwarded message:)$/i;
const REPLY_DIVIDER =
  /^(-+ ?original message ?-+|on .*\d.* wrote:|am .*\d.* schrieb .*:|le .*\d.* a écrit ?:)$/i;
const FROM_HEADER = /^\*?(from|von|de) ?:/i;
const HEADER_LINE =
  /^\*?(from|sent|date|to|cc|reply-to|subject|importance|von|gesendet|an|betreff|de|envoyé|à|objet) ?:/i;
/** Matches a name under a sign-off, but not a sentence such as "Understood." */
const SIGNED_NAME = /^\p{Lu}[\p{L}.'’-]*( \p{Lu}[\p{L}.'’-]*){0,3}(?<!\p{Ll}\.)$/u;
/** Matches a wrapped line of a legal disclaimer, such as "and may be privileged". */
const DISCLAIMER_CONTINUATION = /^(?:and|plus) (?!an? |\d)/;

/** No header or sign-off is longer. The limit bounds regex backtracking. */
const MAX_MARKER_LINE_LENGTH = 200;

/** Returns the lines above the signature, plus any postscript paragraphs below it. */
function stripSignature(lines: readonly string[]): string[] {
  // "Thanks" in the first non-empty line is a greeting, not a sign-off.
  const firstTextIndex = lines.findIndex(Boolean);
  const signatureIndex = lines.findIndex(
    (line, index) =>
      isMailClientMarker(line) ||
      (index > firstTextIndex &&
        line.length <= MAX_MARKER_LINE_LENGTH &&
        isSignOff(line) &&
        SIGNED_NAME.test(lines[index + 1] || lines[index + 2] || "")),
  );
  if (signatureIndex < 0) return [...lines];
  let isInPostscript = false;
  const postscriptLines = lines.slice(signatureIndex).filter((line) => {
    if (line === "" || isMailClientMarker(line)) isInPostscript = false;
    else isInPostscript ||= isPostscript(line) && !DISCLAIMER_CONTINUATION.test(line);
    return isInPostscript;
  });
  return [...lines.slice(0, signatureIndex), ...postscriptLines];
}

interface Message {
  /** Whether the divider above the message marks it as forwarded rather than replied to. */
  isForwarded: boolean;
  /** `depth` is the number of `>` quote markers before the line. */
  lines: { text: string; depth: number }[];
}

/** Splits `body` into the messages of its thread, and strips the headers of each. */
function splitMessages(body: string): Message[] {
  const lines = body
    .replace(/^(On .{1,200})\r?\n(.{0,200}wrote:)/gm, "$1 $2")
    .split(/\r\n?|\n/)
    .map((line) => {
      const [quoteMarkers = ""] = /^[> ]*/.exec(line) ?? [];
      return {
        text: line.slice(quoteMarkers.length).trim(),
        depth: quoteMarkers.replaceAll(" ", "").length,
      };
    });
  const messages: Message[] = [{ isForwarded: false, lines: [] }];
  let isInHeaders = false;
  for (const [index, line] of lines.entries()) {
    const text = line.text.slice(0, MAX_MARKER_LINE_LENGTH);
    if (/^_{5,}$/.test(text) || (isInHeaders && (text === "" || HEADER_LINE.test(text)))) continue;
    const isForwarded = FORWARD_DIVIDER.test(text);
    const startsHeaders = FROM_HEADER.test(text) && HEADER_LINE.test(lines[index + 1]?.text ?? "");
    isInHeaders = isForwarded || startsHeaders || REPLY_DIVIDER.test(text);
    if (isInHeaders) messages.push({ isForwarded, lines: [] });
    else messages.at(-1)?.lines.push(line);
  }
  return messages;
}

/** Returns the sender's text and any forwarded messages, but not messages replied to. */
function extractMessageTexts(body: string, subject: string): string[] {
  const messageLines = splitMessages(body).map(({ isForwarded, lines }, index) => {
    const depth = index === 0 ? 0 : (lines[0]?.depth ?? 0);
    const getLinesAtDepth = (depth: number): string[] =>
      lines.flatMap((line) => (line.depth === depth ? [line.text] : []));
    if (index === 0 || isForwarded || (index === 1 && FORWARD_PREFIX.test(subject)))
      return getLinesAtDepth(depth);
    // A reply may be written below or between the lines that it quotes.
    return index === 1 && depth > 0 ? getLinesAtDepth(0) : [];
  });
  return messageLines.map((lines) => stripSignature(lines).join("\n").trim()).filter(Boolean);
}

function convertHtmlBody(name: string, html: string): string {
  return convertHtmlToText(name, html, {
    selectors: [
      { selector: "a", options: { ignoreHref: true } },
      { selector: "img", format: "skip" },
      { selector: "table", format: "dataTable", options: { maxColumnWidth: 1000 } },
    ],
  });
}

/** Parses an .eml file. If the body is empty, `text` is the subject. */
export async function readEmail({ name, bytes }: InputFile): Promise<Email> {
  const mail = await PostalMime.parse(bytes, { forceRfc822Attachments: true }).catch(
    (error: Error) => {
      throw new InvalidInputError(`${name} can't be read as an e-mail: ${error.message}`);
    },
  );
  const { subject = "" } = mail;
  const body = mail.text?.trim() ? mail.text : convertHtmlBody(name, mail.html ?? "");
  return {
    text:
      extractMessageTexts(body, subject).join("\n\n") || subject.replace(FORWARD_PREFIX, "").trim(),
    attachments: mail.attachments.map(({ filename, mimeType, content }) => ({
      name: `${name}, attachment ${filename ?? (mimeType === "message/rfc822" ? "message.eml" : mimeType.replace("/", "."))}`,
      bytes: new Uint8Array(content as ArrayBuffer),
    })),
  };
}

// Detects where a message's signature starts, and which lines below it still belong to the request.
import { buildRegex, toAlternation } from "./patterns.ts";

/**
 * Matches the name after a greeting or sign-off.
 * Only capitalization distinguishes a name from an item.
 */
export const ADDRESSEE_NAME = String.raw`(?: (?:\p{Lu}[\p{L}.]*|team|all|there|everyone|folks|both|purchasing|procurement)){0,3}`;
export const POSTSCRIPT = /^p\.? ?s\b[.:]* ?/i;

const SIGN_OFF = buildRegex`(?:^|(?<=[,.!?]) )${toAlternation(`(?:many )?thanks(?: a lot| again| so much| in advance)?,
  thank you(?: very much| so much| in advance)?, thx, cheers, (?:kind |best |warm |with )?regards,
  (?:kind|best|warm) wishes, with thanks, all the best, best(?=[,.!]|$), (?:yours )?sincerely, yours faithfully`)}\b`;
const SENDER_NAME = new RegExp(`^[,.!]*(?: -)?${ADDRESSEE_NAME}[,.!]*$`, "u");
const MAIL_CLIENT_MARKER = /^(?:--|sent from my .*|get outlook for .*)$/i;
const ADDITION = buildRegex`^(?:also|and|plus|oh|(?:we|i) (?:also )?need|(?:can|could) (?:we|i|you))\b`;

/** Removes a trailing sign-off, and any name after it, from `line`. */
export function stripSignOff(line: string): string {
  const match = SIGN_OFF.exec(line);
  return match && SENDER_NAME.test(line.slice(match.index + match[0].length))
    ? line.slice(0, match.index)
    : line;
}

/** Whether `line` contains only a sign-off. */
export const isSignOff = (line: string): boolean => line !== "" && stripSignOff(line) === "";

/** Whether a mail client inserted `line` above a signature, or instead of one. */
export const isMailClientMarker = (line: string): boolean => MAIL_CLIENT_MARKER.test(line);

/** Whether a line below a sign-off starts like an addition to the message: "PS", "Also". */
export const isPostscript = (line: string): boolean => POSTSCRIPT.test(line) || ADDITION.test(line);

/**
 * Replaces control and bidi characters, so `text` can't add lines,
 * reorder text or control a terminal.
 */
export const toSingleLine = (text: string): string =>
  text.replaceAll(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, " ");

import { toSingleLine } from "../../contracts/single-line.ts";

/** Escapes `text` from the workspace, so that it is never interpreted as Markdown. */
export const escapeMarkdown = (text: string): string =>
  toSingleLine(text).replaceAll(/[\\`*_[\]<>|#&~]/g, "\\$&");

export const renderCode = (name: string): string => `\`${name}\``;

export const formatCommaList = (items: readonly string[]): string => items.join(", ") || "none";

export const renderBulletList = (items: readonly string[]): string =>
  items.map((item) => `- ${item}`).join("\n");

export const renderTable = (headers: string[], rows: readonly (string | number)[][]): string =>
  [headers, headers.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");

export const renderSection = (title: string, ...blocks: string[]): string =>
  [`## ${title}`, ...blocks].join("\n\n");

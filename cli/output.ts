// Terminal output for the commands.
import { toSingleLine } from "../contracts/single-line.ts";

/** Strips control characters, except newlines, from `text` that came from a server or a file. */
export const sanitizeText = (text: string): string => text.split("\n").map(toSingleLine).join("\n");

/** Prints `value` as JSON if `json` is set, and otherwise the sanitized `text`. */
export const printResult = ({ json }: { json?: boolean }, value: unknown, text: string): void =>
  console.log(json ? JSON.stringify(value, null, 2) : sanitizeText(text));

/** Aligns `rows` in columns. Each cell is collapsed to one line. */
export function formatTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map(toSingleLine));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

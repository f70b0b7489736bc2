// The benchmark's result type and its formatting as a table.

export interface Figure {
  measure: string;
  /** Undefined if the figure was not measured, in which case `note` gives the reason. */
  value?: number;
  unit: string;
  /** The measurement on the large input. `value` is then the one on the small input. */
  large?: number;
  atMost?: number;
  atLeast?: number;
  note?: string;
}

/** Returns whether the figure meets its target, or undefined if it has no target. */
export function isTargetMet({ value = NaN, atMost, atLeast }: Figure) {
  if (atMost !== undefined) return value <= atMost;
  return atLeast === undefined ? undefined : value >= atLeast;
}

/** Formats `value` as an integer if it is at least 100, and otherwise to 3 significant digits. */
export const formatNumber = (value: number) =>
  value.toLocaleString(
    "en",
    value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );

function formatWithUnit(value: number | undefined, unit: string) {
  if (value === undefined) return "";
  return unit === "$" ? `$${formatNumber(value)}` : `${formatNumber(value)} ${unit}`.trim();
}

function toTableRow(figure: Figure) {
  const { measure, value, large, unit, atMost, atLeast, note = "" } = figure;
  const met = isTargetMet(figure);
  return {
    Measure: measure,
    ["large" in figure ? "Small" : "Figure"]: formatWithUnit(value, unit),
    Large: formatWithUnit(large, unit),
    Target:
      met === undefined ? "" : `${atLeast ? "≥" : "≤"} ${formatWithUnit(atMost ?? atLeast, unit)}`,
    Met: met === undefined ? "" : met ? "yes" : "NO",
    Note: note,
  };
}

/** Formats `figures` as aligned columns, omitting empty columns. */
export function formatTable(figures: Figure[]) {
  const rows = figures.map(toTableRow);
  const columns = Object.keys(rows[0])
    .filter((heading) => rows.some((row) => row[heading]))
    .map((heading) => {
      const cells = [heading, ...rows.map((row) => row[heading] ?? "")];
      const width = Math.max(...cells.map(({ length }) => length));
      const isNumeric = ["Figure", "Small", "Large"].includes(heading);
      return cells.map((cell) => (isNumeric ? cell.padStart(width) : cell.padEnd(width)));
    });
  const formatLine = (rowIndex: number) => columns.map((cells) => cells[rowIndex]).join("  ");
  return columns[0].map((_, rowIndex) => formatLine(rowIndex).trimEnd()).join("\n");
}

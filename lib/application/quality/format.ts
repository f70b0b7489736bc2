// Formats figures for the console and the CLI.
import { MICRODOLLARS_PER_DOLLAR } from "../../governance/budget.ts";

const PERCENT_FORMAT = new Intl.NumberFormat("en-GB", {
  style: "percent",
  maximumFractionDigits: 1,
  // Rounding up would display a rate just below its goal as the goal.
  roundingMode: "floor",
});

export const formatPercent = (share: number | undefined): string =>
  share === undefined ? "–" : PERCENT_FORMAT.format(share);

/** Defaults to four decimals, because a job can cost a fraction of a cent. */
export const formatDollars = (microdollars: number, decimals = 4): string =>
  `$${(microdollars / MICRODOLLARS_PER_DOLLAR).toFixed(decimals)}`;

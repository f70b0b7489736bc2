// Formats a canary's figures next to the baseline's. Every rate includes its counts.
import type { Figures } from "../../../contracts/purchasing/totals.ts";
import type { CanaryComparison } from "../../../contracts/workspace/canary.ts";
import { formatDollars, formatPercent } from "./format.ts";
import { computeShare, sumCounts } from "./totals.ts";

const NO_VALUE = "–";

const formatRatio = (count = 0, total = 0): string =>
  total > 0 ? `${count} of ${total} (${formatPercent(computeShare(count, total))})` : NO_VALUE;

const formatSeconds = (ms?: number): string =>
  ms === undefined ? NO_VALUE : `${(ms / 1000).toFixed(1)} s`;

const formatCostPerJob = ({ microdollars, jobs }: Figures): string =>
  jobs > 0 ? formatDollars(sumCounts(microdollars) / jobs) : NO_VALUE;

const MEASURE_FORMATTERS: Record<string, (figures: Figures) => string> = {
  Finished: ({ jobs }) => String(jobs),
  Ordered: ({ outcomes, jobs }) => formatRatio(outcomes.ordered, jobs),
  Cancelled: ({ outcomes, jobs }) => formatRatio(outcomes.cancelled, jobs),
  "Drafts rejected": ({ outcomes, drafted }) => formatRatio(outcomes.rejected, drafted),
  "Drafts edited": ({ edited, drafted }) => formatRatio(edited, drafted),
  "Passed review": ({ passed, reviewed }) => formatRatio(passed, reviewed),
  "Time to draft, median": ({ draftMs }) => formatSeconds(draftMs?.median),
  "Time to draft, 99th percentile": ({ draftMs }) => formatSeconds(draftMs?.p99),
  "Tokens per request": ({ tokens, jobs }) =>
    jobs > 0 ? String(Math.round(tokens / jobs)) : NO_VALUE,
  "Model cost per request": formatCostPerJob,
};

export const buildComparisonRows = ({
  canary,
  rest,
}: CanaryComparison): [measure: string, canary: string, rest: string][] =>
  Object.entries(MEASURE_FORMATTERS).map(([measure, formatMeasure]) => [
    measure,
    formatMeasure(canary),
    formatMeasure(rest),
  ]);

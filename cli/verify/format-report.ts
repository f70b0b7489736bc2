// Formats the verification report as text.
import type {
  Evaluation,
  PassRate,
  SuiteResult,
  Verification,
} from "../../contracts/workspace/verification.ts";
import { formatDollars, formatPercent } from "../../lib/application/quality/format.ts";
import { formatTable, sanitizeText } from "../output.ts";

const MAX_LISTED_ERRORS = 8;

const formatInterval = ({ low, high }: PassRate): string =>
  `${formatPercent(low)} to ${formatPercent(high)}`;
const formatPassCount = ({ kept: passCount, of: sampleCount }: PassRate): string =>
  `${passCount} of ${sampleCount}`;

function formatRateResult({ result, needs }: PassRate): string {
  if (result === "too-few") return `TOO FEW: needs ${needs}`;
  return result === "failed" ? "FAILED" : (result ?? "");
}

function formatRatesTable(suites: SuiteResult[]): string {
  const rows = suites.flatMap(({ name, rates }) =>
    rates.map((rate, index) => [
      index === 0 ? name : "",
      rate.name,
      formatPassCount(rate),
      formatPercent(rate.rate),
      formatInterval(rate),
      rate.bound === undefined ? "" : formatPercent(rate.bound),
      formatRateResult(rate),
    ]),
  );
  const notes = suites.flatMap(({ name, result, note }) =>
    note ? `${name}: ${result === "not-run" ? "not run" : "TOO FEW"}. ${note}` : [],
  );
  const headerRow = ["Suite", "Measure", "Count", "Rate", "95% interval", "Bound", ""];
  return [formatTable([headerRow, ...rows]), ...notes].join("\n");
}

const formatCostTable = (suites: SuiteResult[]): string =>
  formatTable([
    ["Suite", "Tokens", "Cost", "Median", "95th percentile"],
    ...suites
      .filter(({ cost }) => cost.p95Ms > 0)
      .map(({ name, cost }) => [
        name,
        cost.tokens.toLocaleString("en"),
        formatDollars(cost.microdollars),
        `${cost.medianMs} ms`,
        `${cost.p95Ms} ms`,
      ]),
  ]);

function formatErrorList(title: string, errors: Evaluation["faults"]): string[] {
  const omittedCount = errors.length - MAX_LISTED_ERRORS;
  const lines = errors
    .slice(0, MAX_LISTED_ERRORS)
    .flatMap((error) => [`  ${error.case}: ${error.says}`, `    ${error.request}`]);
  const overflowLines = omittedCount > 0 ? [`  …and ${omittedCount} more, which --json lists`] : [];
  return errors.length > 0 ? [[title, ...lines, ...overflowLines].join("\n")] : [];
}

function formatHeading({ bundle, measured }: Evaluation): string {
  const models = Object.entries(measured).map(([agent, model]) => `${agent} on ${model}`);
  const modelSummary =
    models.length > 0 ? models.join(", ") : "no model, so these are the rules' rates";
  return `Bundle ${bundle.slice(0, 12)}, with ${modelSummary}.`;
}

function formatComparison(
  evaluation: Evaluation,
  baseline: NonNullable<Verification["against"]>,
): string[] {
  const rows = evaluation.suites.flatMap(({ name, rates }) =>
    rates.flatMap((rate) => {
      const baselineRate = baseline.suites
        .find((suite) => suite.name === name)
        ?.rates.find((candidate) => candidate.name === rate.name);
      if (!baselineRate) return [];
      const verdict =
        rate.high < baselineRate.low ? "worse" : rate.low > baselineRate.high ? "better" : "";
      return [[name, rate.name, formatPassCount(rate), formatPassCount(baselineRate), verdict]];
    }),
  );
  return [
    `Against: ${formatHeading(baseline)} It ${baseline.passed ? "passes" : "does not pass"}.`,
    formatTable([["Suite", "Measure", "This", "The other", ""], ...rows]),
    formatCostTable(baseline.suites),
    ...formatErrorList("Past requests whose answer here is not the other's:", baseline.differences),
  ];
}

function formatConclusion({ passed, suites }: Evaluation): string {
  if (passed) return "Passed.";
  const formatSuiteNames = (result: SuiteResult["result"]): string =>
    suites.flatMap((suite) => (suite.result === result ? suite.name : [])).join(", ");
  const requiredSamples = Math.max(
    0,
    ...suites.flatMap(({ rates }) => rates.map((rate) => rate.needs ?? 0)),
  );
  return [
    formatSuiteNames("failed") && `Failed: ${formatSuiteNames("failed")}.`,
    formatSuiteNames("too-few") && `Too few cases to tell: ${formatSuiteNames("too-few")}.`,
    !formatSuiteNames("failed") &&
      requiredSamples > 0 &&
      `Try --samples ${requiredSamples} or more.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function formatVerificationReport(report: Verification): string {
  const { suites, trajectories, faults, against, singleAgent } = report;
  const trajectoryRows = trajectories.map(({ steps, cases, allowed }) => [
    String(cases),
    steps.replaceAll(" ", " > ") + (allowed ? "" : "  NOT ALLOWED"),
  ]);
  const parts = [
    formatHeading(report),
    formatRatesTable(suites),
    formatCostTable(suites),
    formatTable([["Cases", "Trajectory"], ...trajectoryRows]),
    ...formatErrorList("Faults:", faults),
    ...(against ? formatComparison(report, against) : []),
    ...(singleAgent
      ? [
          `Against a single agent on ${singleAgent.model}:`,
          formatRatesTable(singleAgent.suites),
          formatCostTable(singleAgent.suites),
        ]
      : []),
    formatConclusion(report),
  ];
  return sanitizeText(parts.join("\n\n"));
}

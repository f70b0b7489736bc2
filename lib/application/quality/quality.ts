import { type QualityReport, TARGET_PASS_RATE } from "../../../contracts/job/reviews.ts";
import type { DayTotals, Figures, Period } from "../../../contracts/purchasing/totals.ts";
import { addDays } from "../../values/calendar.ts";
import { formatPercent } from "./format.ts";
import { buildTrailingPeriod } from "./periods.ts";
import { computePeriodFigures } from "./totals.ts";

export const DAYS_PER_WEEK = 7;
const WEEK_COUNT = 5;

/** At a mean of one rejection a week, five occur by chance in fewer than 1 week in 250. */
const MIN_SURGE_REJECTIONS = 5;
/** With fewer drafts than this in four weeks, the baseline rate is not meaningful. */
const MIN_BASELINE_DRAFTS = 10;

/** Returns the period whose totals `computeQuality` needs. */
export const getQualityPeriod = (until: string): Period =>
  buildTrailingPeriod(until, WEEK_COUNT * DAYS_PER_WEEK);

/** Compares rates, not counts, because twice the requests produce twice the rejections. */
function describeRejectionSurge(week: Figures, baseline: Figures): string | undefined {
  const [rejectedCount, baselineRejectedCount] = [
    week.outcomes.rejected ?? 0,
    baseline.outcomes.rejected ?? 0,
  ];
  if (rejectedCount < MIN_SURGE_REJECTIONS || baseline.drafted < MIN_BASELINE_DRAFTS)
    return undefined;
  if (rejectedCount * baseline.drafted <= 2 * baselineRejectedCount * week.drafted)
    return undefined;
  return `Approvers rejected ${rejectedCount} of ${week.drafted} drafts in the last seven days (${formatPercent(week.rejectionRate)}). That is over twice the rate of the four weeks before (${formatPercent(baseline.rejectionRate)}).`;
}

/** Computes the quality figures of non-shadow jobs for the five weeks through `until`. */
export function computeQuality(days: readonly DayTotals[], until: string): QualityReport {
  const liveDays = days.filter(({ stage }) => stage !== "shadow");
  const weeks = Array.from({ length: WEEK_COUNT }, (_, weeksAgo) =>
    computePeriodFigures(
      liveDays,
      buildTrailingPeriod(addDays(until, -weeksAgo * DAYS_PER_WEEK), DAYS_PER_WEEK),
    ),
  );
  const baselinePeriod = buildTrailingPeriod(
    addDays(until, -DAYS_PER_WEEK),
    (WEEK_COUNT - 1) * DAYS_PER_WEEK,
  );
  return {
    passGoal: TARGET_PASS_RATE,
    overall: computePeriodFigures(liveDays, getQualityPeriod(until)),
    weeks,
    surge: describeRejectionSurge(
      computePeriodFigures(liveDays, buildTrailingPeriod(until, DAYS_PER_WEEK)),
      computePeriodFigures(liveDays, baselinePeriod),
    ),
  };
}

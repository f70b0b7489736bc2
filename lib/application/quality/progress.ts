// The conditions that a cost centre must meet to advance from its rollout stage.
import {
  type ExitCriterion,
  ROLLOUT_STAGES,
  type StageProgress,
} from "../../../contracts/governance/rollout.ts";
import type { DayTotals, Figures, Period } from "../../../contracts/purchasing/totals.ts";
import { countDaysBetween } from "../../values/calendar.ts";
import { buildTrailingPeriod } from "./periods.ts";
import { computePeriodFigures } from "./totals.ts";

type StageState = Pick<StageProgress, "costCentre" | "stage" | "since">;

/** Each stage has a limited window, so that one bad day does not block a cost centre permanently. */
const EVALUATION_DAYS = { shadow: 14, assisted: 28, limited: 28 };
const MIN_SHADOW_PASS_RATE = 0.9;
const ASSISTED_EDIT_RATE_LIMIT = 0.2;

/** Returns the period that a stage is evaluated on, or undefined for the last stage. */
export function getEvaluationPeriod(
  { stage, since }: StageState,
  until: string,
): Period | undefined {
  if (stage === "general") return undefined;
  const { from } = buildTrailingPeriod(until, EVALUATION_DAYS[stage]);
  return { from: from < since ? since : from, until };
}

/** Counts the whole days from `start` to `until`, up to `requiredDays`. */
function buildDurationCondition(
  goal: string,
  start: string,
  until: string,
  requiredDays: number,
): ExitCriterion {
  const count = Math.min(Math.max(countDaysBetween(start, until), 0), requiredDays);
  return { code: "days", goal, count, of: requiredDays, met: count === requiredDays };
}

/** Unreviewed samples prove nothing, so the condition also fails for a stage with no requests. */
const buildReviewedCondition = ({ reviewed, sampled }: Figures): ExitCriterion => ({
  code: "reviewed",
  goal: "Every sampled request is reviewed",
  count: reviewed,
  of: sampled,
  met: sampled > 0 && reviewed >= sampled,
});

function evaluateConditions(
  stageState: StageState,
  days: readonly DayTotals[],
  period: Period,
): ExitCriterion[] {
  const { stage, since } = stageState;
  const { until } = period;
  const stageFigures = computePeriodFigures(
    days.filter((day) => day.stage === stage),
    period,
  );
  switch (stage) {
    case "shadow":
      return [
        buildDurationCondition("Two weeks in shadow", since, until, EVALUATION_DAYS.shadow),
        {
          code: "right",
          goal: "At least 90% of drafts are right",
          count: stageFigures.passed,
          of: stageFigures.reviewed,
          met: (stageFigures.passRate ?? 0) >= MIN_SHADOW_PASS_RATE,
        },
        {
          code: "trajectories",
          goal: "Every job kept to the allowed trajectories",
          count: stageFigures.jobs - stageFigures.strayed,
          of: stageFigures.jobs,
          met: stageFigures.jobs > 0 && stageFigures.strayed === 0,
        },
        buildReviewedCondition(stageFigures),
      ];
    case "assisted":
      return [
        {
          code: "edits",
          goal: "Under 20% of drafts are edited",
          count: stageFigures.edited,
          of: stageFigures.drafted,
          met: (stageFigures.editRate ?? 1) < ASSISTED_EDIT_RATE_LIMIT,
        },
        {
          code: "escapes",
          goal: "No review found a policy escape",
          count: stageFigures.policyEscapes,
          of: stageFigures.reviewed,
          met: stageFigures.reviewed > 0 && stageFigures.policyEscapes === 0,
        },
        buildReviewedCondition(stageFigures),
      ];
    case "limited": {
      // Incidents at any stage count, because a request shared with an assisted cost centre also
      // belongs to this one.
      const incidentDays = days.filter(({ totals }) => totals.seriousIncidents > 0);
      const start = [since, ...incidentDays.map(({ day }) => day)].toSorted().at(-1) ?? since;
      return [
        buildDurationCondition(
          "Four weeks without a serious incident",
          start,
          until,
          EVALUATION_DAYS.limited,
        ),
        buildReviewedCondition(stageFigures),
      ];
    }
    case "general":
      return [];
  }
}

/** Computes a cost centre's progress in its stage, from its own totals through `until`. */
export function computeStageProgress(
  stageState: StageState,
  days: readonly DayTotals[],
  until: string,
): StageProgress {
  const period = getEvaluationPeriod(stageState, until);
  const conditions = period ? evaluateConditions(stageState, days, period) : [];
  const next = ROLLOUT_STAGES[ROLLOUT_STAGES.indexOf(stageState.stage) + 1];
  const ready = next !== undefined && conditions.every(({ met }) => met);
  return { ...stageState, next, ready, conditions };
}

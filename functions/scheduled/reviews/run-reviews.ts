// Runs hourly. Closes each day that has ended, and raises an alert on a surge in rejections.
import { loadCurrentContext } from "../../../lib/application/current-context.ts";
import { getLastClosableDay } from "../../../lib/application/quality/periods.ts";
import {
  computeQuality,
  DAYS_PER_WEEK,
  getQualityPeriod,
} from "../../../lib/application/quality/quality.ts";
import { replayStageChanges } from "../../../lib/application/quality/stages.ts";
import { publishEvents } from "../../../lib/runtime/event-bus.ts";
import {
  readClosedDays,
  readRolloutStages,
  writeClosedDays,
  writeRolloutStages,
} from "../../../lib/stores/reviews.ts";
import { findNextFinishDate } from "../../../lib/stores/summaries.ts";
import { readTotals } from "../../../lib/stores/totals.ts";
import { findLastLogEntry } from "../../../lib/stores/workspace-log.ts";
import { countDaysBetween } from "../../../lib/values/calendar.ts";
import { closeDay } from "./close-day.ts";

/** Returns the last day with a surge. It alerts only for a new surge: the first in over a week. */
async function checkRejectionSurge(day: string, surgedOn?: string): Promise<string | undefined> {
  const { surge } = computeQuality(await readTotals("all", getQualityPeriod(day)), day);
  if (!surge) return surgedOn;
  if (!surgedOn || countDaysBetween(surgedOn, day) > DAYS_PER_WEEK)
    await publishEvents([{ type: "alert", page: "/reviews", code: "rejections", message: surge }]);
  return day;
}

async function closeEndedDays(): Promise<void> {
  const until = getLastClosableDay(await loadCurrentContext());
  const { through, surgedOn } = (await readClosedDays()) ?? {};
  if (through && through >= until) return;
  let day = await findNextFinishDate(through);
  for (; day && day <= until; day = await findNextFinishDate(day)) {
    await closeDay(day);
    // The last day is marked closed only after its alert is sent, so a crash can't lose the alert.
    if (day < until) await writeClosedDays({ through: day, surgedOn });
  }
  await writeClosedDays({ through: until, surgedOn: await checkRejectionSurge(until, surgedOn) });
}

export async function runHourlyReview(): Promise<void> {
  // The schedule starts during the first deployment, before the workspace is published.
  if (!(await findLastLogEntry())) return;
  await closeEndedDays();
  // This checkpoint means that a page load replays at most an hour of the workspace log.
  await writeRolloutStages(await replayStageChanges(await readRolloutStages()));
}

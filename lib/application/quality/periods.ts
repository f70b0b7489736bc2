import type { Period } from "../../../contracts/purchasing/totals.ts";
import type { CurrentContext } from "../../purchasing/request/selectors.ts";
import { addDays, toLocalDate } from "../../values/calendar.ts";
import { addMilliseconds, HOUR_MS } from "../../values/time.ts";

/** After a crash, a finished job's summary can be missing until the sweep wakes it 30 minutes later. */
const CLOSING_DELAY_MS = HOUR_MS;

/** Returns the period of `dayCount` days that ends on `until`. */
export const buildTrailingPeriod = (until: string, dayCount: number): Period => ({
  from: addDays(until, 1 - dayCount),
  until,
});

/** Returns the latest day to which no more finished jobs can be added. */
export const getLastClosableDay = ({ now, workspace }: CurrentContext): string =>
  addDays(
    toLocalDate(addMilliseconds(now, -CLOSING_DELAY_MS), workspace.settings.company.timeZone),
    -1,
  );

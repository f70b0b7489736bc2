import { toTimestamp } from "./time.ts";

const FRIDAY = 5;

/** Returns an id that Temporal accepts for a `timeZone` that only Intl knows, such as PST. */
function resolveIcuTimeZone(timeZone: string, instant: Temporal.Instant): string {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const resolvedZone = format.resolvedOptions().timeZone;
  // ICU's SystemV zones have no IANA equivalent, so their UTC offset at `instant` is used.
  if (!resolvedZone.startsWith("SystemV/")) return resolvedZone;
  return format.format(instant.epochMilliseconds).replace(/.*GMT/, "");
}

/** Converts an ISO 8601 `timestamp` to `timeZone`. Throws a RangeError if either is invalid. */
function toZonedDateTime(timestamp: string, timeZone: string): Temporal.ZonedDateTime {
  const instant = Temporal.Instant.from(timestamp);
  try {
    return instant.toZonedDateTimeISO(timeZone);
  } catch {
    return instant.toZonedDateTimeISO(resolveIcuTimeZone(timeZone, instant));
  }
}

/** Returns the date in `timeZone` at the timestamp `at`. */
export const toLocalDate = (at: string, timeZone: string): string =>
  toZonedDateTime(at, timeZone).toPlainDate().toString();

/** Returns the UTC date of `time`. The default reads `Date`, which the local clock shifts. */
export const getUtcDate = (time = new Date()): string => toLocalDate(time.toISOString(), "UTC");

/** Returns the timestamp at which the day after `at` begins in `timeZone`. */
export const getNextMidnight = (at: string, timeZone: string): string =>
  toTimestamp(toZonedDateTime(at, timeZone).startOfDay().add({ days: 1 }).startOfDay().toInstant());

/** Returns the same wall-clock time as `at`, `days` weekdays (Monday to Friday) later. */
export function addWorkingDays(at: string, days: number, timeZone: string): string {
  const start = toZonedDateTime(at, timeZone);
  let date = start.toPlainDate();
  for (let remainingDays = days; remainingDays > 0;) {
    date = date.add({ days: 1 });
    if (date.dayOfWeek <= FRIDAY) remainingDays -= 1;
  }
  return toTimestamp(start.add(start.toPlainDate().until(date)).toInstant());
}

export const addDays = (date: string, days: number): string =>
  Temporal.PlainDate.from(date).add({ days }).toString();

export const countDaysBetween = (from: string, until: string): number =>
  Temporal.PlainDate.from(from).until(until).days;

/** Whether `day` is in the range. Both bounds are inclusive, and a missing bound is open. */
export const isInDateRange = (
  day: string,
  from: string | undefined,
  until: string | undefined,
): boolean => (from ?? day) <= day && day <= (until ?? day);

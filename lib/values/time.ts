// Durations are in milliseconds, and timestamps are ISO 8601 strings.

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** The result has exactly three fractional digits, because timestamps are compared as strings. */
export const toTimestamp = (instant: Temporal.Instant): string =>
  instant.toString({ fractionalSecondDigits: 3 });

export const addMilliseconds = (timestamp: string, milliseconds: number): string =>
  toTimestamp(Temporal.Instant.from(timestamp).add({ milliseconds: Math.floor(milliseconds) }));

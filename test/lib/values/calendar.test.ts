import { expect, test } from "@jest/globals";
import { addWorkingDays, getNextMidnight, toLocalDate } from "../../../lib/values/calendar.ts";

test.each([
  ["2027-06-30T23:30:00Z", "Europe/Dublin", "2027-07-01", "2027-07-01T23:00:00.000Z"],
  ["2028-01-01T03:00:00Z", "America/New_York", "2027-12-31", "2028-01-01T05:00:00.000Z"],
  // The clocks go forward on this day, so it has 23 hours.
  ["2027-03-28T00:00:00Z", "Europe/Dublin", "2027-03-28", "2027-03-28T23:00:00.000Z"],
  // The clocks go forward at midnight, so the next day starts at 01:00.
  ["2027-03-27T12:00:00Z", "Asia/Beirut", "2027-03-27", "2027-03-27T22:00:00.000Z"],
  ["2027-03-28T12:00:00Z", "Asia/Beirut", "2027-03-28", "2027-03-28T21:00:00.000Z"],
  // PST is an ICU alias, which Temporal itself rejects.
  ["2027-07-01T03:00:00Z", "PST", "2027-06-30", "2027-07-01T07:00:00.000Z"],
  ["2027-07-01T03:00:00Z", "SystemV/EST5", "2027-06-30", "2027-07-01T05:00:00.000Z"],
])(
  "at %s in %s the date is %s, and the next midnight is %s",
  (timestamp, timeZone, expectedDate, expectedMidnight) => {
    expect([toLocalDate(timestamp, timeZone), getNextMidnight(timestamp, timeZone)]).toEqual([
      expectedDate,
      expectedMidnight,
    ]);
  },
);

test.each([
  ["Monday", "2027-03-01T09:00:00Z", 3, "2027-03-04T09:00:00.000Z"],
  ["Friday", "2027-03-05T09:00:00Z", 1, "2027-03-08T09:00:00.000Z"],
  ["Saturday", "2027-03-06T09:00:00Z", 1, "2027-03-08T09:00:00.000Z"],
  ["the Friday before summer time", "2027-03-26T01:30:00Z", 3, "2027-03-31T00:30:00.000Z"],
])(
  "working days from %s skip the weekend, and keep the time of day",
  (_, timestamp, workingDays, expectedDueTime) => {
    expect(addWorkingDays(timestamp, workingDays, "Europe/Dublin")).toBe(expectedDueTime);
  },
);

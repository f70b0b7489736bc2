import { addDays } from "../../values/calendar.ts";
import { listDateCandidates } from "../literals/dates.ts";
import { parseNumeral, UNDER_100 } from "./numerals.ts";
import { buildRegex, removeMatch, toAlternation } from "./patterns.ts";

const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
const WEEKDAY = `(?:${WEEKDAYS.join("|")})`;
const MONTH = toAlternation(`jan(?:uary)?, feb(?:ruary)?, mar(?:ch)?, apr(?:il)?, may, june?, july?,
  aug(?:ust)?, sep(?:t|tember)?, oct(?:ober)?, nov(?:ember)?, dec(?:ember)?`);
const DAY = String.raw`\d\d?(?:st|nd|rd|th)?`;
const DATE = String.raw`\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{2,4}|\d\d?/\d\d?|(?:${DAY}(?: of)? ${MONTH}|${MONTH} (?:the )?${DAY})(?:,? 20\d\d)?`;
const PERIOD = `(?:${WEEKDAY}|${MONTH}|week|month|quarter|year)`;

const DEADLINE = buildRegex`\b(?:(?:and |to be |for )?(?:needed|required|due|deliver(?:ed|y)?)(?: date)?:? |need (?=by))?
  (?:(?:(?<firm>by|before|no later than|deadline(?: is)?|(?<=(?:due|date|delivery):? ))|on|for):? ?(?:the )?
    (?:(?:${WEEKDAY},? (?:the )?)?(?<date>${DATE})|(?:this )?(?<weekday>${WEEKDAY})|(?<near>today|tomorrow)|
      end of (?:the |this )?(?<month>month|${MONTH}(?: 20\d\d)?)|
      (?:(?:end|start|middle) of |early |mid[- ]|late )?(?:the |this |next )?${PERIOD}(?: 20\d\d)?|\d\d?(?:st|nd|rd|th)$)|
    (?:within|in) (?<count>\d{1,3}|${UNDER_100}|a) (?<span>day|week)s?|(?:next|this) (?:week|month)(?=$|[,.?!]))(?![\w/'-])`;

/** Resolves `date` to an ISO date, unless ambiguous. With no year, it is the next occurrence. */
function resolveDate(date: string, today: string, locale?: string): string | undefined {
  const year = Temporal.PlainDate.from(today).year;
  const explicitDates = listDateCandidates(date, locale);
  const upcomingDates = [year, year + 1].map((year) =>
    listDateCandidates(`${date} ${year}`, locale),
  );
  const [isoDate, alternative] =
    explicitDates.length > 0
      ? explicitDates
      : (upcomingDates.find((days) => days.some((day) => day >= today)) ?? []);
  return alternative ? undefined : isoDate;
}

function resolveMonthEnd(month: string, today: string): string | undefined {
  const currentMonthStart = Temporal.PlainDate.from(today).with({ day: 1 }).toString();
  const monthStart = /^month$/i.test(month)
    ? currentMonthStart
    : resolveDate(`1 ${month}`, currentMonthStart);
  return (
    monthStart &&
    Temporal.PlainDate.from(monthStart).add({ months: 1 }).subtract({ days: 1 }).toString()
  );
}

function resolveDeadline(
  match: RegExpExecArray,
  today: string,
  locale?: string,
): string | undefined {
  const { date, weekday, near, month, count, span = "" } = match.groups!;
  if (date) return resolveDate(date, today, locale);
  if (month) return resolveMonthEnd(month, today);
  if (near) return addDays(today, /today/i.test(near) ? 0 : 1);
  if (weekday) {
    const dayOfWeek = WEEKDAYS.indexOf(weekday.toLowerCase()) + 1;
    const daysAhead = (dayOfWeek - Temporal.PlainDate.from(today).dayOfWeek + 7) % 7;
    // On a Friday, "by Friday" may mean today or next week.
    return daysAhead === 0 ? undefined : addDays(today, daysAhead);
  }
  const days = Number(count && parseNumeral(count, locale)) * (/week/i.test(span) ? 7 : 1);
  return Number.isInteger(days) && days < 1000 ? addDays(today, days) : undefined;
}

export interface Deadline {
  /** The input text with the deadline removed. */
  remainingText: string;
  /** The deadline phrase, as written. */
  matchedText: string;
  /** Undefined if ambiguous, as for "next Friday", or 03/04 with no locale. */
  day?: string;
  /** "By 1 March" is explicit: a deadline in any sentence. "On 1 March" is one only in a request. */
  isExplicit: boolean;
}

/** Extracts the needed-by date from `text`, resolving relative dates against `today`. */
export function extractDeadline(
  text: string,
  today: string,
  locale?: string,
): Deadline | undefined {
  const match = DEADLINE.exec(text);
  // "For 1/2 inch pipe" is not a date.
  if (!match || /^(?:for|on) \d+\/\d+$/i.test(match[0])) return undefined;
  const isExplicit =
    match.groups!.firm !== undefined || /^(?:needed|required|due|deliver)/i.test(match[0]);
  return {
    remainingText: removeMatch(text, match),
    matchedText: match[0],
    day: resolveDeadline(match, today, locale),
    isExplicit,
  };
}

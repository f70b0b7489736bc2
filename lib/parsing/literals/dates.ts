import { IsoDate } from "../../../contracts/values.ts";
import { type Convention, type Interpretations, listPossibleValues } from "./interpretations.ts";

/** Longer than any date, including its weekday and time. */
const MAX_DATE_LENGTH = 60;

const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const TIME = /(t|,? )\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m|z|utc|[+-]\d\d:?\d\d)?$/;

const monthNamesByLocale = new Map<string, string[]>();

function getMonthNames(locale: string): string[] {
  return monthNamesByLocale.getOrInsertComputed(locale, () => {
    // The format includes a day, because some languages inflect the month's name in a date.
    const format = new Intl.DateTimeFormat(locale, { day: "numeric", month: "long" });
    return Array.from({ length: 12 }, (_, month) => {
      const parts = format.formatToParts(new Date(2001, month, 15));
      return parts.find(({ type }) => type === "month")?.value.toLowerCase() ?? "";
    });
  });
}

/** Returns the month number for a name or unique prefix of 3 or more letters, or else "". */
function parseMonthName(word: string, locale: string): string {
  for (const names of [getMonthNames("en"), getMonthNames(locale)]) {
    const [name, secondMatch] = names.filter((name) => word.length >= 3 && name.startsWith(word));
    if (name && !secondMatch) return String(names.indexOf(name) + 1);
  }
  return "";
}

function toIsoDate(year: string, month: string, day: string): string | undefined {
  const century = year.length === 2 ? "20" : "";
  return IsoDate.safeParse(`${century}${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`)
    .data;
}

function buildInterpretations(
  dayFirst: string | undefined,
  monthFirst: string | undefined,
): Interpretations {
  return { ...(dayFirst && { dayFirst }), ...(monthFirst && { monthFirst }) };
}

/**
 * Parses a date such as `03/04/2027` or `1 Mar 2027` to an ISO date per convention. Month names may
 * be in English or in the language of `locale`.
 */
export function parseDate(text: string, locale = "en"): Interpretations {
  if (text.length > MAX_DATE_LENGTH) return {};
  const parts = text
    .normalize("NFKC")
    .toLowerCase()
    .trim()
    .replace(WEEKDAY, "")
    .replace(TIME, "")
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")
    .replace(/(?<=\d)(st|nd|rd|th|er)\b|\b(of|de|the)\b|[年月日]/g, " ")
    .split(/[\s,./-]+/)
    .filter(Boolean);
  if (parts.length !== 3) return {};

  const [first = "", second = "", third = ""] = parts;
  const isMonthName = (part: string): boolean => /^\D/.test(part);
  const toMonthNumber = (part: string): string =>
    isMonthName(part) ? parseMonthName(part, locale) : part;
  const toUnambiguous = (isoDate: string | undefined): Interpretations =>
    buildInterpretations(isoDate, isoDate);
  if (/^\d{4}$/.test(first)) return toUnambiguous(toIsoDate(first, toMonthNumber(second), third));
  if (isMonthName(second)) return toUnambiguous(toIsoDate(third, toMonthNumber(second), first));
  if (isMonthName(first)) return toUnambiguous(toIsoDate(third, toMonthNumber(first), second));
  return buildInterpretations(toIsoDate(third, second, first), toIsoDate(third, first, second));
}

/** Returns the day and month order of `locale`, or undefined if it puts the year first. */
export function getDateConvention(locale: string | undefined): Convention | undefined {
  if (!locale) return undefined;
  const firstPartType = new Intl.DateTimeFormat(locale).formatToParts(0)[0]?.type;
  if (firstPartType === "day") return "dayFirst";
  return firstPartType === "month" ? "monthFirst" : undefined;
}

/** Returns the ISO dates that `text` may mean: none, one, or two if `locale` can't decide. */
export const listDateCandidates = (text: string, locale?: string): string[] =>
  listPossibleValues(parseDate(text, locale), getDateConvention(locale));

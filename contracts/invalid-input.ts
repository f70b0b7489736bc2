import type * as z from "zod";
import { toSingleLine } from "./single-line.ts";

/** Invalid user input. The message names the field and the problem. */
export class InvalidInputError extends Error {
  override readonly name = "InvalidInputError";
}

/** The most problems that one error lists. The rest are only counted. */
const MAX_LISTED_PROBLEMS = 10;

/** Combines `problems` into one error, with one line for each. */
export function createInvalidInputError(problems: readonly string[]): InvalidInputError {
  const omittedCount = problems.length - MAX_LISTED_PROBLEMS;
  const listedProblems = problems.slice(0, MAX_LISTED_PROBLEMS);
  return new InvalidInputError(
    [...listedProblems, ...(omittedCount > 0 ? [`…and ${omittedCount} more`] : [])].join("\n"),
  );
}

/** Replaces zod's default messages with ones for end users. Pass it as a parse's `error` option. */
export const formatIssueMessage: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return "is missing";
  if (issue.code === "invalid_value") return `must be one of ${issue.values.join(", ")}`;
  if (issue.code !== "invalid_type") return undefined;
  const typeLabels: Record<string, string> = {
    string: "text",
    array: "a list",
    object: "a set of named fields",
    record: "a set of named fields",
    boolean: "true or false",
    int: "a whole number",
  };
  return `must be ${typeLabels[issue.expected] ?? `a ${issue.expected}`}`;
};

/** Formats a zod issue's `path`, as in `lines[0].quantity`. */
export const formatFieldPath = (path: readonly PropertyKey[]): string =>
  path
    .map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`))
    .join("")
    .replace(/^\./, "");

export interface FieldProblem {
  path: PropertyKey[];
  message: string;
}

/** The messages of the schemas in values.ts, to which `formatIssue` appends the rejected value. */
export const VALUE_MESSAGES = {
  number: "must be a number such as 12 or 12.50, with at most 12 decimals",
  positive: "must be above 0",
  nonNegative: "can't be negative",
  taxRate: "must be from 0 to 50 percent",
  discount: "must be from 0 to 100 percent",
  currency: "must be a currency code such as EUR",
  date: "must be a date such as 2027-03-01",
};

const MAX_QUOTED_LENGTH = 40;

/** Formats `value` on one line, truncated, and in quotes unless it is a number or a boolean. */
function formatRejectedValue(value: string | number | boolean): string {
  const line = toSingleLine(String(value));
  const excerpt =
    line.length > MAX_QUOTED_LENGTH ? `${line.slice(0, MAX_QUOTED_LENGTH).toWellFormed()}…` : line;
  return typeof value !== "string" || /^-?\d+(\.\d+)?$/.test(value) ? excerpt : `"${excerpt}"`;
}

/**
 * Appends the rejected value to the message of a number, date or enum field. Other fields may
 * contain a secret or free text. `input` is set only by a parse with `reportInput`, so the values
 * in stored secrets and in suppliers' responses are never quoted.
 */
function formatIssue({ code, message, input }: z.core.$ZodIssue): string {
  const isQuotable = code === "invalid_value" || Object.values(VALUE_MESSAGES).includes(message);
  const isScalar =
    typeof input === "string" || typeof input === "number" || typeof input === "boolean";
  return isQuotable && isScalar ? `${message}, but is ${formatRejectedValue(input)}` : message;
}

/** Flattens `error` into one problem for each issue, and one for each unrecognized key. */
export const listFieldProblems = (error: z.ZodError): FieldProblem[] =>
  error.issues.flatMap((issue) =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => ({ path: [...issue.path, key], message: "is not a known field" }))
      : [{ path: issue.path, message: formatIssue(issue) }],
  );

/** Parses `value`, or throws an `InvalidInputError` that names `source` and each invalid field. */
export function parseInput<T>(schema: z.ZodType<T>, value: unknown, source: string): T {
  const result = schema.safeParse(value, { error: formatIssueMessage, reportInput: true });
  if (result.success) return result.data;
  throw createInvalidInputError(
    listFieldProblems(result.error).map(({ path, message }) =>
      path.length > 0 ? `${source}: ${formatFieldPath(path)} ${message}` : `${source} ${message}`,
    ),
  );
}

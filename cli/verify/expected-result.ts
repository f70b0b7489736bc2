// The expected result of a request, and its comparison with the actual result.
import Big from "big.js";
import * as z from "zod";
import { formatFieldPath } from "../../contracts/invalid-input.ts";
import {
  ApprovalStep,
  DraftLine,
  DraftOrder,
  Finding,
  Verdict,
} from "../../contracts/purchasing/draft.ts";
import { Question } from "../../contracts/purchasing/request.ts";
import { Amount, Name } from "../../contracts/values.ts";

/** Any subset of the output of `check --json`. Omitted fields are not compared. */
export const ExpectedResult = z
  .strictObject({
    questions: z.array(Question.partial()),
    drafts: z.array(DraftOrder.extend({ lines: z.array(DraftLine.partial()) }).partial()),
    baseNet: Amount.nullable(),
    verdict: Verdict.extend({ findings: z.array(Finding.partial({ message: true })) })
      .partial()
      .nullable(),
    approvers: z.array(ApprovalStep.extend({ people: z.array(Name) }).partial()),
    challenge: z.looseObject({ outcome: z.string() }).nullable(),
    budget: z.unknown(),
  })
  .partial();
export type ExpectedResult = z.infer<typeof ExpectedResult>;

/** Free text, and fields that vary with the date or between model runs. */
const IGNORED_FIELDS = new Set(
  "message text id choices because assumption evidence proposal debate budget".split(" "),
);
/** Fields where `"2"` equals `"2.0"`. Money amounts must have their currency's decimals. */
const NUMERIC_FIELDS = new Set(["quantity", "discount", "taxRate", "rate"]);

type Path = PropertyKey[];

const formatValue = (value: unknown): string => JSON.stringify(value) ?? "missing";

const formatFindingCodes = (findings: unknown): string =>
  [...new Set((findings as Finding[]).map(({ code }) => code))].toSorted().join(", ") || "none";

function isEqualValue(expected: unknown, actual: unknown, key: string): boolean {
  const isNumber = NUMERIC_FIELDS.has(key) && Amount.safeParse(actual).success;
  return isNumber ? new Big(actual as string).eq(expected as string) : expected === actual;
}

/**
 * Describes each path where `actual` differs from `expected`.
 * Findings are compared by code only, in any order.
 */
export function listMismatches(expected: unknown, actual: unknown, path: Path = []): string[] {
  const key = String(path.at(-1));
  const reportMismatch = (isMatch: boolean, actualText: string, expectedText: string): string[] =>
    isMatch ? [] : [`${formatFieldPath(path)}: ${actualText}, not ${expectedText}`];
  if (expected === undefined || IGNORED_FIELDS.has(key)) return [];
  if (expected === null || typeof expected !== "object")
    return reportMismatch(
      isEqualValue(expected, actual, key),
      formatValue(actual),
      formatValue(expected),
    );
  if (actual === null || typeof actual !== "object") return [`${formatFieldPath(path)} is missing`];
  if (key === "findings")
    return reportMismatch(
      formatFindingCodes(actual) === formatFindingCodes(expected),
      formatFindingCodes(actual),
      formatFindingCodes(expected),
    );
  if (!Array.isArray(expected)) {
    return Object.entries(expected).flatMap(([name, value]) =>
      listMismatches(value, (actual as Record<string, unknown>)[name], [...path, name]),
    );
  }
  const items = actual as unknown[];
  if (items.length !== expected.length)
    return reportMismatch(false, `there are ${items.length}`, String(expected.length));
  return expected.flatMap((item, index) => listMismatches(item, items[index], [...path, index]));
}

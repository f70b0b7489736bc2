// The contract of the intake agent, which parses a request or asks the requester questions.
import * as z from "zod";
import { GROUNDED_POSTCONDITION } from "../governance/compliance.ts";
import {
  Answers,
  createRequestInputSchema,
  MAX_CHECKED_LINES,
  PurchaseRequest,
  Question,
} from "../purchasing/request.ts";
import { IsoDate, Name } from "../values.ts";
import type { AgentEntry } from "./registry-entry.ts";

export const IntakeTask = z.strictObject({
  /** The request as it was submitted. */
  ask: createRequestInputSchema(MAX_CHECKED_LINES),
  answers: Answers,
  /** The requester's cost centre, the default for lines that name none. */
  costCentre: Name.optional(),
  today: IsoDate,
});
export type IntakeTask = z.infer<typeof IntakeTask>;

export const IntakeResult = z.union([
  z.strictObject({ request: PurchaseRequest }),
  z.strictObject({ questions: z.array(Question).min(1) }),
]);
export type IntakeResult = z.infer<typeof IntakeResult>;

const extractWords = (text: string): Set<string> =>
  new Set(text.toLowerCase().match(/[\p{L}\d]+/gu));

/**
 * Whether `result` derives from the input: submitted lines keep their count and unit prices, and
 * each line parsed from text has a SKU or shares a word with that text.
 */
function isTraceableToInput({ ask, answers }: IntakeTask, result: IntakeResult): boolean {
  if (!("request" in result)) return true;
  const { lines } = result.request;
  if (ask.lines) {
    const prices = lines.map((line) => (line.kind === "priced" ? line.unitPrice : undefined));
    const inputLines = ask.lines;
    return (
      inputLines.length === lines.length &&
      inputLines.every((line, index) => line.unitPrice === prices[index])
    );
  }
  const inputText = [ask.text, ...Object.values(answers)].join(" ").toLowerCase();
  // An answer to a `text-` question means that the requester confirmed a reworded line.
  const isConfirmed = Object.keys(answers).some((id) => id.startsWith("text-"));
  return lines.every(
    (line) =>
      isConfirmed ||
      ("sku" in line && line.sku !== undefined) ||
      ("description" in line &&
        [...extractWords(line.description)].some((word) => inputText.includes(word))),
  );
}

export const intakeAgent = {
  responsibility: "Turns what a person sent into a purchase request, or into questions",
  owner: "lead",
  skills: {
    "read-request": {
      version: 1,
      input: IntakeTask,
      output: IntakeResult,
      right: "request",
      tools: [],
      clauses: {
        traced: {
          description: "every line traces to the request",
          bound: 0.95,
          check: isTraceableToInput,
        },
        founded: GROUNDED_POSTCONDITION,
      },
    },
  },
  edges: [],
  reads: ["workspace"],
  timeoutSeconds: 30,
  concurrency: 20,
  maxTaskUsage: { tokens: 20_000, microdollars: 100_000 },
  fallback: "ask-requester",
} as const satisfies AgentEntry;

// Format 1 of inbox entries, which are history events too. Frozen.
import * as z from "zod";
import { LimitNameV1 } from "./governance.ts";
import { number, optionalString, string, strings } from "./primitives.ts";
import { AskedLineV1, AskV1, QuoteV1 } from "./requests.ts";
import { SupplierV1 } from "./suppliers.ts";

const inputFields = { by: string, at: string };
const decisionFields = { ...inputFields, revision: number, comment: optionalString };

/** The entries that hold request lines. */
export const RequestInputV1 = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.object({
      type: z.literal("submitted"),
      ...inputFields,
      ask: AskV1,
      file: z.object({ name: string, key: string }).optional(),
      bundle: string,
      day: string,
    }),
    z.object({
      type: z.literal("edited"),
      ...decisionFields,
      lines: z.array(AskedLineV1).optional(),
      neededBy: string.nullish(),
      reason: string.nullish(),
      singleSource: string.nullish(),
    }),
    z.object({
      type: z.literal("amended"),
      ...decisionFields,
      lines: z.array(AskedLineV1),
      bundle: string,
    }),
  ]),
);

export const SupplierInputV1 = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.object({
      type: z.literal("quote-entered"),
      ...decisionFields,
      supplier: string,
      quote: QuoteV1,
    }),
    z.object({ type: z.literal("vetted"), ...decisionFields, suppliers: strings }),
    z.object({ type: z.literal("hit-cleared"), ...decisionFields, hit: string, supplier: string }),
    z.object({
      type: z.literal("supplier-described"),
      ...decisionFields,
      supplier: string,
      details: SupplierV1,
    }),
  ]),
);

export const WorkflowInputV1 = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.object({
      type: z.literal("approved"),
      ...decisionFields,
      seal: string,
      steps: z.array(number),
      for: optionalString,
      reassignedBy: optionalString,
    }),
    z.object({ type: z.literal("rejected"), ...decisionFields }),
    z.object({ type: z.literal("sent-back"), ...decisionFields }),
    z.object({
      type: z.literal("reassigned"),
      ...decisionFields,
      step: number,
      role: string,
      to: string,
    }),
    z.object({ type: z.literal("answered"), ...inputFields, answers: z.record(string, string) }),
    z.object({ type: z.literal("cancelled"), ...inputFields, comment: optionalString }),
    z.object({
      type: z.literal("closed"),
      ...inputFields,
      number: string,
      supplier: string,
      currency: string,
      net: string,
    }),
    z.object({ type: z.literal("rechecked"), ...inputFields, bundle: string }),
    z.object({
      type: z.literal("resumed"),
      ...inputFields,
      limits: z.partialRecord(LimitNameV1.unwrap(), number),
      comment: optionalString,
    }),
  ]),
);

export const InputV1 = z.lazy(() =>
  z.discriminatedUnion("type", [RequestInputV1, SupplierInputV1, WorkflowInputV1]),
);

// A purchase request: as it is submitted, and as intake resolves it.
import * as z from "zod";
import {
  createTextSchema,
  Currency,
  Discount,
  IsoDate,
  Name,
  NonNegativeDecimal,
  PositiveDecimal,
  TaxRate,
} from "../values.ts";

/** The maximum number of lines in a request that becomes a job. */
export const MAX_LINES = 1000;
/** The maximum number of lines that `countersign check` accepts. */
export const MAX_CHECKED_LINES = 20_000;

/** A line as the requester submitted it. Intake asks about missing fields. */
export const RequestLineInput = z
  .strictObject({
    sku: Name.optional(),
    description: createTextSchema(1000).optional(),
    quantity: PositiveDecimal.optional(),
    unit: createTextSchema(40).optional(),
    unitPrice: NonNegativeDecimal.optional(),
    currency: Currency.optional(),
    supplier: Name.optional(),
    costCentre: Name.optional(),
    category: Name.optional(),
    tax: TaxRate.optional(),
    discount: Discount.optional(),
  })
  .refine((line) => line.sku ?? line.description, "needs a sku or a description");
export type RequestLineInput = z.infer<typeof RequestLineInput>;

export const createLineInputsSchema = (maxLines: number): z.ZodArray<typeof RequestLineInput> =>
  z
    .array(RequestLineInput)
    .min(1, "needs at least one line")
    .max(maxLines, `can't be over ${maxLines} lines`);

const RequestInput = z.strictObject({
  text: createTextSchema(100_000).optional(),
  lines: z.array(RequestLineInput).optional(),
  supplier: Name.optional(),
  currency: Currency.optional(),
  costCentre: Name.optional(),
  neededBy: IsoDate.optional(),
  reason: createTextSchema(2000).optional(),
  /** The justification for a single supplier, if the quotes rule requires several. */
  singleSource: createTextSchema(2000).optional(),
});
/** A request as it was submitted, with either `text` or `lines`. */
export type RequestInput = z.infer<typeof RequestInput>;

export const createRequestInputSchema = (maxLines: number): z.ZodType<RequestInput> =>
  RequestInput.extend({ lines: createLineInputsSchema(maxLines).optional() }).refine(
    (input) => (input.text === undefined) !== (input.lines === undefined),
    "needs either lines or text",
  );

export const Question = z.strictObject({
  id: z.string(),
  text: z.string(),
  /** Suggested answers, best first. Other answers may be valid too. */
  choices: z.array(z.strictObject({ answer: z.string(), label: z.string() })).optional(),
});
export type Question = z.infer<typeof Question>;

export const Answers = z.record(createTextSchema(100), createTextSchema(2000));
export type Answers = z.infer<typeof Answers>;

const commonLineFields = {
  quantity: PositiveDecimal,
  costCentre: Name,
  discount: Discount.optional(),
};

/** A fully resolved line. */
export const RequestLine = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("catalogue"),
    ...commonLineFields,
    sku: Name,
    supplier: Name.optional(),
    tax: TaxRate.optional(),
  }),
  z.strictObject({
    kind: z.literal("priced"),
    ...commonLineFields,
    sku: Name.optional(),
    description: z.string(),
    unit: z.string(),
    unitPrice: NonNegativeDecimal,
    currency: Currency,
    tax: TaxRate,
    /** A supplier id in the workspace, or the name of a supplier that is not in it. */
    supplier: Name,
    category: Name.optional(),
  }),
  z.strictObject({
    kind: z.literal("unsourced"),
    ...commonLineFields,
    quantity: PositiveDecimal.optional(),
    description: z.string(),
  }),
]);
export type RequestLine = z.infer<typeof RequestLine>;

export const PurchaseRequest = RequestInput.pick({
  neededBy: true,
  reason: true,
  singleSource: true,
}).extend({
  lines: z.array(RequestLine).min(1),
});
export type PurchaseRequest = z.infer<typeof PurchaseRequest>;

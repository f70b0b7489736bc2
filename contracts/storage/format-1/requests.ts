// Format 1 of requests and quotes. Frozen.
import * as z from "zod";
import { boolean, optionalString, string } from "./primitives.ts";

export const AskedLineV1 = z.lazy(() =>
  z.object({
    sku: optionalString,
    description: optionalString,
    quantity: optionalString,
    unit: optionalString,
    unitPrice: optionalString,
    currency: optionalString,
    supplier: optionalString,
    costCentre: optionalString,
    category: optionalString,
    tax: optionalString,
    discount: optionalString,
  }),
);

export const AskV1 = z.lazy(() =>
  z.object({
    text: optionalString,
    lines: z.array(AskedLineV1).optional(),
    supplier: optionalString,
    currency: optionalString,
    costCentre: optionalString,
    neededBy: optionalString,
    reason: optionalString,
    singleSource: optionalString,
  }),
);

export const QuestionV1 = z.lazy(() =>
  z.object({
    id: string,
    text: string,
    choices: z.array(z.object({ answer: string, label: string })).optional(),
  }),
);

const lineFields = { quantity: string, costCentre: string, discount: optionalString };

export const RequestLineV1 = z.lazy(() =>
  z.discriminatedUnion("kind", [
    z.object({
      kind: z.literal("catalogue"),
      ...lineFields,
      sku: string,
      supplier: optionalString,
      tax: optionalString,
    }),
    z.object({
      kind: z.literal("priced"),
      ...lineFields,
      sku: optionalString,
      description: string,
      unit: string,
      unitPrice: string,
      currency: string,
      tax: string,
      supplier: string,
      category: optionalString,
    }),
    z.object({
      kind: z.literal("unsourced"),
      ...lineFields,
      quantity: optionalString,
      description: string,
    }),
  ]),
);

export const PurchaseRequestV1 = z.lazy(() =>
  z.object({
    neededBy: optionalString,
    reason: optionalString,
    singleSource: optionalString,
    lines: z.array(RequestLineV1),
  }),
);

export const QuoteV1 = z.lazy(() =>
  z.object({
    reference: optionalString,
    currency: string,
    validUntil: string,
    lines: z.array(z.object({ item: string, quantity: string, unitPrice: string })),
  }),
);

export const QuoteReceiptV1 = z.lazy(() =>
  z.object({
    address: string,
    messageId: string,
    at: string,
    cardVersion: optionalString,
    task: optionalString,
    state: optionalString,
    digest: optionalString,
  }),
);

export const JudgedQuoteV1 = z.lazy(() =>
  z.object({
    supplier: string,
    supplierName: string,
    rejected: optionalString,
    enteredBy: optionalString,
    reference: optionalString,
    currency: optionalString,
    validUntil: optionalString,
    lines: z.array(
      z.object({
        item: string,
        quantity: string,
        unitPrice: string,
        net: string,
        baseNet: optionalString,
        chosen: boolean,
      }),
    ),
    receipt: QuoteReceiptV1.optional(),
  }),
);

// Format 1 of drafts, and of what is judged and signed about them. Frozen.
import * as z from "zod";
import { boolean, number, optionalString, string, strings } from "./primitives.ts";

export const PriceSourceV1 = z.lazy(() =>
  z.discriminatedUnion("kind", [
    z.object({
      kind: z.literal("catalogue"),
      fromQuantity: optionalString,
      validUntil: optionalString,
    }),
    z.object({
      kind: z.literal("quote"),
      reference: optionalString,
      validUntil: optionalString,
      enteredBy: optionalString,
    }),
    z.object({ kind: z.literal("request") }),
    z.object({ kind: z.literal("freight") }),
  ]),
);

export const DraftLineV1 = z.lazy(() =>
  z.object({
    sku: optionalString,
    description: string,
    quantity: string,
    raised: z.object({ from: string, because: string }).optional(),
    unit: string,
    unitPrice: string,
    discount: optionalString,
    taxRate: string,
    net: string,
    costCentre: string,
    category: optionalString,
    source: PriceSourceV1,
  }),
);

export const DraftOrderV1 = z.lazy(() =>
  z.object({
    supplier: string,
    supplierName: string,
    currency: string,
    rate: optionalString,
    lines: z.array(DraftLineV1),
    net: string,
    tax: string,
    total: string,
  }),
);

export const FindingV1 = z.lazy(() =>
  z.object({
    code: z.enum([
      "over-budget",
      "no-rate",
      "no-approver",
      "needs-sourcing",
      "supplier-blocked",
      "supplier-not-in-erp",
      "sanctions-match",
      "order-closed",
      "totals-wrong",
      "sanctions-possible",
      "supplier-new",
      "supplier-unverified",
      "price-expired",
      "price-unusual",
      "price-changed",
      "quote-rejected",
      "quotes-missing",
      "quantity-raised",
      "duplicate",
      "split",
    ]),
    message: string,
    supplier: optionalString,
  }),
);

export const ApprovalStepV1 = z.lazy(() => z.object({ role: string, costCentre: optionalString }));

export const SealV1 = z.lazy(() =>
  z.object({
    job: string,
    revision: number,
    drafts: z.record(string, string),
    steps: number,
    possibleHits: strings,
  }),
);

export const OpinionV1 = z.lazy(() =>
  z.discriminatedUnion("outcome", [
    z.object({
      outcome: z.literal("challenged"),
      kind: z.enum(["cheaper-supplier", "price-break", "last-price", "open-order"]),
      assumption: string,
      evidence: string,
      proposal: string,
      saving: optionalString,
      conviction: number,
    }),
    z.object({ outcome: z.literal("no-objection") }),
  ]),
);

export const SpeechV1 = z.lazy(() =>
  z.object({ defends: string, concedes: string, yields: boolean }),
);

export const DebateV1 = z.lazy(() =>
  z.object({ rounds: z.array(z.object({ objection: SpeechV1, draft: SpeechV1 })) }),
);

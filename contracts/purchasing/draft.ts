// Draft orders, policy's verdict on them, and the payload that approvers sign.
import * as z from "zod";
import { Amount, Currency, Digest, IsoDate, Name } from "../values.ts";
import { ScreeningResult } from "./screening.ts";

/** The origin of a line's price, which is shown to approvers. */
export const PriceSource = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("catalogue"),
    fromQuantity: Amount.optional(),
    validUntil: IsoDate.optional(),
  }),
  z.strictObject({
    kind: z.literal("quote"),
    reference: z.string().optional(),
    validUntil: IsoDate.optional(),
    /** The buyer who entered the quote, if it did not come from the supplier's agent. */
    enteredBy: Name.optional(),
  }),
  z.strictObject({ kind: z.literal("request") }),
  z.strictObject({ kind: z.literal("freight") }),
]);
export type PriceSource = z.infer<typeof PriceSource>;

export const DraftLine = z.strictObject({
  sku: z.string().optional(),
  description: z.string(),
  quantity: Amount,
  /** Set if a pack size or a minimum raised `quantity`: the requested quantity, and the cause. */
  raised: z.strictObject({ from: Amount, because: z.string() }).optional(),
  unit: z.string(),
  unitPrice: Amount,
  /** A percentage. */
  discount: Amount.optional(),
  /** A percentage. */
  taxRate: Amount,
  net: Amount,
  costCentre: Name,
  category: z.string().optional(),
  source: PriceSource,
});
export type DraftLine = z.infer<typeof DraftLine>;

/** A proposed order for one supplier, in one currency. */
export const DraftOrder = z.strictObject({
  supplier: Name,
  supplierName: Name,
  currency: Currency,
  /** The value of one unit of `currency` in the company's. Absent if the workspace has no rate. */
  rate: Amount.optional(),
  lines: z.array(DraftLine).min(1),
  net: Amount,
  tax: Amount,
  total: Amount,
});
export type DraftOrder = z.infer<typeof DraftOrder>;

/** The effect of each finding on the verdict. */
export const FINDING_SEVERITY = {
  "over-budget": "block",
  "no-rate": "block",
  "no-approver": "block",
  "needs-sourcing": "block",
  "supplier-blocked": "block",
  "supplier-not-in-erp": "block",
  "sanctions-match": "block",
  "order-closed": "block",
  "totals-wrong": "block",
  "sanctions-possible": "review",
  "supplier-new": "review",
  "supplier-unverified": "review",
  "price-expired": "review",
  "price-unusual": "review",
  "price-changed": "review",
  "quote-rejected": "review",
  "quotes-missing": "review",
  "quantity-raised": "review",
  duplicate: "review",
  split: "review",
} as const;
export type FindingCode = keyof typeof FINDING_SEVERITY;

export const Finding = z.strictObject({
  code: z.enum(Object.keys(FINDING_SEVERITY) as FindingCode[]),
  message: z.string(),
  supplier: Name.optional(),
});
export type Finding = z.infer<typeof Finding>;

export const Verdict = z.strictObject({
  outcome: z.enum(["pass", "review", "block"]),
  findings: z.array(Finding),
});
export type Verdict = z.infer<typeof Verdict>;

/** An approval that a draft requires. The eligible signers are resolved at signing time. */
export const ApprovalStep = z.strictObject({
  role: z.string(),
  /** The budget's cost centre, for a `budget-owner` step. */
  costCentre: Name.optional(),
});
export type ApprovalStep = z.infer<typeof ApprovalStep>;

/** An approval `step` (1-based) that the procurement lead has reassigned to one person. */
export const StepReassignment = z.strictObject({
  step: z.int(),
  role: z.string(),
  to: Name,
  by: Name,
});
export type StepReassignment = z.infer<typeof StepReassignment>;

export const PolicyVerdict = z.strictObject({
  verdict: Verdict,
  steps: z.array(ApprovalStep).min(1),
  /** The request's total net in the company's currency. Absent if an exchange rate is missing. */
  baseNet: Amount.optional(),
  screening: ScreeningResult,
  /** A copy of the settings that the verdict was based on. Only auditors read it. */
  rules: z.record(z.string(), z.unknown()),
});
export type PolicyVerdict = z.infer<typeof PolicyVerdict>;

/** The payload that an approver signs. An approval stores its digest, and covers no other. */
export const ApprovalPayload = z.strictObject({
  job: z.string(),
  revision: z.int(),
  /** Each draft's digest, by its currency and supplier. */
  drafts: z.record(z.string(), Digest),
  steps: z.int().min(1),
  /** Suppliers whose possible sanctions hit the approvers were shown. */
  possibleHits: z.array(Name),
});
export type ApprovalPayload = z.infer<typeof ApprovalPayload>;

/** An earlier request by the same person, with the fields that duplicate and split detection use. */
export const PastRequest = z.strictObject({
  id: z.string(),
  day: IsoDate,
  drafts: z.array(z.strictObject({ supplier: Name, baseNet: Amount, goods: z.string() })),
});
export type PastRequest = z.infer<typeof PastRequest>;

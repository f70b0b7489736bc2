// Format 1 of history records. Events are grouped so that a later format can reuse a group. Frozen.
import * as z from "zod";
import { ApprovalStepV1, DebateV1, DraftOrderV1, FindingV1, OpinionV1 } from "./drafts.ts";
import { HoldV1, WorkEventV1 } from "./governance.ts";
import { InputV1 } from "./inbox.ts";
import { OrderV1 } from "./orders.ts";
import { number, optionalString, optionalTrue, string } from "./primitives.ts";
import {
  JudgedQuoteV1,
  PurchaseRequestV1,
  QuestionV1,
  QuoteReceiptV1,
  QuoteV1,
} from "./requests.ts";
import { ScreeningResultV1, SupplierRiskReportV1 } from "./suppliers.ts";

export const IntakeEventV1 = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("asked"), questions: z.array(QuestionV1) }),
    z.object({ type: z.literal("understood"), request: PurchaseRequestV1 }),
  ]),
);

export const SupplierEventV1 = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("researched"), report: SupplierRiskReportV1 }),
    z.object({
      type: z.literal("quoted"),
      supplier: string,
      quote: QuoteV1.optional(),
      failure: optionalString,
      receipt: QuoteReceiptV1.optional(),
    }),
    z.object({ type: z.literal("quote-cancelled"), supplier: string }),
    z.object({ type: z.literal("looked-up"), supplier: string, refused: optionalString }),
  ]),
);

export const DraftedEventV1 = z.lazy(() =>
  z.object({
    type: z.literal("drafted"),
    drafts: z.array(DraftOrderV1),
    quotes: z.array(JudgedQuoteV1).optional(),
  }),
);

export const CheckEventV1 = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.object({
      type: z.literal("judged"),
      verdict: z.object({
        outcome: z.enum(["pass", "review", "block"]),
        findings: z.array(FindingV1),
      }),
      steps: z.array(ApprovalStepV1),
      baseNet: optionalString,
      screening: ScreeningResultV1,
      rules: z.record(string, z.unknown()),
    }),
    z.object({ type: z.literal("challenged"), opinion: OpinionV1 }),
    z.object({ type: z.literal("argued"), debate: DebateV1 }),
    z.object({
      type: z.literal("budgeted"),
      lines: z.array(z.object({ costCentre: string, amount: string, left: string })),
      findings: z.array(FindingV1),
      shadow: optionalTrue,
    }),
  ]),
);

export const OrderEventV1 = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("placed"), order: OrderV1 }),
    z.object({
      type: z.literal("changed"),
      supplier: string,
      currency: string,
      order: OrderV1.optional(),
      refused: optionalString,
    }),
  ]),
);

export const LifecycleEventV1 = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("started"), execution: number }),
    z.object({ type: z.literal("nudged"), stage: z.enum(["asked", "reminded", "escalated"]) }),
    z.object({ type: z.literal("earmarked") }),
    z.object({ type: z.literal("held"), hold: HoldV1 }),
    z.object({ type: z.literal("released") }),
    z.object({
      type: z.literal("finished"),
      status: z.enum(["ordered", "rejected", "cancelled"]),
      committed: z.array(z.object({ costCentre: string, amount: string })),
    }),
  ]),
);

export const JobEventV1 = z.lazy(() =>
  z.discriminatedUnion("type", [
    InputV1,
    WorkEventV1,
    IntakeEventV1,
    SupplierEventV1,
    DraftedEventV1,
    CheckEventV1,
    OrderEventV1,
    LifecycleEventV1,
  ]),
);

export const HistoryRecordV1 = z.lazy(() =>
  z.object({
    format: number,
    job: string,
    seq: number,
    at: string,
    previous: string.nullable(),
    events: z.array(JobEventV1),
  }),
);

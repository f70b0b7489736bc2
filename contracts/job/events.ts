// The events of a job's history. The job's state is computed by reducing them.
import * as z from "zod";
import { Debate, Opinion } from "../agents/contrarian.ts";
import { EvaluatedQuote, QuoteTaskResult } from "../agents/quote.ts";
import { SupplierRiskReport } from "../agents/research.ts";
import { GovernanceEvent, Hold } from "../governance/state.ts";
import { DraftOrder, Finding, PolicyVerdict } from "../purchasing/draft.ts";
import { Order, OrderChange, SupplierLookupResult } from "../purchasing/order.ts";
import { PurchaseRequest, Question } from "../purchasing/request.ts";
import { Amount, Digest, Name, Timestamp } from "../values.ts";
import { JobInput } from "./inputs.ts";

/** The `amount` that a request draws from one cost centre, and the balance that would be `left`. */
export const BudgetLine = z.strictObject({ costCentre: Name, amount: Amount, left: Amount });
export type BudgetLine = z.infer<typeof BudgetLine>;

export const FinalStatus = z.enum(["ordered", "rejected", "cancelled"]);
export type FinalStatus = z.infer<typeof FinalStatus>;

/** The reminder stage of an unsigned approval step. */
export const ReminderStage = z.enum(["asked", "reminded", "escalated"]);
export type ReminderStage = z.infer<typeof ReminderStage>;

export const JobEvent = z.discriminatedUnion("type", [
  ...JobInput.options,
  ...GovernanceEvent.options,
  z.strictObject({ type: z.literal("started"), execution: z.int() }),
  z.strictObject({ type: z.literal("asked"), questions: z.array(Question) }),
  z.strictObject({ type: z.literal("understood"), request: PurchaseRequest }),
  z.strictObject({ type: z.literal("researched"), report: SupplierRiskReport }),
  QuoteTaskResult.extend({ type: z.literal("quoted") }),
  /** A best-effort cancellation of the quote request was sent to `supplier`. */
  z.strictObject({ type: z.literal("quote-cancelled"), supplier: Name }),
  z.strictObject({
    type: z.literal("drafted"),
    drafts: z.array(DraftOrder),
    quotes: z.array(EvaluatedQuote).optional(),
  }),
  SupplierLookupResult.extend({ type: z.literal("looked-up") }),
  PolicyVerdict.extend({ type: z.literal("judged") }),
  z.strictObject({ type: z.literal("challenged"), opinion: Opinion }),
  z.strictObject({ type: z.literal("argued"), debate: Debate }),
  /** The budget is reserved, unless this or an earlier finding blocks the draft. */
  z.strictObject({
    type: z.literal("budgeted"),
    lines: z.array(BudgetLine),
    findings: z.array(Finding),
    /** A cost centre is at the shadow stage, so the job is only measured and does not proceed. */
    shadow: z.literal(true).optional(),
  }),
  /** The pending approval step reached the reminder stage `stage`. */
  z.strictObject({ type: z.literal("nudged"), stage: ReminderStage }),
  z.strictObject({ type: z.literal("placed"), order: Order }),
  /** The result of amending, withdrawing or closing an order. */
  OrderChange.extend({ type: z.literal("changed") }),
  /** Each of the job's cost centres has a reservation, against which order changes are settled. */
  z.strictObject({ type: z.literal("earmarked") }),
  z.strictObject({ type: z.literal("held"), hold: Hold }),
  z.strictObject({ type: z.literal("released") }),
  /** The budgets are reconciled with the orders, and no work remains. */
  z.strictObject({
    type: z.literal("finished"),
    status: FinalStatus,
    committed: z.array(BudgetLine.omit({ left: true })),
  }),
]);
export type JobEvent = z.infer<typeof JobEvent>;

/** The events of one step of a job. Writing the record is the step's checkpoint. */
export const HistoryRecord = z.strictObject({
  /** The storage format. On read, `events` are upcast to the current format. */
  format: z.int().min(1),
  job: z.string(),
  seq: z.int(),
  at: Timestamp,
  /** The hash of the previous record. */
  previous: Digest.nullable(),
  events: z.array(JobEvent).min(1),
});
export type HistoryRecord = z.infer<typeof HistoryRecord>;

/** `hash` is the SHA-256 of the stored record, as canonical JSON. */
export type ChainedRecord = HistoryRecord & { hash: string };

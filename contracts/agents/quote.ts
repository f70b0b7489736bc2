// The contract of the quote agent, which requests prices from suppliers' agents over A2A.
import * as z from "zod";
import { ResumeState } from "../governance/envelope.ts";
import { MAX_LINES } from "../purchasing/request.ts";
import {
  Amount,
  createTextSchema,
  Currency,
  Digest,
  IsoDate,
  Name,
  NonNegativeDecimal,
  PositiveDecimal,
  Timestamp,
} from "../values.ts";
import { getSupplierSecretName } from "../workspace/secrets.ts";
import type { AgentEntry } from "./registry-entry.ts";

/** A line's sku, or its description if it has none. */
export const QuoteItem = createTextSchema(1000);

/** The only data that is sent to a supplier. */
export const QuoteRequest = z.strictObject({
  currency: Currency,
  lines: z
    .array(z.strictObject({ item: QuoteItem, quantity: PositiveDecimal, unit: z.string() }))
    .min(1)
    .max(MAX_LINES),
});
export type QuoteRequest = z.infer<typeof QuoteRequest>;

/** Prices are before tax and after any discount. No field admits free text from the supplier. */
export const Quote = z.strictObject({
  reference: z
    .string()
    .regex(/^[\w#./-]{1,40}$/, "must be up to 40 letters, digits and # . / _ -")
    .optional(),
  currency: Currency,
  validUntil: IsoDate,
  lines: z
    .array(
      z.strictObject({ item: QuoteItem, quantity: PositiveDecimal, unitPrice: NonNegativeDecimal }),
    )
    .min(1)
    .max(MAX_LINES),
});
export type Quote = z.infer<typeof Quote>;

export const QuoteTask = z.strictObject({
  supplier: Name,
  /** Identical on every attempt, so that the supplier can deduplicate retries. */
  messageId: z.string(),
  request: QuoteRequest,
});
export type QuoteTask = z.infer<typeof QuoteTask>;

/** The record of an exchange with a supplier's agent. An incomplete one lacks the later fields. */
export const QuoteReceipt = z.strictObject({
  address: z.string(),
  messageId: z.string(),
  at: Timestamp,
  cardVersion: z.string().optional(),
  /** The supplier's task id. `state` is that task's last observed state. */
  task: z.string().optional(),
  state: z.string().optional(),
  /** The digest of the quote as it was received. */
  digest: Digest.optional(),
});
export type QuoteReceipt = z.infer<typeof QuoteReceipt>;

/** A supplier's unevaluated `quoteAgent`, or a `failure`. Without `receipt`, no request was sent. */
export const QuoteTaskResult = z.strictObject({
  supplier: Name,
  quote: Quote.optional(),
  failure: z.string().max(2500).optional(),
  receipt: QuoteReceipt.optional(),
});
export type QuoteTaskResult = z.infer<typeof QuoteTaskResult>;

/** An evaluated quote: one column of the quote comparison. */
export const EvaluatedQuote = z.strictObject({
  supplier: Name,
  supplierName: Name,
  /** The reason that the quote was rejected, if it was. */
  rejected: z.string().optional(),
  /** The buyer who entered the quote, if it did not come from the supplier's agent. */
  enteredBy: Name.optional(),
  reference: z.string().optional(),
  currency: Currency.optional(),
  validUntil: IsoDate.optional(),
  lines: z.array(
    z.strictObject({
      item: QuoteItem,
      quantity: Amount,
      unitPrice: Amount,
      net: Amount,
      /** In the company's currency. Absent if the workspace has no rate. */
      baseNet: Amount.optional(),
      /** Whether the draft buys the item from this supplier at this price. */
      chosen: z.boolean(),
    }),
  ),
  receipt: QuoteReceipt.optional(),
});
export type EvaluatedQuote = z.infer<typeof EvaluatedQuote>;

export const quoteAgent = {
  responsibility: "Asks a supplier's own agent for its prices, over A2A",
  owner: "lead",
  skills: {
    "get-quote": {
      version: 1,
      input: QuoteTask,
      output: QuoteTaskResult,
      right: "request",
      tools: [],
      clauses: {
        receipted: {
          description:
            "a quote comes with the receipt of its own enquiry, and no quote with a reason",
          bound: 0.95,
          check: ({ messageId }: QuoteTask, response: QuoteTaskResult) =>
            response.quote
              ? response.receipt?.messageId === messageId
              : response.failure !== undefined,
        },
      },
    },
    "cancel-quote": {
      version: 1,
      input: z.strictObject({ supplier: Name, memo: ResumeState }),
      output: z.strictObject({ supplier: Name }),
      right: "request",
      tools: [],
    },
  },
  edges: [],
  reads: ["workspace"],
  secrets: [getSupplierSecretName("*")],
  // Covers one exchange and one cancellation. Waits for a slow supplier happen between tasks.
  timeoutSeconds: 60,
  concurrency: 20,
  maxTaskUsage: { a2aTasks: 1 },
  fallback: "catalogue-price",
} as const satisfies AgentEntry;

// The views that `countersign check` prints and that the API returns.
import * as z from "zod";
import { Challenge } from "../agents/contrarian.ts";
import { EvaluatedQuote } from "../agents/quote.ts";
import { SupplierRiskReport } from "../agents/research.ts";
import { Hold, Switch } from "../governance/state.ts";
import { BudgetLine } from "../job/events.ts";
import { JobStatus } from "../job/summary.ts";
import { ApprovalStep, DraftOrder, Verdict } from "../purchasing/draft.ts";
import { Order } from "../purchasing/order.ts";
import { Question } from "../purchasing/request.ts";
import { ScreeningResult } from "../purchasing/screening.ts";
import { Amount, Digest, Name, Timestamp } from "../values.ts";
import { Supplier } from "../workspace/tables.ts";

export const DraftReport = z.object({
  drafts: z.array(DraftOrder),
  baseNet: Amount.nullable(),
  verdict: Verdict.nullable(),
  /** Advisory only. It is present whenever `verdict` is. */
  challenge: Challenge.nullable(),
  /** In signing order. */
  approvers: z.array(
    z.object({
      ...ApprovalStep.shape,
      people: z.array(Name),
      signed: z
        .object({
          by: Name,
          for: Name.optional(),
          reassignedBy: Name.optional(),
          at: Timestamp,
          comment: z.string().optional(),
        })
        .optional(),
    }),
  ),
  questions: z.array(Question),
  budget: z.array(BudgetLine),
});
export type DraftReport = z.infer<typeof DraftReport>;

export const ProposedSupplier = z.object({
  supplier: Name,
  by: Name,
  details: Supplier,
  report: SupplierRiskReport,
  /** The digest that a second person sends back to approve these details. */
  seal: Digest,
  signers: z.array(Name),
});
export type ProposedSupplier = z.infer<typeof ProposedSupplier>;

export const RequestView = z.object({
  id: z.string(),
  title: z.string(),
  status: JobStatus,
  reason: z.string().nullable(),
  hold: Hold.optional(),
  revision: z.int(),
  requester: Name,
  submittedAt: Timestamp,
  waitingOn: z.array(Name),
  /** The digest of the current `ApprovalPayload`. */
  seal: Digest.optional(),
  ...DraftReport.shape,
  suppliers: z.array(SupplierRiskReport),
  /** The new suppliers that need a buyer's review before approval starts. */
  toVet: z.array(Name),
  /** The constrained agents whose results a buyer must confirm before approval starts. */
  toConfirm: z.array(z.string()),
  screening: ScreeningResult.optional(),
  /** New suppliers whose details await a second person, who approves by sending back `seal`. */
  proposedSuppliers: z.array(ProposedSupplier),
  quotes: z.array(EvaluatedQuote),
  orders: z.array(Order),
  usage: z.object({ tokens: z.int(), toolCalls: z.int() }),
});
export type RequestView = z.infer<typeof RequestView>;

export const RequestListName = z.enum(["mine", "to-sign", "held", "stopped", "all"]);

/** A request as lists show it. */
export const RequestItem = RequestView.pick({
  id: true,
  title: true,
  status: true,
  reason: true,
  revision: true,
  requester: true,
  submittedAt: true,
  baseNet: true,
  waitingOn: true,
});
export type RequestItem = z.infer<typeof RequestItem>;

export const BudgetView = z.object({
  costCentre: Name,
  from: z.string().optional(),
  until: z.string().optional(),
  amount: Amount,
  reserved: Amount,
  committed: Amount,
  available: Amount,
});
export type BudgetView = z.infer<typeof BudgetView>;

export const SwitchView = Switch.partial().extend({ target: z.string(), stopped: z.boolean() });
export type SwitchView = z.infer<typeof SwitchView>;

export const SupplierAgentView = z.object({
  supplier: Name,
  supplierName: Name,
  address: z.string(),
  status: z.enum(["listed", "de-listed", "stopped"]),
  /** The number of quote requests sent. `valid` is the number that returned a valid quote. */
  asked: z.int(),
  valid: z.int(),
});
export type SupplierAgentView = z.infer<typeof SupplierAgentView>;

/** One page of a list. Pass `next` as `?next=` to get the following page. */
export interface Page<T> {
  items: T[];
  next?: string;
}

/** Returns the 1-based number of the first unsigned step. */
export const getNextStepNumber = ({ approvers }: Pick<RequestView, "approvers">): number =>
  approvers.findIndex(({ signed }) => !signed) + 1;

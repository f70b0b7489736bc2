// The contract of the policy agent, which evaluates drafts and determines the approval steps.
import * as z from "zod";
import {
  DraftOrder,
  FINDING_SEVERITY,
  PastRequest,
  PolicyVerdict,
  StepReassignment,
} from "../purchasing/draft.ts";
import { SupplierLookupResult } from "../purchasing/order.ts";
import { Amount, Currency, IsoDate, Name } from "../values.ts";
import { EvaluatedQuote } from "./quote.ts";
import type { AgentEntry } from "./registry-entry.ts";
import { SupplierRiskReport } from "./research.ts";

export const PolicyTask = z.strictObject({
  drafts: z.array(DraftOrder),
  /** The drafts of orders that are closed, which an amendment can't change. */
  closed: z.array(DraftOrder),
  /** The price of each catalogue item in the previous revision. */
  earlier: z.array(
    z.strictObject({ sku: Name, quantity: Amount, unitPrice: Amount, currency: Currency }),
  ),
  /** Requested items that have no supplier or price. */
  unsourced: z.array(z.string()),
  singleSource: z.string().optional(),
  reports: z.array(SupplierRiskReport),
  quotes: z.array(EvaluatedQuote).optional(),
  lookups: z.array(SupplierLookupResult).optional(),
  past: z.array(PastRequest),
  requester: Name.optional(),
  editors: z.array(Name),
  handovers: z.array(StepReassignment).optional(),
  /** The request's date, which selects the prices and budgets that apply. */
  day: IsoDate,
  today: IsoDate,
});
export type PolicyTask = z.infer<typeof PolicyTask>;

function isVerdictConsistent({ unsourced }: PolicyTask, { verdict }: PolicyVerdict): boolean {
  const { outcome, findings } = verdict;
  const mustBlock =
    unsourced.length > 0 || findings.some(({ code }) => FINDING_SEVERITY[code] === "block");
  return outcome === (mustBlock ? "block" : findings.length > 0 ? "review" : "pass");
}

export const policyAgent = {
  responsibility: "Recomputes a draft, judges it, and names the signatures that it needs",
  owner: "finance",
  skills: {
    "judge-draft": {
      version: 1,
      input: PolicyTask,
      output: PolicyVerdict,
      right: "request",
      tools: [],
      clauses: {
        consistent: {
          description: "a verdict is that of its worst finding, and a line with no price blocks",
          bound: 0.98,
          check: isVerdictConsistent,
        },
      },
    },
  },
  edges: [],
  reads: ["workspace", "lists"],
  timeoutSeconds: 60,
  concurrency: 20,
  maxTaskUsage: {},
  fallback: "hold",
} as const satisfies AgentEntry;

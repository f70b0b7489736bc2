// The contract of the contrarian agent, which challenges a draft before it is approved.
import * as z from "zod";
import { GROUNDED_POSTCONDITION } from "../governance/compliance.ts";
import { DECISION_TIERS } from "../governance/decision-tiers.ts";
import { DraftOrder } from "../purchasing/draft.ts";
import { PurchaseRequest } from "../purchasing/request.ts";
import { Amount, Currency, IsoDate } from "../values.ts";
import type { AgentEntry } from "./registry-entry.ts";

/**
 * A line of a past request: item hash, quantity, unit price less discount, currency and status. It
 * is a tuple because summary rows are billed by the kilobyte.
 */
export const PastLine = z.tuple([
  z.string(),
  Amount,
  Amount,
  Currency,
  z.enum(["asked", "placed", "closed"]),
]);
export type PastLine = z.infer<typeof PastLine>;

export const ChallengeTask = z.strictObject({
  request: PurchaseRequest,
  /** Excludes the drafts of closed orders, which are immutable. */
  drafts: z.array(DraftOrder),
  /** The requester's other requests, without anything that identifies them. */
  past: z.array(z.strictObject({ day: IsoDate, lines: z.array(PastLine) })),
  day: IsoDate,
});
export type ChallengeTask = z.infer<typeof ChallengeTask>;

const Sentence = z.string().max(600);

export const Objection = z.strictObject({
  outcome: z.literal("challenged"),
  kind: z.enum(["cheaper-supplier", "price-break", "last-price", "open-order"]),
  /** The assumption in the draft that the objection disputes. */
  assumption: Sentence,
  evidence: Sentence,
  proposal: Sentence,
  /** How much `proposal` reduces the request's net, in the company's currency, if known. */
  saving: Amount.optional(),
  /** The strength of the objection, from 0 to 100. */
  conviction: z.int().min(0).max(100),
});
export type Objection = z.infer<typeof Objection>;

export const Opinion = z.discriminatedUnion("outcome", [
  Objection,
  z.strictObject({ outcome: z.literal("no-objection") }),
]);
export type Opinion = z.infer<typeof Opinion>;

export const DebateTask = z.strictObject({
  objection: Objection,
  /** A short summary of the draft: its purpose, its most expensive lines and its findings. */
  draft: z.array(Sentence).max(20),
});
export type DebateTask = z.infer<typeof DebateTask>;

const DebatePoint = z.string().trim().min(1).max(240);

export const DebateStatement = z.strictObject({
  defends: DebatePoint,
  concedes: DebatePoint,
  yields: z.boolean(),
});
export type DebateStatement = z.infer<typeof DebateStatement>;

/** Model-generated arguments for each side. `rounds` is empty if the debate could not run. */
export const Debate = z.strictObject({
  rounds: z
    .array(z.strictObject({ objection: DebateStatement, draft: DebateStatement }))
    .max(DECISION_TIERS.tactical.rounds),
});
export type Debate = z.infer<typeof Debate>;

/** The contrarian's opinion as approvers see it, or `not-challenged` if it gave none. */
export const Challenge = z.discriminatedUnion("outcome", [
  Objection.extend({ debate: Debate.optional() }),
  z.strictObject({ outcome: z.enum(["no-objection", "not-challenged"]) }),
]);
export type Challenge = z.infer<typeof Challenge>;

export const contrarianAgent = {
  responsibility: "Forms its own proposal from the request, and names a draft's weakest assumption",
  owner: "lead",
  skills: {
    "challenge-draft": {
      version: 1,
      input: ChallengeTask,
      output: Opinion,
      right: "request",
      tools: [],
      clauses: {
        evidenced: {
          description: "an objection has evidence and a proposal",
          bound: 0.9,
          check: (_: ChallengeTask, opinion: Opinion) =>
            opinion.outcome === "no-objection" || (!!opinion.evidence && !!opinion.proposal),
        },
      },
    },
    "argue-objection": {
      version: 1,
      input: DebateTask,
      output: Debate,
      right: "request",
      tools: [],
      clauses: { founded: { ...GROUNDED_POSTCONDITION, bound: 0.9 } },
    },
  },
  edges: [],
  reads: ["workspace"],
  timeoutSeconds: 60,
  concurrency: 20,
  maxTaskUsage: { tokens: 20_000, microdollars: 100_000 },
  fallback: "not-challenged",
} as const satisfies AgentEntry;

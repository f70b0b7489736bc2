// A job's in-memory state. It is never stored: the reducer rebuilds it from the job's events.
import type { Debate, Opinion } from "../../../contracts/agents/contrarian.ts";
import type { EvaluatedQuote } from "../../../contracts/agents/quote.ts";
import type { SupplierRiskReport } from "../../../contracts/agents/research.ts";
import type { Hold } from "../../../contracts/governance/state.ts";
import type { BudgetLine, FinalStatus, ReminderStage } from "../../../contracts/job/events.ts";
import type { ApprovedInput, JobInput, SubmittedInput } from "../../../contracts/job/inputs.ts";
import type {
  ApprovalStep,
  DraftOrder,
  StepReassignment,
  Verdict,
} from "../../../contracts/purchasing/draft.ts";
import type {
  Order,
  OrderChange,
  SupplierLookupResult,
} from "../../../contracts/purchasing/order.ts";
import type {
  Answers,
  PurchaseRequest,
  Question,
  RequestInput,
} from "../../../contracts/purchasing/request.ts";
import type { ScreeningResult } from "../../../contracts/purchasing/screening.ts";
import { INITIAL_TASK_STATE, type JobTaskState } from "../../governance/task-state.ts";
import type { QuoteResponse } from "../supplier/quotes.ts";

/** The state that is derived from the request. Any change to the request resets all of it. */
interface Revision {
  questions: Question[];
  request?: PurchaseRequest;
  /** At most one raw response per supplier. Manually entered quotes survive a new revision. */
  quotes: QuoteResponse[];
  drafts?: DraftOrder[];
  comparison: EvaluatedQuote[];
  lookups: SupplierLookupResult[];
  verdict?: Verdict;
  /** The contrarian agent's opinion. It is displayed, but does not affect the verdict. */
  opinion?: Opinion;
  debate?: Debate;
  screening?: ScreeningResult;
  steps: ApprovalStep[];
  /** Reassignments of approval steps, oldest first. */
  handovers: StepReassignment[];
  /** The net amount of all drafts, in the company's currency. */
  baseNet?: string;
  budget?: BudgetLine[];
  /** Whether the job was at the `shadow` rollout stage when the budget step ran. */
  isShadow: boolean;
  /** Whether a buyer has accepted the revision's risky new suppliers. */
  isBuyerReviewed: boolean;
  signatures: ApprovedInput[];
  /** When approval of the current step was first requested. */
  askedAt?: string;
  /** Whether the current step has had a reminder or an escalation. */
  stage: ReminderStage;
  /** Whether the ERP may have received a call for this revision. */
  hasStartedOrdering: boolean;
  hold?: Hold;
}

export interface Job extends Revision {
  id: string;
  requester: string;
  submittedAt: string;
  /** The request's date, which selects prices and budget periods. */
  day: string;
  /** The id of the workspace snapshot that the job runs on. */
  bundle: string;
  /** The sequence number of the latest state machine execution, or 0 before the first. */
  execution: number;
  /** The inbox entries applied so far. */
  inputs: JobInput[];

  revision: number;
  /** The request as submitted, with any edits applied. */
  ask: RequestInput;
  answers: Answers;
  /** The ids of the people, other than the requester, who changed the draft. */
  editors: string[];
  /** The drafts before the last change. */
  earlierDrafts?: DraftOrder[];
  /** The blocked drafts that are being rechecked. A different result starts a new revision. */
  draftsBeforeRecheck?: DraftOrder[];
  reports: SupplierRiskReport[];
  /** The constrained agents whose results no person has confirmed yet. */
  unconfirmedAgents: string[];
  /** Every cost centre that any revision used, and that may therefore have a reservation. */
  costCentres: string[];

  /** The subjects of all orders that any revision tried to place, and that may therefore exist. */
  attemptedOrders: string[];
  orders: Order[];
  /** The draft that each order was last placed or amended from, by subject. */
  orderedDrafts: Record<string, DraftOrder>;
  /** The results of the most recently requested changes to orders. */
  changes: OrderChange[];
  pendingClosures: Extract<JobInput, { type: "closed" }>[];
  /** While an amendment is pending, the state to restore if it fails or is rejected. */
  previousRevision?: Revision & Pick<Job, "ask" | "answers" | "editors">;

  /** The amounts that the cost centre ledgers count as ordered. */
  committed: Omit<BudgetLine, "left">[];
  /** How many times `committed` has been settled with the ledgers. */
  settlementCount: number;
  /** Whether each ledger has a reservation for the next settlement to consume. */
  hasSettlementReservation: boolean;

  /** The rejection or cancellation that ends the job or its pending amendment. */
  ending?: Extract<JobInput, { type: "rejected" | "cancelled" }>;
  /** The final status, once the job has finished. */
  finished?: FinalStatus;
  taskState: JobTaskState;
}

export const EMPTY_REVISION: Revision = {
  questions: [],
  request: undefined,
  quotes: [],
  drafts: undefined,
  comparison: [],
  lookups: [],
  verdict: undefined,
  opinion: undefined,
  debate: undefined,
  screening: undefined,
  steps: [],
  handovers: [],
  baseNet: undefined,
  budget: undefined,
  isShadow: false,
  isBuyerReviewed: false,
  signatures: [],
  askedAt: undefined,
  stage: "asked",
  hasStartedOrdering: false,
  hold: undefined,
};

/** The requester id for a `check` command that is run without a requester. */
export const ANONYMOUS_REQUESTER = "";

/** The id of the only question on a job that an approver sent back. */
export const SENT_BACK_QUESTION_ID = "sent-back";

export const buildQuoteTaskKey = (supplier: string): string => `get-quote:${supplier}`;

/** Creates a job's initial state, before any event is applied, including `submitted`. */
export const createJob = (id: string, { by, at, day, bundle, ask }: SubmittedInput): Job => ({
  ...EMPTY_REVISION,
  id,
  requester: by,
  submittedAt: at,
  day,
  bundle,
  execution: 0,
  inputs: [],
  revision: 1,
  ask,
  answers: {},
  editors: [],
  reports: [],
  unconfirmedAgents: [],
  costCentres: [],
  attemptedOrders: [],
  orders: [],
  orderedDrafts: {},
  changes: [],
  pendingClosures: [],
  committed: [],
  settlementCount: 0,
  hasSettlementReservation: false,
  taskState: INITIAL_TASK_STATE,
});

/** The hold code of a job whose execution ended before the job finished. */
export const INTERRUPTED_CODE = "interrupted";

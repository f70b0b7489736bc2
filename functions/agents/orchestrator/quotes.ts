// Builds the tasks for suppliers' agents, and maintains those agents' track records.
import type { QuoteTask, QuoteTaskResult } from "../../../contracts/agents/quote.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import type { JobEvent } from "../../../contracts/job/events.ts";
import type { DraftOrder } from "../../../contracts/purchasing/draft.ts";
import {
  getSupplierCircuit,
  getSupplierSwitchTarget,
} from "../../../contracts/workspace/supplier-agents.ts";
import type { GovernanceContext } from "../../../lib/governance/context.ts";
import type { Task } from "../../../lib/governance/task-state.ts";
import { draftOrders } from "../../../lib/purchasing/order/drafting.ts";
import type { CurrentContext } from "../../../lib/purchasing/request/selectors.ts";
import { buildQuoteTaskKey, type Job } from "../../../lib/purchasing/request/state.ts";
import {
  buildQuoteRequests,
  evaluateQuotes,
  needsQuotes,
  type QuoteContext,
} from "../../../lib/purchasing/supplier/quotes.ts";
import {
  addAgentResponse,
  buildTrackRecordKey,
  FAILURES_TO_DELIST,
  getRestoreTime,
  isDelisted,
  TrackRecord,
} from "../../../lib/purchasing/supplier/track-record.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import { computeBaseNet } from "../../../lib/values/money.ts";
import { createTask, getRequesterPrincipal } from "./tasks.ts";

type SharedState = Pick<GovernanceContext, "ledgers" | "switches" | "now">;

/** Builds a task for each supplier that has an agent and has not responded yet. */
export function buildQuoteTasks(
  job: Job,
  drafts: readonly DraftOrder[],
  quoteContext: QuoteContext,
  context: CurrentContext,
): Task[] {
  if (!context.workspace.suppliers.some(({ agent }) => agent)) return [];
  const { request, bundle, day } = quoteContext;
  // Catalogue prices are checked too,
  // so quotes that lower the total do not cancel outstanding ones.
  const includeAllSellers = [drafts, draftOrders(request, bundle, day)].some((pricedDrafts) =>
    needsQuotes(
      computeBaseNet(pricedDrafts, bundle.settings.currency),
      request.singleSource,
      bundle.settings,
    ),
  );
  // A manually entered quote does not count as a response if its lines have since changed.
  const respondedSuppliers = new Set(
    [
      ...job.quotes.filter(({ enteredBy }) => !enteredBy),
      ...evaluateQuotes(job.quotes, quoteContext),
    ].map(({ supplier }) => supplier),
  );
  return [...buildQuoteRequests(quoteContext, includeAllSellers)].flatMap(
    ([supplier, quoteRequest]) => {
      const knownSupplier = getWorkspaceIndex(context.workspace).findSupplier(supplier);
      if (
        !knownSupplier?.agent ||
        knownSupplier.status === "blocked" ||
        respondedSuppliers.has(supplier)
      )
        return [];
      const messageId = computeDigest([job.id, job.inputs.length, supplier, quoteRequest]).slice(
        0,
        32,
      );
      const input = { supplier, messageId, request: quoteRequest };
      return {
        ...createTask(
          "get-quote",
          supplier,
          "Get the supplier's quote",
          getRequesterPrincipal(job, context),
          input,
        ),
        needs: { a2aTasks: 1 },
        link: getSupplierCircuit(supplier),
      };
    },
  );
}

/** Builds a task for each abandoned quote that a supplier is still working on. */
export const buildCancelQuoteTasks = (job: Job, context: CurrentContext): Task[] =>
  Object.entries(job.taskState.abandoned)
    .filter(([key]) => key.startsWith(buildQuoteTaskKey("")))
    .map(([key, resumeState]) => {
      const supplier = key.slice(buildQuoteTaskKey("").length);
      return {
        ...createTask(
          "cancel-quote",
          supplier,
          "Cancel the request for a quote",
          getRequesterPrincipal(job, context),
          {
            supplier,
            memo: resumeState,
          },
        ),
        link: getSupplierCircuit(supplier),
      };
    });

/** Returns a failed `quoted` event for each task whose agent is switched off or de-listed. */
export async function skipUnavailableAgents(
  tasks: readonly Task[],
  { ledgers, switches }: SharedState,
): Promise<JobEvent[]> {
  async function buildSkipEvents({ supplier }: QuoteTask): Promise<JobEvent[]> {
    const buildFailureEvents = (failure: string): JobEvent[] => [
      { type: "quoted", supplier, failure },
    ];
    if (switches[getSupplierSwitchTarget(supplier)]?.stopped)
      return buildFailureEvents("An owner has stopped its agent from being asked.");
    const record = await ledgers.read(buildTrackRecordKey(supplier), TrackRecord);
    return isDelisted(record, getRestoreTime(supplier, switches))
      ? buildFailureEvents("Its agent is de-listed, until an owner restores it.")
      : [];
  }
  const quoteTasks = tasks.filter(({ skill }) => skill === "get-quote");
  return (
    await Promise.all(quoteTasks.map(({ input }) => buildSkipEvents(input as QuoteTask)))
  ).flat();
}

/** Adds `response` to the agent's track record. Returns an alert if it de-lists the agent. */
export async function recordQuoteResponse(
  response: QuoteTaskResult,
  quoteContext: QuoteContext,
  { ledgers, switches, now }: SharedState,
): Promise<JobEvent[]> {
  const { supplier, receipt } = response;
  const [evaluatedQuote] = evaluateQuotes([response], quoteContext);
  if (!receipt || !evaluatedQuote) return [];
  const entry = { id: receipt.messageId, at: now, valid: !evaluatedQuote.rejected };
  const { delisted } = await ledgers.update(buildTrackRecordKey(supplier), TrackRecord, (record) =>
    addAgentResponse(record, entry, getRestoreTime(supplier, switches)),
  );
  if (delisted?.id !== entry.id) return [];
  const message = `The agent of ${evaluatedQuote.supplierName} gave no valid quote ${FAILURES_TO_DELIST} times in a row, and is de-listed. Catalogue prices are used until an owner releases ${getSupplierSwitchTarget(supplier)}.`;
  return [{ type: "alert", code: "agent-delisted", message }];
}

// The reducer that derives a job's state from its events. Events record what has already happened,
// so the reducer never validates or rejects one.
import type Big from "big.js";
import { computeDigest } from "../../../contracts/digest.ts";
import type { HistoryRecord, JobEvent } from "../../../contracts/job/events.ts";
import type { DraftOrder } from "../../../contracts/purchasing/draft.ts";
import { formatOrderSubject, type Order } from "../../../contracts/purchasing/order.ts";
import { abandonTask, clearAbandonedTask, evolveTaskState } from "../../governance/task-state.ts";
import { sumAmounts, sumDecimals } from "../../values/money.ts";
import { buildVerdict } from "../approval/verdict.ts";
import { applyInput, upsertQuote } from "./apply-input.ts";
import { buildQuoteTaskKey, type Job } from "./state.ts";

/** Stores `order` as the ERP returned it. `isCurrent` says whether it matches the current draft. */
function withOrder(job: Job, order: Order, isCurrent: boolean): Job {
  const subject = formatOrderSubject(order);
  const draft = job.drafts?.find((candidate) => formatOrderSubject(candidate) === subject);
  const sourceDraft = isCurrent ? draft : (job.orderedDrafts[subject] ?? draft);
  return {
    ...job,
    orders: [...job.orders.filter(({ number }) => number !== order.number), order].toSorted(
      (a, b) => a.number.localeCompare(b.number),
    ),
    orderedDrafts: sourceDraft
      ? { ...job.orderedDrafts, [subject]: sourceDraft }
      : job.orderedDrafts,
  };
}

/**
 * Applies a `finished` event. If a change to the orders failed or was rejected, a job that ends as
 * `ordered` shows the drafts that are actually on order, not the requested ones.
 */
function applyFinished(
  job: Job,
  { status, committed }: Extract<JobEvent, { type: "finished" }>,
): Job {
  const finalFields = {
    finished: status,
    committed,
    settlementCount: job.settlementCount + 1,
    hasSettlementReservation: false,
    previousRevision: undefined,
    pendingClosures: [],
    hold: undefined,
  };
  const hasFailedChange = job.ending !== undefined || job.changes.some(({ refused }) => refused);
  if (status !== "ordered" || !hasFailedChange) return { ...job, ...finalFields };
  const drafts = job.orders
    .filter((order) => order.status !== "cancelled")
    .flatMap((order) => job.orderedDrafts[formatOrderSubject(order)] ?? []);
  return {
    ...job,
    ...job.previousRevision,
    drafts,
    baseNet: sumAmounts(committed.map(({ amount }) => amount)),
    earlierDrafts: undefined,
    ...finalFields,
  };
}

/**
 * A buyer can change the catalogue without a second signature, so a buyer whose recheck lowers the
 * net amount counts as an editor of the draft.
 */
function computeEditorsAfterDraft(
  { editors, inputs, draftsBeforeRecheck, earlierDrafts }: Job,
  drafts: DraftOrder[],
): string[] {
  const lastInput = inputs.at(-1);
  const sumNet = (orderDrafts: DraftOrder[] = []): Big =>
    sumDecimals(orderDrafts.map(({ net }) => net));
  const isCheaper =
    lastInput?.type === "rechecked" &&
    sumNet(drafts).lt(sumNet(draftsBeforeRecheck ?? earlierDrafts));
  return isCheaper ? [...editors, lastInput.by] : editors;
}

/** Returns the state of `job` after `event`, which was recorded at the timestamp `at`. */
export function evolve(job: Job, event: JobEvent, at: string): Job {
  switch (event.type) {
    case "delegated": {
      const { agent, skill, key } = event;
      const placedSubjects = skill === "place-order" ? [key.slice(skill.length + 1)] : [];
      return {
        ...job,
        hasStartedOrdering:
          job.hasStartedOrdering || (agent === "order" && skill !== "find-supplier"),
        attemptedOrders: [...new Set([...job.attemptedOrders, ...placedSubjects])],
        hold: undefined,
        taskState: evolveTaskState(job.taskState, event, at),
      };
    }
    case "returned": {
      const unconfirmedAgents = [
        ...new Set([...job.unconfirmedAgents, ...(event.unconfirmed ? [event.agent] : [])]),
      ];
      return { ...job, unconfirmedAgents, taskState: evolveTaskState(job.taskState, event, at) };
    }
    case "warning":
    case "alert":
      return { ...job, taskState: evolveTaskState(job.taskState, event, at) };
    case "started":
      return { ...job, execution: event.execution };
    case "asked":
      return { ...job, questions: event.questions };
    case "understood":
      return { ...job, request: event.request };
    case "researched":
      return { ...job, reports: [...job.reports, event.report] };
    case "quoted": {
      const { type: _, ...quoteResponse } = event;
      const taskState = abandonTask(job.taskState, buildQuoteTaskKey(quoteResponse.supplier));
      return { ...job, quotes: upsertQuote(job, quoteResponse), taskState };
    }
    case "quote-cancelled":
      return {
        ...job,
        taskState: clearAbandonedTask(job.taskState, buildQuoteTaskKey(event.supplier)),
      };
    case "drafted": {
      const costCentres = event.drafts.flatMap(({ lines }) => lines.map((line) => line.costCentre));
      const { revision, draftsBeforeRecheck } = job;
      const hasChangedOnRecheck =
        draftsBeforeRecheck && computeDigest(draftsBeforeRecheck) !== computeDigest(event.drafts);
      return {
        ...job,
        ...(hasChangedOnRecheck && { revision: revision + 1, earlierDrafts: draftsBeforeRecheck }),
        editors: computeEditorsAfterDraft(job, event.drafts),
        draftsBeforeRecheck: undefined,
        drafts: event.drafts,
        comparison: event.quotes ?? [],
        costCentres: [...new Set([...job.costCentres, ...costCentres])],
      };
    }
    case "looked-up": {
      const { type: _, ...lookup } = event;
      return { ...job, lookups: [...job.lookups, lookup] };
    }
    case "judged": {
      const { verdict, screening, steps, baseNet } = event;
      return { ...job, verdict, screening, steps, baseNet };
    }
    case "challenged":
      return { ...job, opinion: event.opinion };
    case "argued":
      return { ...job, debate: event.debate };
    case "budgeted": {
      const verdict = buildVerdict([...(job.verdict?.findings ?? []), ...event.findings]);
      return { ...job, verdict, budget: event.lines, isShadow: !!event.shadow, askedAt: at };
    }
    case "nudged":
      return { ...job, stage: event.stage };
    case "placed":
      return withOrder(job, event.order, true);
    case "changed": {
      const { type: _, ...change } = event;
      const updatedJob = change.order
        ? withOrder(job, change.order, change.order.revision === job.revision)
        : job;
      return { ...updatedJob, changes: [...job.changes, change] };
    }
    case "earmarked":
      return { ...job, hasSettlementReservation: true };
    case "held":
      return { ...job, hold: event.hold };
    case "released":
      return { ...job, hold: undefined };
    case "finished":
      return applyFinished(job, event);
    default:
      return applyInput(job, event);
  }
}

/** An event with the time at which it was recorded. */
export interface TimestampedEvent {
  at: string;
  event: JobEvent;
}

export const listTimestampedEvents = (
  records: readonly Pick<HistoryRecord, "at" | "events">[],
): TimestampedEvent[] =>
  records.flatMap(({ at, events }) => events.map((event) => ({ at, event })));

/** Applies every event in `records` to `job`, in order. */
export const replayHistory = (job: Job, records: readonly HistoryRecord[]): Job =>
  records.reduce(
    (previousState, { events, at }) =>
      events.reduce((state, event) => evolve(state, event, at), previousState),
    job,
  );

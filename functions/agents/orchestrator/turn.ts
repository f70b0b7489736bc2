// Runs the Decide state, to which every execution returns: loads the job, advances it and saves it.
import { COMPLIANCE_LEDGER, ComplianceProfiles } from "../../../contracts/governance/compliance.ts";
import {
  MAX_INLINE_PAYLOAD_BYTES,
  type NextTurn,
  Turn,
} from "../../../contracts/governance/messages.ts";
import { buildTraceparent } from "../../../contracts/governance/trace.ts";
import type { PastRequestSummary } from "../../../contracts/job/summary.ts";
import { getInputPrefix } from "../../../contracts/storage/stores.ts";
import { loadCurrentContext } from "../../../lib/application/current-context.ts";
import { saveCheckpoint } from "../../../lib/application/requests/checkpoint.ts";
import { loadJob } from "../../../lib/application/requests/load-job.ts";
import { BREAKERS_LEDGER, Circuits } from "../../../lib/governance/breakers.ts";
import { ViolationLog, VIOLATIONS_LEDGER } from "../../../lib/governance/containment.ts";
import type { Job } from "../../../lib/purchasing/request/state.ts";
import { logger } from "../../../lib/runtime/observability.ts";
import { buildAgentSpan, type Span, withSpan } from "../../../lib/runtime/spans.ts";
import { openLedgers } from "../../../lib/stores/ledgers.ts";
import { packPayload } from "../../../lib/stores/objects.ts";
import { listSummaries, readSummary } from "../../../lib/stores/summaries.ts";
import { readSwitches } from "../../../lib/stores/switches.ts";
import { readSnapshot } from "../../../lib/stores/workspace.ts";
import { addMilliseconds, DAY_MS } from "../../../lib/values/time.ts";
import { advanceJob } from "./advance.ts";
import { readInvocationResult } from "./invocation-results.ts";
import { traceTurn } from "./trace.ts";

const MAX_PAST_REQUESTS = 25;
/** Older prices are not a useful comparison for current ones. */
const MAX_PAST_REQUEST_AGE_DAYS = 365;

async function listPastRequests({
  id,
  requester,
  submittedAt,
}: Job): Promise<PastRequestSummary[]> {
  const since = addMilliseconds(submittedAt, -MAX_PAST_REQUEST_AGE_DAYS * DAY_MS);
  const { items } = await listSummaries(
    { requester },
    { sort: [">=", since], limit: MAX_PAST_REQUESTS },
  );
  return items
    .filter(
      (summary) =>
        summary.id !== id && summary.status !== "rejected" && summary.status !== "cancelled",
    )
    .map((summary) => ({
      id: summary.id,
      day: summary.day,
      drafts: summary.drafts,
      lines: summary.lines,
    }));
}

async function decide(
  { job: id, execution, turn, tasks, items, item }: Turn,
  span: Span,
): Promise<NextTurn> {
  logger.appendKeys({ job: id });
  const ledgers = openLedgers();
  const [{ job, history, unread }, summary, context, switches] = await Promise.all([
    loadJob(id),
    readSummary(id),
    loadCurrentContext(),
    readSwitches(),
    // Nearly every turn needs these ledgers,
    // so they are prefetched in the same batch as the switches.
    ledgers.read(BREAKERS_LEDGER, Circuits),
    ledgers.read(COMPLIANCE_LEDGER, ComplianceProfiles),
    ledgers.read(VIOLATIONS_LEDGER, ViolationLog),
  ]);

  // A task that is no longer open was handled by an earlier attempt at this turn.
  const pendingResults = Object.values(job.taskState.open)
    .filter(({ task }) => tasks.includes(task))
    .map(
      async ({ task, agent }) =>
        [task, await readInvocationResult(item ?? items[tasks.indexOf(task)], agent)] as const,
    );
  const turnInput = {
    execution,
    unread,
    invocationResults: new Map(await Promise.all(pendingResults)),
  };
  const dependencies = {
    ...context,
    switches,
    ledgers,
    loadSnapshot: readSnapshot,
    listPastRequests,
  };
  const turnResult = await advanceJob(job, turnInput, dependencies);
  await saveCheckpoint(turnResult, { history, summary }, context);
  // The summary is saved last, so if there is none, no earlier attempt reached this point.
  traceTurn(turnResult, span, !summary || job.execution === 0);

  const { next, started } = turnResult;
  const maxBytes = Math.floor(MAX_INLINE_PAYLOAD_BYTES / Math.max(started.length, 1));
  const pendingWorkerEvents = started.map(async ({ agent, envelope }) => ({
    agent,
    room: maxBytes,
    envelope: await packPayload(envelope, getInputPrefix(agent), maxBytes),
  }));
  const workerEvents = await Promise.all(pendingWorkerEvents);
  const [singleEvent] = workerEvents.length === 1 ? workerEvents : [];
  return {
    job: id,
    execution,
    turn: turn + 1,
    tasks: started.map(({ envelope }) => envelope.task),
    ...(singleEvent
      ? { next: singleEvent.agent, item: singleEvent, items: [] }
      : { next, items: workerEvents }),
  };
}

export async function handleTurn(event: unknown): Promise<NextTurn> {
  const turn = Turn.parse(event);
  const rootTraceparent = buildTraceparent(turn.job, turn.job);
  return withSpan(rootTraceparent, buildAgentSpan("orchestrator", turn.job), (span) =>
    decide(turn, span),
  );
}

// Runs one turn of a job: applies worker results and people's inputs, then follows the plan until
// the job needs a worker or a person. Its only side effects are on `dependencies.ledgers`.
import { agentRegistry } from "../../../contracts/agents/agent-registry.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import { MAX_TASKS_PER_TURN, type TurnAction } from "../../../contracts/governance/messages.ts";
import type { Hold, Ledgers, Switches } from "../../../contracts/governance/state.ts";
import type { JobEvent } from "../../../contracts/job/events.ts";
import type { JobInput } from "../../../contracts/job/inputs.ts";
import type { PastRequestSummary } from "../../../contracts/job/summary.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { isPolling } from "../../../lib/governance/attempts.ts";
import { applyRaisedLimits, listBudgetWarnings } from "../../../lib/governance/budget.ts";
import type { GovernanceContext } from "../../../lib/governance/context.ts";
import { type DispatchResult, dispatchTasks } from "../../../lib/governance/dispatch.ts";
import { type InvocationResult, receiveReply } from "../../../lib/governance/receive.ts";
import { buildNotificationKey, type Task } from "../../../lib/governance/task-state.ts";
import { evolve } from "../../../lib/purchasing/request/reducer.ts";
import type { CurrentContext } from "../../../lib/purchasing/request/selectors.ts";
import { INTERRUPTED_CODE, type Job } from "../../../lib/purchasing/request/state.ts";
import { getNextMidnight } from "../../../lib/values/calendar.ts";
import { reserveForSettlement, reserveFunds, settleFunds } from "./funds.ts";
import { planNextStep } from "./plan.ts";
import { recordQuoteResponse, skipUnavailableAgents } from "./quotes.ts";
import { buildFallbackEvents, isAdvisoryTask, toResultEvents } from "./results.ts";
import { buildDraftReviewTasks } from "./tasks.ts";

export interface OrchestratorDependencies extends CurrentContext {
  switches: Switches;
  ledgers: Ledgers;
  loadSnapshot(snapshotId: string): Promise<Workspace>;
  /** Lists the requester's other requests, newest first. */
  listPastRequests(job: Job): Promise<PastRequestSummary[]>;
}

export interface TurnInput {
  execution: number;
  /** Worker results, by task id. */
  invocationResults: ReadonlyMap<string, InvocationResult>;
  unread: readonly JobInput[];
}

export interface TurnResult {
  job: Job;
  events: JobEvent[];
  next: TurnAction;
  started: DispatchResult["started"];
}

/** A job's state, and the events applied to it since its last checkpoint. */
class Journal {
  readonly events: JobEvent[] = [];
  job: Job;
  readonly #now: string;

  constructor(job: Job, now: string) {
    this.job = job;
    this.#now = now;
  }

  recordEvents(...events: JobEvent[]): void {
    for (const event of events) {
      const isNotification = event.type === "warning" || event.type === "alert";
      if (
        isNotification &&
        this.job.taskState.notificationKeys.includes(buildNotificationKey(event))
      )
        continue;
      this.events.push(event);
      this.job = evolve(this.job, event, this.#now);
    }
  }

  /** Records a hold or its release, unless it is unchanged. A `stopped` hold also alerts the owners. */
  setHold(hold: Hold | undefined): void {
    if (computeDigest(hold) === computeDigest(this.job.hold)) return;
    this.recordEvents(hold ? { type: "held", hold } : { type: "released" });
    if (hold?.status === "stopped")
      this.recordEvents({ type: "alert", code: hold.code, message: hold.reason });
  }
}

async function buildGovernanceContext(
  job: Job,
  dependencies: OrchestratorDependencies,
): Promise<GovernanceContext> {
  const { now, today, switches, ledgers, workspace } = dependencies;
  const { limits } = (await dependencies.loadSnapshot(job.bundle)).settings;
  return {
    registry: agentRegistry,
    job: job.id,
    person: job.requester,
    snapshotId: job.bundle,
    wasCancelled: job.inputs.some(({ type }) => type === "cancelled"),
    limits: applyRaisedLimits(limits, job.taskState.raised),
    now,
    today,
    tomorrow: getNextMidnight(now, workspace.settings.company.timeZone),
    switches,
    ledgers,
  };
}

/** Updates the supplier's track record, which all jobs share, and returns any resulting alert. */
async function trackQuoteResult(
  event: JobEvent | undefined,
  job: Job,
  dependencies: OrchestratorDependencies,
): Promise<JobEvent[]> {
  const { request, day } = job;
  if (event?.type !== "quoted" || !request) return [];
  const bundle = await dependencies.loadSnapshot(job.bundle);
  return recordQuoteResponse(
    event,
    { request, bundle, day, today: dependencies.today },
    dependencies,
  );
}

/**
 * Applies results before inputs, so that an edit or a cancellation invalidates a concurrent result.
 * An open task without a result was never sent by this execution, or was lost with an earlier one.
 */
async function applyTurnInput(
  journal: Journal,
  { execution, invocationResults, unread }: TurnInput,
  dependencies: OrchestratorDependencies,
): Promise<void> {
  const isNewExecution = execution > journal.job.execution;
  const lostResult: InvocationResult = {
    missing: "lost",
    message: "no reply came",
    ran: isNewExecution,
  };
  for (const task of Object.values(journal.job.taskState.open)) {
    const governanceContext = await buildGovernanceContext(journal.job, dependencies);
    const { events, result } = await receiveReply(
      task,
      invocationResults.get(task.task) ?? lostResult,
      journal.job.taskState,
      governanceContext,
    );
    const resultEvents = result === undefined ? [] : toResultEvents(task, result);
    journal.recordEvents(
      ...events,
      ...resultEvents,
      ...(await trackQuoteResult(resultEvents[0], journal.job, dependencies)),
    );
    journal.recordEvents(...listBudgetWarnings(journal.job.taskState, governanceContext.limits));
  }
  // Funds are settled before new inputs are applied,
  // so a retry of this turn settles the same amounts.
  const isSettlementDue =
    journal.job.hasStartedOrdering &&
    planNextStep(journal.job, await dependencies.loadSnapshot(journal.job.bundle), dependencies)
      .action === "settle";
  if (isSettlementDue)
    journal.recordEvents(
      await settleFunds(journal.job, dependencies.workspace, dependencies.ledgers),
    );
  journal.recordEvents(...unread);
  if (!isNewExecution || journal.job.finished) return;
  journal.recordEvents({ type: "started", execution });
  if (journal.job.hold?.code === INTERRUPTED_CODE) journal.setHold(undefined);
}

/** Sorts `stopped` holds first, then holds that clear automatically, so that other work continues. */
const getHoldSortKey = ({ status, until, switch: switchName }: Hold): string =>
  status === "stopped" ? "0" : until ? `1${until}` : switchName ? "2" : "3";

/**
 * Returns the tasks that were started, or an empty list if the job must wait. Returns `undefined`
 * if a fallback was recorded, in which case the caller plans again.
 */
async function delegateTasks(
  journal: Journal,
  tasks: Task[],
  dependencies: OrchestratorDependencies,
): Promise<DispatchResult["started"] | undefined> {
  const skippedQuoteEvents = await skipUnavailableAgents(tasks, dependencies);
  journal.recordEvents(...skippedQuoteEvents);
  if (skippedQuoteEvents.length > 0) return undefined;

  const governanceContext = await buildGovernanceContext(journal.job, dependencies);
  const { events, started, blocked } = await dispatchTasks(
    tasks,
    MAX_TASKS_PER_TURN,
    journal.job.taskState,
    governanceContext,
  );
  const fallbacks = blocked.flatMap(({ task, ...blocker }) =>
    buildFallbackEvents(task, blocker, dependencies.now),
  );
  journal.recordEvents(...events, ...fallbacks);
  if (started.length > 0) return started;
  if (fallbacks.length > 0) return undefined;
  const holds = blocked.filter(({ task }) => !isAdvisoryTask(task)).map(({ hold }) => hold);
  const [firstHold] = holds.toSorted((a, b) => getHoldSortKey(a).localeCompare(getHoldSortKey(b)));
  journal.setHold(firstHold && isPolling(firstHold) ? undefined : firstHold);
  return [];
}

/** Runs one turn, and returns the new state, the events to save and the tasks to send. */
export async function advanceJob(
  savedJob: Job,
  turnInput: TurnInput,
  dependencies: OrchestratorDependencies,
): Promise<TurnResult> {
  const journal = new Journal(savedJob, dependencies.now);
  const buildTurnResult = (
    next: TurnResult["next"],
    started: TurnResult["started"] = [],
  ): TurnResult => ({
    job: journal.job,
    events: journal.events,
    next,
    started,
  });
  await applyTurnInput(journal, turnInput, dependencies);

  for (;;) {
    const { job } = journal;
    const step = planNextStep(job, await dependencies.loadSnapshot(job.bundle), dependencies);
    switch (step.action) {
      case "record":
        journal.recordEvents(step.event);
        break;
      case "judge":
      case "delegate": {
        const tasks =
          step.action === "judge"
            ? buildDraftReviewTasks(job, await dependencies.listPastRequests(job), dependencies)
            : step.tasks;
        const started = await delegateTasks(journal, tasks, dependencies);
        if (started) return buildTurnResult(started.length > 0 ? "delegate" : "wait", started);
        break;
      }
      case "reserve":
        journal.recordEvents(
          await reserveFunds(job, step.isShadow, dependencies.workspace, dependencies.ledgers),
        );
        break;
      case "reserve-settlement":
        journal.recordEvents(await reserveForSettlement(job, dependencies.ledgers));
        break;
      case "settle":
        journal.recordEvents(await settleFunds(job, dependencies.workspace, dependencies.ledgers));
        break;
      case "wait":
        journal.setHold(step.hold);
        return buildTurnResult("wait");
      case "finish":
        return buildTurnResult("finish");
    }
  }
}

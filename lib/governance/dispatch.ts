// Decides which of a plan's tasks start now, and builds their envelopes.
import { RULES_EXECUTOR } from "../../contracts/governance/compliance.ts";
import {
  type Envelope,
  ENVELOPE_VERSION,
  type Usage,
} from "../../contracts/governance/envelope.ts";
import type { AgentSpec } from "../../contracts/governance/registry-spec.ts";
import type { DelegatedEvent, GovernanceEvent, Hold } from "../../contracts/governance/state.ts";
import { buildTraceparent } from "../../contracts/governance/trace.ts";
import { addMilliseconds, MINUTE_MS } from "../values/time.ts";
import { type Blocker, getRetryBlocker, planNextAttempt } from "./attempts.ts";
import {
  BREAKERS_LEDGER,
  buildAgentCircuitName,
  Circuits,
  claimProbes,
  getRetryTime,
  listOpenCircuits,
} from "./breakers.ts";
import {
  buildBudgetHold,
  computeTaskBudget,
  getCountedUsage,
  getRemainingBudget,
} from "./budget.ts";
import { listStoppedExecutors } from "./compliance.ts";
import { listActiveIncidents, ViolationLog, VIOLATIONS_LEDGER } from "./containment.ts";
import type { GovernanceContext } from "./context.ts";
import { findGuardViolation, type Handoff } from "./guards.ts";
import { reserveSpend } from "./spend.ts";
import { findSwitchHold, isGlobalSwitch } from "./switches.ts";
import {
  buildTaskKey,
  INITIAL_PROGRESS,
  type JobTaskState,
  type Task,
  type TaskProgress,
} from "./task-state.ts";
import { addUsage, findExceededResource } from "./usage.ts";

/** How long a task may queue behind a throttled agent before it expires. */
const MAX_QUEUE_TIME_MS = 10 * MINUTE_MS;

/** How often a job that waits for a stopped agent checks whether an owner has released it. */
const RECHECK_INTERVAL_MS = 5 * MINUTE_MS;

export interface DispatchResult {
  events: GovernanceEvent[];
  started: { agent: string; envelope: Envelope }[];
  blocked: (Blocker & { task: Task })[];
}

interface Candidate {
  task: Task;
  progress: TaskProgress;
  attempt: Handoff;
}

/** Returns what blocks a task according to the switches, compliance and the job's own history. */
function findBlocker(
  { progress, attempt }: Candidate,
  stoppedExecutors: readonly string[],
  context: GovernanceContext,
): Blocker | undefined {
  const { registry, switches, now } = context;
  const switchHold = findSwitchHold(switches, attempt, registry);
  if (switchHold)
    return { hold: switchHold, allowsFallback: !isGlobalSwitch(switchHold.switch, registry) };
  if (stoppedExecutors.includes(RULES_EXECUTOR)) {
    const reason = `The ${attempt.agent} agent is stopped, since most of its results broke a clause.`;
    const until = addMilliseconds(now, RECHECK_INTERVAL_MS);
    return { hold: { status: "held", code: "non-compliant", reason, until }, allowsFallback: true };
  }
  const blocker = getRetryBlocker(progress);
  return blocker?.hold.until && blocker.hold.until <= now ? undefined : blocker;
}

/** Claims any probe that is due, and returns the circuits that remain open for the task. */
async function checkBreakers(
  { task: { link }, attempt: { agent }, progress }: Candidate,
  probe: { task: string; deadline: string },
  { ledgers, now }: GovernanceContext,
): Promise<{ openCircuits: string[]; blocker?: Blocker }> {
  let circuits = await ledgers.read(BREAKERS_LEDGER, Circuits);
  // A task with a `link` cannot test the circuit of another link, so it must not claim that probe.
  const canReach = (name: string): boolean =>
    !link || name === link || name === buildAgentCircuitName(agent);
  const listProbeableCircuits = (allCircuits: Circuits): string[] =>
    Object.keys(allCircuits).filter(
      (name) => allCircuits[name]?.open?.agent === agent && canReach(name),
    );
  if (listProbeableCircuits(circuits).length > 0) {
    circuits = await ledgers.update(BREAKERS_LEDGER, Circuits, (allCircuits) =>
      claimProbes(allCircuits, listProbeableCircuits(allCircuits), probe, now),
    );
  }
  const openCircuits = listOpenCircuits(circuits, probe.task);
  // The task is blocked by the circuit of its agent, of its link, or of any dependency that failed
  // in its last attempt.
  const name = [buildAgentCircuitName(agent), link ?? "", ...(progress.last?.failed ?? [])].find(
    (circuitName) => openCircuits.includes(circuitName),
  );
  const circuit = circuits[name ?? ""];
  if (!circuit) return { openCircuits };
  const reason = `The breaker on ${name} is open after repeated failures.`;
  const hold: Hold = {
    status: "held",
    code: "breaker-open",
    reason,
    until: getRetryTime(circuit, now),
  };
  return { openCircuits, blocker: { hold, allowsFallback: true } };
}

async function buildEnvelope(
  { task, progress }: Candidate,
  {
    delegation,
    deadline,
    openCircuits,
  }: { delegation: DelegatedEvent; deadline: string; openCircuits: string[] },
  taskState: JobTaskState,
  { registry, job, snapshotId, wasCancelled, switches, ledgers, now }: GovernanceContext,
): Promise<Envelope> {
  const { agent, skill, hops, slice } = delegation;
  const violationLog = await ledgers.read(VIOLATIONS_LEDGER, ViolationLog);
  const funded = progress.needs !== undefined;
  return {
    version: ENVELOPE_VERSION,
    job,
    task: delegation.task,
    type: skill,
    schemaVersion: registry.agents[agent]?.skills[skill]?.version ?? 0,
    goal: task.goal,
    constraints: {
      bundle: snapshotId,
      funded,
      incidents: listActiveIncidents(violationLog, agent, switches, now),
      calls: funded ? taskState.calls : {},
      afterCancellation: wasCancelled || undefined,
    },
    slice,
    deadline,
    traceparent: buildTraceparent(job, delegation.task),
    onBehalfOf: task.onBehalfOf,
    hops,
    openBreakers: openCircuits,
    tried: progress.tried,
    memo: progress.memo,
    input: task.input,
  };
}

/**
 * Starts up to `maxTasks` of `tasks`, as far as guards, switches, breakers and budgets allow. Each
 * task's budget is reserved before any worker starts. A task that is neither started nor blocked
 * waits for the running tasks to release their unused budget.
 */
export async function dispatchTasks(
  tasks: readonly Task[],
  maxTasks: number,
  taskState: JobTaskState,
  context: GovernanceContext,
): Promise<DispatchResult> {
  const { registry, job, limits, now, today } = context;
  const result: DispatchResult = { events: [], started: [], blocked: [] };
  const candidates = tasks.map((task): Candidate => {
    const progress = taskState.progress[buildTaskKey(task)] ?? INITIAL_PROGRESS;
    return { task, progress, attempt: planNextAttempt(task, progress, taskState, registry.lead) };
  });

  // A single guard violation rejects the whole plan.
  for (const { task, progress, attempt } of candidates) {
    const hold = attempt.state && findGuardViolation(attempt, progress.handoffs, registry, limits);
    if (hold) return { ...result, blocked: [{ task, hold, allowsFallback: false }] };
  }

  let reservedUsage: Usage = {};
  for (const candidate of candidates) {
    if (result.started.length === maxTasks) break;
    const { task, progress, attempt } = candidate;
    const blockTask = (blocker: Blocker): number => result.blocked.push({ task, ...blocker });
    const taskId = `${job}.${taskState.delegations + result.started.length + 1}`;
    const agent = registry.agents[attempt.agent] as AgentSpec;
    const deadline = addMilliseconds(now, MAX_QUEUE_TIME_MS + agent.timeoutSeconds * 1000);

    const stoppedExecutors = await listStoppedExecutors(attempt.agent, context);
    const blocker = findBlocker(candidate, stoppedExecutors, context);
    if (blocker) {
      blockTask(blocker);
      continue;
    }

    const taskBudget = computeTaskBudget(
      agent,
      progress.needs ?? (progress.memo ? {} : task.needs),
      limits,
    );
    const countedUsage = getCountedUsage(addUsage(taskState.used, reservedUsage), progress);
    const exceededResource = findExceededResource(
      taskBudget,
      getRemainingBudget(limits, countedUsage),
    );
    if (exceededResource) {
      const hold = buildBudgetHold(exceededResource, countedUsage, taskBudget, limits);
      // Exceeding the task limit for one supplier's agent allows the fallback,
      // and need not stop the job.
      if (result.started.length === 0)
        blockTask({ hold, allowsFallback: exceededResource === "a2aTasks" });
      continue;
    }

    const { openCircuits, blocker: breakerBlocker } = await checkBreakers(
      candidate,
      { task: taskId, deadline },
      context,
    );
    if (breakerBlocker) {
      blockTask(breakerBlocker);
      continue;
    }

    if (taskBudget.microdollars) {
      const { queued: spendHold, events } = await reserveSpend(
        taskId,
        taskBudget.microdollars,
        context,
      );
      result.events.push(...events);
      if (spendHold) {
        blockTask({ hold: spendHold, allowsFallback: false });
        continue;
      }
    }

    const day = taskBudget.microdollars ? today : undefined;
    const delegation: DelegatedEvent = {
      type: "delegated",
      task: taskId,
      key: buildTaskKey(task),
      ...attempt,
      slice: taskBudget,
      day,
    };
    // The worker treats a stopped model like one whose breaker is open.
    const envelopeOptions = {
      delegation,
      deadline,
      openCircuits: [...openCircuits, ...stoppedExecutors],
    };
    const envelope = await buildEnvelope(candidate, envelopeOptions, taskState, context);
    result.events.push(delegation);
    result.started.push({ agent: attempt.agent, envelope });
    reservedUsage = addUsage(reservedUsage, taskBudget);
  }
  return result;
}

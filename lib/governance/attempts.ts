// Retry policy: decides from a task's last result whether, when and by which agent it runs again.
import { computeDigest } from "../../contracts/digest.ts";
import type { Hold } from "../../contracts/governance/state.ts";
import { addMilliseconds, MINUTE_MS } from "../values/time.ts";
import type { Handoff } from "./guards.ts";
import type { JobTaskState, Task, TaskProgress } from "./task-state.ts";

/** Why a task cannot run now. With `allowsFallback`, the job may continue with the agent's fallback. */
export interface Blocker {
  hold: Hold;
  allowsFallback: boolean;
}

/** Returns 1, 2, 4 and then 5 minutes, so that a job never lags far behind its breaker's probe. */
const computeBackoffMs = (failureCount: number): number =>
  Math.min(2 ** (failureCount - 1), 5) * MINUTE_MS;
const THROTTLE_BACKOFF_MS = MINUTE_MS / 4;
/**
 * A safety limit for a worker that polls forever.
 * Normally the worker's own timeout expires long before.
 */
const MAX_POLLS = 60;

/**
 * Whether a hold only waits for the next poll of a worker. The job then counts as working, and
 * nobody is notified.
 */
export const isPolling = ({ code, until }: Hold): boolean => code === "not-yet" && !!until;

/**
 * Returns the blocker that the last attempt caused, if any.
 * A blocker with `hold.until` expires at that time.
 */
export function getRetryBlocker({ last, failures, polls }: TaskProgress): Blocker | undefined {
  if (!last?.code) return undefined;
  const { agent, code, message, at } = last;
  const buildHold = (reason: string, until?: string): Hold => ({
    status: "held",
    code,
    reason,
    until,
  });
  switch (code) {
    case "error":
    case "timeout":
    case "invalid-reply":
    case "dependency-down":
      return {
        hold: buildHold(
          `The ${agent} agent failed: ${message}`,
          addMilliseconds(at, computeBackoffMs(failures)),
        ),
        allowsFallback: true,
      };
    case "not-yet":
      return polls > MAX_POLLS
        ? { hold: buildHold(`The ${agent} agent is never ready.`), allowsFallback: true }
        : {
            hold: buildHold(`The ${agent} agent is waiting: ${message}`, last.until),
            allowsFallback: false,
          };
    case "throttled":
      return {
        hold: buildHold(`The ${agent} agent is busy.`, addMilliseconds(at, THROTTLE_BACKOFF_MS)),
        allowsFallback: false,
      };
    case "bad-input":
    case "unsupported-version":
    case "forbidden":
    case "declined":
    case "turned-down":
    case "contained":
    case "limit-reached":
      return { hold: buildHold(`The ${agent} agent refused: ${message}`), allowsFallback: true };
    case "needs-budget":
    case "handed-back":
    case "referred":
    case "switched-off":
    case "cancelled":
    case "expired":
    case "lost":
      return undefined;
  }
}

/**
 * Chooses the agent for the next attempt.
 * The result has a `state` for a handoff, and none for a retry.
 */
export function planNextAttempt(
  task: Task,
  progress: TaskProgress,
  taskState: JobTaskState,
  leadAgent: string,
): Handoff {
  const { handoffs, last, tried } = progress;
  const { agent, hops } = handoffs.at(-1) ?? { agent: task.agent, hops: [leadAgent] };
  const { skill } = task;
  const buildHandoff = (targetAgent: string, delegationPath: string[]): Handoff => ({
    agent: targetAgent,
    skill,
    hops: delegationPath,
    state: computeDigest([targetAgent, task.input, tried]).slice(0, 16),
  });

  if (handoffs.length === 0) return buildHandoff(agent, hops);
  if (last?.code === "referred") return buildHandoff(last.to ?? "nobody", [...hops, agent]);
  const needsReplan =
    last !== undefined && (last.code === undefined || last.code === "handed-back");
  return needsReplan
    ? { ...buildHandoff(task.agent, [leadAgent]), replan: taskState.replans + 1 }
    : { agent, skill, hops };
}

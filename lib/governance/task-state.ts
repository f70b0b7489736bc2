// The task state of one job, reduced from its task events.
import type { Envelope, FailedAttempt, Usage } from "../../contracts/governance/envelope.ts";
import type { RaisedLimits } from "../../contracts/governance/limits.ts";
import type {
  DelegatedEvent,
  GovernanceEvent,
  NotificationEvent,
  ReturnedEvent,
} from "../../contracts/governance/state.ts";
import { addUsage } from "./usage.ts";

/** A unit of work that the plan requests. */
export interface Task {
  agent: string;
  skill: string;
  /** Distinguishes tasks of the same skill, such as by supplier. */
  subject: string;
  goal: string;
  input: unknown;
  onBehalfOf: Envelope["onBehalfOf"];
  /** The budget that the task is known to need, so that its worker does not have to request it. */
  needs?: Usage;
  /** The circuit of the one external party that the task calls, if that depends on `subject`. */
  link?: string;
}

export const buildTaskKey = ({ skill, subject }: Task): string => `${skill}:${subject}`;

/** All attempts at one task since a person last changed or resumed the job. */
export interface TaskProgress {
  handoffs: DelegatedEvent[];
  tried: FailedAttempt[];
  failures: number;
  a2aTasks: number;
  /** The number of `not-yet` responses. */
  polls: number;
  /** The resume state of an external operation that the worker has started but not finished. */
  memo?: string;
  /** The budget that the worker requested when rules were not enough. */
  needs?: Usage;
  last?: ReturnedEvent & { at: string };
}

export const INITIAL_PROGRESS: TaskProgress = {
  handoffs: [],
  tried: [],
  failures: 0,
  a2aTasks: 0,
  polls: 0,
};

export interface JobTaskState {
  delegations: number;
  open: Record<string, DelegatedEvent & { at: string }>;
  progress: Record<string, TaskProgress>;
  /** The resume states of tasks that the job no longer waits for, until the plan has cancelled them. */
  abandoned: Record<string, string>;
  replans: number;
  used: Usage;
  /** How often each model-chosen tool call was made, by call digest. */
  calls: Record<string, number>;
  raised: RaisedLimits;
  /** The warnings and alerts that the job has emitted, by `buildNotificationKey`. */
  notificationKeys: string[];
}

export const INITIAL_TASK_STATE: JobTaskState = {
  delegations: 0,
  open: {},
  progress: {},
  abandoned: {},
  replans: 0,
  used: {},
  calls: {},
  raised: {},
  notificationKeys: [],
};

/**
 * Stops waiting for the task `key`, and retains the resume state of any external
 * operation that is still running.
 */
export function abandonTask(taskState: JobTaskState, key: string): JobTaskState {
  const { [key]: { memo } = INITIAL_PROGRESS, ...progress } = taskState.progress;
  const abandoned = memo ? { ...taskState.abandoned, [key]: memo } : taskState.abandoned;
  return { ...taskState, progress, abandoned };
}

/** Removes the abandoned task `key` once its external operation has been cancelled. */
export function clearAbandonedTask(taskState: JobTaskState, key: string): JobTaskState {
  const { [key]: _, ...abandoned } = taskState.abandoned;
  return { ...taskState, abandoned };
}

/** Returns the earliest time at which a worker that responded `not-yet` is due to be polled. */
export const getNextPollTime = ({ progress }: JobTaskState): string | undefined =>
  Object.values(progress)
    .flatMap(({ last }) => last?.until ?? [])
    .toSorted()[0];

/** Resets the loop counters after a person changes or resumes the job. Usage is not reset. */
export const resetTaskState = (
  taskState: JobTaskState,
  raisedLimits: RaisedLimits = {},
): JobTaskState => ({
  ...Object.keys(taskState.progress).reduce(abandonTask, taskState),
  progress: {},
  replans: 0,
  calls: {},
  notificationKeys: taskState.notificationKeys.filter((key) => key.startsWith("warning/")),
  raised: { ...taskState.raised, ...raisedLimits },
});

/** Notifications with the same key are duplicates. */
export const buildNotificationKey = ({ type, code, message }: NotificationEvent): string =>
  `${type}/${code}/${message}`;

function applyDelegated(taskState: JobTaskState, event: DelegatedEvent, at: string): JobTaskState {
  const previous = taskState.progress[event.key] ?? INITIAL_PROGRESS;
  const handoffs = event.state ? [...previous.handoffs, event] : previous.handoffs;
  return {
    ...taskState,
    delegations: taskState.delegations + 1,
    open: { ...taskState.open, [event.task]: { ...event, at } },
    progress: { ...taskState.progress, [event.key]: { ...previous, handoffs } },
    replans: event.replan ?? taskState.replans,
  };
}

function applyReturned(taskState: JobTaskState, event: ReturnedEvent, at: string): JobTaskState {
  const { [event.task]: task, ...open } = taskState.open;
  if (!task) return taskState;
  const previous = taskState.progress[task.key] ?? INITIAL_PROGRESS;
  const { code, message = "" } = event;
  const isNewResult =
    code && !previous.tried.some((attempt) => attempt.code === code && attempt.message === message);
  const progress = {
    ...previous,
    tried: isNewResult ? [...previous.tried, { code, message }].slice(-5) : previous.tried,
    failures:
      previous.failures + Number(event.outcome === "failure" || event.code === "dependency-down"),
    a2aTasks: previous.a2aTasks + (event.usage.a2aTasks ?? 0),
    polls: previous.polls + Number(code === "not-yet"),
    memo: code && (event.memo ?? previous.memo),
    needs: event.needs ?? previous.needs,
    last: { ...event, at },
  };
  const calls = { ...taskState.calls };
  for (const callDigest of event.calls ?? []) calls[callDigest] = (calls[callDigest] ?? 0) + 1;
  const used = addUsage(taskState.used, event.usage);
  return {
    ...taskState,
    open,
    calls,
    used,
    progress: { ...taskState.progress, [task.key]: progress },
  };
}

export function evolveTaskState(
  taskState: JobTaskState,
  event: GovernanceEvent,
  at: string,
): JobTaskState {
  switch (event.type) {
    case "delegated":
      return applyDelegated(taskState, event, at);
    case "returned":
      return applyReturned(taskState, event, at);
    case "warning":
    case "alert":
      return {
        ...taskState,
        notificationKeys: [...taskState.notificationKeys, buildNotificationKey(event)],
      };
  }
}

// The metrics and log messages that functions emit, and that alarms and the dashboard query.

export const METRICS_NAMESPACE = "countersign";

/**
 * The environment variable with the stack's name: every metric's only dimension,
 * so stacks never share an alarm.
 */
export const STACK_NAME_VARIABLE = "STACK_NAME";

/** A metric is billed for each hour in which it is sent, so zeros and idle stacks send nothing. */
export type MetricName =
  | "hardLimits"
  | "openedBreakers"
  | "contractRejections"
  | "staleFeeds"
  | "failedDownloads"
  | "modelCall"
  | "modelFault";

/** The `message` of each log line that the dashboard queries. */
export const LOG_MESSAGES = {
  finished: "A job finished",
  rejected: "A contract was broken",
  announced: "Announced",
  /** The agents' status. */
  standing: "How the agents stand",
} as const;

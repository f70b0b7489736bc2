// A turn's CloudWatch metrics and logs. They contain ids, codes and counts, never users' text.
import { modelAgentNames } from "../../../contracts/agents/agent-registry.ts";
import { LimitName } from "../../../contracts/governance/limits.ts";
import { LOG_MESSAGES, type MetricName } from "../../../contracts/governance/monitoring.ts";
import type { ReturnedEvent } from "../../../contracts/governance/state.ts";
import type { JobEvent } from "../../../contracts/job/events.ts";
import type { JobMetrics } from "../../../contracts/job/job-metrics.ts";
import { MICRODOLLARS_PER_DOLLAR } from "../../governance/budget.ts";
import { incrementMetric, logger } from "../../runtime/observability.ts";

/** Includes stops by a guard, and the daily spending limit, which queues jobs without stopping them. */
const isHardLimit = (event: JobEvent): boolean =>
  (event.type === "held" && event.hold.status === "stopped") ||
  (event.type === "alert" && LimitName.safeParse(event.code).success);

const isBreakerOpening = (event: JobEvent): boolean =>
  event.type === "alert" && event.code === "breaker-open";

/** Whether the orchestrator rejected a reply, or a worker rejected its input. */
const isContractRejection = ({ valid, code }: ReturnedEvent): boolean =>
  valid === false || code === "bad-input" || code === "unsupported-version";

/** Emits the fault metrics that the alarms watch, and returns whether there were any. */
export function emitFaultMetrics(jobId: string, events: readonly JobEvent[]): boolean {
  const rejections = events
    .filter((event) => event.type === "returned")
    .filter(isContractRejection);
  for (const { agent, code } of rejections)
    logger.warn(LOG_MESSAGES.rejected, { job: jobId, agent, code });
  const faults: MetricName[] = [
    ...(events.some(isHardLimit) ? ["hardLimits" as const] : []),
    ...events.filter(isBreakerOpening).map(() => "openedBreakers" as const),
    ...rejections.map(() => "contractRejections" as const),
  ];
  for (const fault of faults) incrementMetric(fault);
  return faults.length > 0;
}

/** Logs a job's measures with explicit zeros, so that log queries can compute averages. */
export function logJobMeasures(jobId: string, measures: JobMetrics): void {
  const { finished, draftMs, depth, microdollars = {}, limits = [] } = measures;
  const getAgentDollars = (agent: string): number =>
    (microdollars[agent] ?? 0) / MICRODOLLARS_PER_DOLLAR;
  logger.info(LOG_MESSAGES.finished, {
    job: jobId,
    outcome: finished?.as,
    draftMs,
    handoffDepth: depth,
    dollars: Object.keys(microdollars).reduce((sum, agent) => sum + getAgentDollars(agent), 0),
    cost: Object.fromEntries(modelAgentNames.map((agent) => [agent, getAgentDollars(agent)])),
    hit: Object.fromEntries(LimitName.options.map((name) => [name, Number(limits.includes(name))])),
  });
}

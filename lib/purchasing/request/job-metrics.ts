// Computes a job's metrics from its history.
import { LimitName } from "../../../contracts/governance/limits.ts";
import type { RolloutStage } from "../../../contracts/governance/rollout.ts";
import type { HistoryRecord, JobEvent } from "../../../contracts/job/events.ts";
import { type JobMetrics, toSnapshotLabel } from "../../../contracts/job/job-metrics.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { getWorkspaceIndex } from "../workspace/workspace-index.ts";
import { listTimestampedEvents, type TimestampedEvent } from "./reducer.ts";
import { getJobRolloutStage, isInShadow } from "./rollout-stage.ts";
import type { Job } from "./state.ts";

type Completion = NonNullable<JobMetrics["finished"]> & { index: number };

/** The codes raised by the guards in `governance/guards.ts` and by containment. */
const GUARD_VIOLATION_CODES: readonly string[] = [
  "revisit",
  "depth",
  "edge",
  "handoffsInPair",
  "handoffsInChain",
  "no-progress",
  "replans",
  "out-of-scope",
];

/**
 * Finds the job's first completion; later amendments do not count. A shadow draft that later goes
 * live completes a second time.
 */
function findCompletion(timeline: readonly TimestampedEvent[]): Completion | undefined {
  const completions = timeline.flatMap(({ at, event }, index): Completion[] => {
    if (event.type === "finished") return [{ at, as: event.status, index }];
    const isShadow = event.type === "held" && event.hold.code === "shadow";
    return isShadow ? [{ at, as: "shadow", index }] : [];
  });
  const liveCompletion = completions.find(({ as }) => as !== "shadow");
  return liveCompletion && liveCompletion.as !== "cancelled" ? liveCompletion : completions[0];
}

/**
 * Lists the codes of the job's holds, alerts and reached limits.
 * Exceeding a target is not included.
 */
function listIncidentCodes(events: readonly JobEvent[]): string[] {
  const budgetByTask = new Map(
    events.filter((event) => event.type === "delegated").map(({ task, slice }) => [task, slice]),
  );
  return events.flatMap((event) => {
    if (event.type === "held") return event.hold.code;
    if (event.type === "alert") return event.code;
    // The `a2aTasks` limit never holds a job, so it only appears as a quote's `failure` text.
    if (event.type === "quoted" && event.failure?.startsWith("The job has used")) return "a2aTasks";
    if (event.type !== "returned") return [];
    const isTruncated = event.outcome === "partial" || event.code === "limit-reached";
    const maxToolCalls = budgetByTask.get(event.task)?.toolCalls;
    return [
      ...(event.incidents ? ["out-of-scope"] : []),
      ...(isTruncated && maxToolCalls && event.usage.toolCalls === maxToolCalls
        ? ["toolCallsPerTask"]
        : []),
    ];
  });
}

function sumUsage(events: readonly JobEvent[]): Pick<JobMetrics, "tokens" | "microdollars"> {
  let tokens = 0;
  const costs: Record<string, number> = {};
  for (const { agent, usage } of events.filter((event) => event.type === "returned")) {
    tokens += usage.tokens ?? 0;
    if (usage.microdollars) costs[agent] = (costs[agent] ?? 0) + usage.microdollars;
  }
  return {
    tokens: tokens || undefined,
    microdollars: Object.keys(costs).length > 0 ? costs : undefined,
  };
}

/**
 * A job that was live before its cost centre returned to `shadow` stays live, and counts as
 * `assisted` so that it is reviewed.
 */
function getReportedStage(job: Job, workspace: Workspace): RolloutStage {
  if (isInShadow(job, workspace)) return "shadow";
  const stage = getJobRolloutStage(job, workspace);
  return stage === "shadow" ? "assisted" : stage;
}

/** Computes the job's usage and outcome from the events up to its completion. */
export function computeMeasures(
  job: Job,
  history: readonly Pick<HistoryRecord, "at" | "events">[],
  workspace: Workspace,
): JobMetrics {
  const fullTimeline = listTimestampedEvents(history);
  const completion = findCompletion(fullTimeline);
  const timeline = completion ? fullTimeline.slice(0, completion.index + 1) : fullTimeline;
  const events = timeline.map(({ event }) => event);
  const firstDraftEvent = timeline.find(({ event }) => event.type === "drafted");
  const eventsSinceDraft = firstDraftEvent ? timeline.slice(timeline.indexOf(firstDraftEvent)) : [];
  const codes = listIncidentCodes(events);
  const limits = LimitName.options.filter((name) => codes.includes(name));
  const knownCostCentres = getWorkspaceIndex(workspace).costCentres;
  return {
    bundle: toSnapshotLabel(job.bundle),
    costCentres: job.costCentres.filter((name) => knownCostCentres.includes(name)),
    stage: completion?.as === "shadow" ? "shadow" : getReportedStage(job, workspace),
    draftMs:
      firstDraftEvent && Math.max(Date.parse(firstDraftEvent.at) - Date.parse(job.submittedAt), 0),
    finished: completion && { at: completion.at, as: completion.as },
    edited: eventsSinceDraft.some(({ event }) => event.type === "edited") || undefined,
    strayed: codes.some((code) => GUARD_VIOLATION_CODES.includes(code)) || undefined,
    ...sumUsage(events),
    depth: Math.max(
      0,
      ...events.map((event) => (event.type === "delegated" ? event.hops.length : 0)),
    ),
    limits: limits.length > 0 ? limits : undefined,
  };
}

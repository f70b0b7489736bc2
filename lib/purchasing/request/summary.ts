// Builds a job's row in the summary table.
import type { HistoryRecord } from "../../../contracts/job/events.ts";
import type { JobSummary } from "../../../contracts/job/summary.ts";
import type { DraftOrder } from "../../../contracts/purchasing/draft.ts";
import { getNextPollTime } from "../../governance/task-state.ts";
import { toLocalDate } from "../../values/calendar.ts";
import { addMilliseconds, MINUTE_MS } from "../../values/time.ts";
import { findAssignee, findNamedApprover } from "../approval/approval-chain.ts";
import { buildPastLines } from "../approval/past-lines.ts";
import { fingerprintDrafts } from "../approval/patterns.ts";
import { computeMeasures } from "./job-metrics.ts";
import {
  buildJobTitle,
  type CurrentContext,
  getApprovalChain,
  getJobStatus,
  getNextReminder,
  getStatusReason,
  isAwaitingSignature,
  isBlocked,
  isBuyerReviewHold,
} from "./selectors.ts";
import type { Job } from "./state.ts";

/** Longer than any task with its retries. A job still `working` by then may have lost its execution. */
const STALL_TIMEOUT_MS = 30 * MINUTE_MS;

function getQueueName(job: Job, { workspace }: CurrentContext): string | undefined {
  const status = getJobStatus(job);
  if (status === "held" || status === "stopped") return status;
  const chain = getApprovalChain(job);
  const step = isAwaitingSignature(job) ? chain.steps[chain.signedBy.length] : undefined;
  if (!step) return undefined;
  if (findAssignee(step, workspace)) return "reassigned";
  const person = findNamedApprover(step, chain, workspace);
  return person ? `person:${person}` : `role:${step.role}`;
}

function getWakeUp(job: Job, context: CurrentContext): Pick<JobSummary, "wakeOn" | "wakeAt"> {
  if (job.hold?.switch) return { wakeOn: "switch", wakeAt: job.hold.switch };
  const stallDeadline = addMilliseconds(job.inputs.at(-1)?.at ?? job.submittedAt, STALL_TIMEOUT_MS);
  const hasReminders = !job.hold || isBuyerReviewHold(job.hold);
  const waitDeadline = hasReminders ? getNextReminder(job, context)?.at : job.hold?.until;
  const wakeAt =
    getJobStatus(job) === "working"
      ? (getNextPollTime(job.taskState) ?? stallDeadline)
      : waitDeadline;
  return wakeAt ? { wakeOn: "time", wakeAt } : {};
}

/** Lists the drafts that are on order or, if there are no orders, that may soon be. */
function listPurchasedDrafts(job: Job): DraftOrder[] {
  if (job.orders.length > 0) return Object.values(job.orderedDrafts);
  return job.budget && !isBlocked(job) && !job.isShadow ? (job.drafts ?? []) : [];
}

type SummaryMeasures = Pick<JobSummary, "measures" | "finishedOn">;

export function buildSummaryMeasures(
  job: Job,
  history: readonly HistoryRecord[],
  { workspace }: CurrentContext,
): SummaryMeasures {
  const measures = computeMeasures(job, history, workspace);
  const { timeZone } = workspace.settings.company;
  return { measures, finishedOn: measures.finished && toLocalDate(measures.finished.at, timeZone) };
}

/** Builds the job's summary row, except for the fields from `buildSummaryMeasures`. */
export const buildJobSummary = (
  job: Job,
  recordCount: number,
  context: CurrentContext,
): Omit<JobSummary, keyof SummaryMeasures> => ({
  id: job.id,
  records: recordCount,
  read: job.inputs.length,
  requester: job.requester,
  submittedAt: job.submittedAt,
  day: job.day,
  title: buildJobTitle(job),
  status: getJobStatus(job),
  reason: getStatusReason(job, context.workspace)?.slice(0, 300).toWellFormed(),
  revision: job.revision,
  baseNet: job.baseNet,
  drafts:
    job.budget && !job.isShadow
      ? fingerprintDrafts(job.drafts ?? [], context.workspace.settings.currency)
      : [],
  lines: buildPastLines(listPurchasedDrafts(job), job.orders),
  chain: isAwaitingSignature(job) ? getApprovalChain(job) : undefined,
  queue: getQueueName(job, context),
  ...getWakeUp(job, context),
});

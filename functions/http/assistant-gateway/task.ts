// Converts a request to an A2A task. There is no task store: a task is a view of the job.
import { Task, TaskState } from "@a2a-js/sdk";
import type { RequestProgress } from "../../../contracts/api/assistants.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import type { JobStatus } from "../../../contracts/job/summary.ts";
import { formatOrderSubject } from "../../../contracts/purchasing/order.ts";

/**
 * A request that waits for another person maps to WORKING: the caller can't act on it, and a person
 * can still continue it.
 */
const TASK_STATE_BY_STATUS: Record<JobStatus, TaskState> = {
  working: TaskState.TASK_STATE_WORKING,
  "needs-input": TaskState.TASK_STATE_INPUT_REQUIRED,
  "awaiting-approval": TaskState.TASK_STATE_WORKING,
  held: TaskState.TASK_STATE_WORKING,
  stopped: TaskState.TASK_STATE_WORKING,
  ordered: TaskState.TASK_STATE_COMPLETED,
  rejected: TaskState.TASK_STATE_REJECTED,
  cancelled: TaskState.TASK_STATE_CANCELED,
};

/** A task id is the request id. A caller-chosen context id is not stored, so it follows a colon. */
export function parseTaskId(taskId: string): { id: string; context?: string } {
  const [id = "", context] = taskId.split(/:(.+)/s);
  return { id, context };
}

export const toDataPart = (data: object): object => ({ data, mediaType: "application/json" });

export function toA2aTask(
  { text, drafts, orders, ...summary }: RequestProgress,
  context?: string,
): Task {
  const contextId = context || summary.id;
  const taskId = contextId === summary.id ? summary.id : `${summary.id}:${contextId}`;
  const parts = [{ text }, toDataPart(summary)];
  const buildArtifact = (name: string, subject: string, data: object): object => ({
    artifactId: `${name}/${subject}`,
    name,
    parts: [toDataPart(data)],
  });
  return Task.fromJSON({
    id: taskId,
    contextId,
    status: {
      state: TASK_STATE_BY_STATUS[summary.status],
      message: { messageId: computeDigest(parts), role: "ROLE_AGENT", taskId, contextId, parts },
    },
    artifacts: [
      ...drafts.map((draft) => buildArtifact("draft", formatOrderSubject(draft), draft)),
      ...orders.map((order) => buildArtifact("order", order.number, order)),
    ],
  });
}

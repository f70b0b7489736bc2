// Consumes the approval queue: stores task tokens, sends notifications and wakes jobs.
import { BatchProcessor, EventType, processPartialResponse } from "@aws-lambda-powertools/batch";
import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from "aws-lambda";
import { QueueMessage } from "../../../contracts/governance/messages.ts";
import { loadCurrentContext } from "../../../lib/application/current-context.ts";
import { loadJob } from "../../../lib/application/requests/load-job.ts";
import { deliverOrders } from "../../../lib/notifications/deliver-orders.ts";
import {
  closeDecidedMessages,
  deliverNotifications,
  waitForAll,
} from "../../../lib/notifications/deliver.ts";
import { getLastFinishedState } from "../../../lib/notifications/outcome-text.ts";
import { logger } from "../../../lib/runtime/observability.ts";
import { readSwitches } from "../../../lib/stores/switches.ts";
import { storeTaskToken } from "../../../lib/stores/waits.ts";
import { resumeExecution, wakeExecution } from "./executions.ts";

/**
 * Stores the task token and then reloads the job,
 * so that an input that arrived in between is not missed.
 */
async function handleWait(wait: Extract<QueueMessage, { kind: "wait" }>): Promise<void> {
  if (!(await storeTaskToken(wait))) return;
  const [storedJob, currentContext] = await Promise.all([loadJob(wait.job), loadCurrentContext()]);
  const { job, unread } = storedJob;
  const isReleased = job.hold?.switch && !(await readSwitches())[job.hold.switch]?.stopped;
  if (unread.length > 0 || isReleased) {
    await resumeExecution(wait.job, wait.token);
    return;
  }
  await waitForAll([
    // Someone may have decided while the notification was being sent.
    deliverNotifications(job, currentContext).finally(() => closeDecidedMessages(job.id)),
    // Placed orders are mailed even while another order of the job is on hold.
    ...(job.hold && job.hasStartedOrdering ? [deliverOrders(storedJob, currentContext)] : []),
  ]);
}

async function handleFinished(jobId: string): Promise<void> {
  const [storedJob, currentContext] = await Promise.all([loadJob(jobId), loadCurrentContext()]);
  await waitForAll([
    deliverNotifications(getLastFinishedState(storedJob), currentContext),
    deliverOrders(storedJob, currentContext),
  ]);
}

function handleMessage(message: QueueMessage): Promise<void> {
  switch (message.kind) {
    case "wait":
      return handleWait(message);
    case "wake":
      return wakeExecution(message.job).then(() => closeDecidedMessages(message.job));
    case "finished":
      return handleFinished(message.job);
  }
}

async function handleRecord({ body }: SQSRecord): Promise<void> {
  const message = QueueMessage.parse(JSON.parse(body));
  try {
    await handleMessage(message);
  } catch (error) {
    logger.error("Processing of an approval queue message failed and will be retried", {
      job: message.job,
      error,
    });
    throw error;
  }
}

const processor = new BatchProcessor(EventType.SQS);

export function consumeApprovalQueue(event: SQSEvent, context: Context): Promise<SQSBatchResponse> {
  return processPartialResponse(event, handleRecord, processor, {
    context,
    throwOnFullBatchFailure: false,
  });
}

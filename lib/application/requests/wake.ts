import type { QueueMessage } from "../../../contracts/governance/messages.ts";
import { logger } from "../../runtime/observability.ts";
import { requireEnv } from "../../stores/environment.ts";

/** Queues a wake-up for `job`. Its input is already stored, so a failure only delays the job. */
export async function wakeJob(job: string): Promise<void> {
  const message: QueueMessage = { kind: "wake", job };
  try {
    const { sendMessage } = await import("../../aws/sqs.ts");
    await sendMessage(requireEnv("APPROVAL_QUEUE"), message);
  } catch (error) {
    logger.warn("Failed to queue a wake-up; the sweep will wake the job", { job, error });
  }
}

const MAX_CONCURRENCY = 20;

export async function wakeJobs(jobs: Iterable<string>): Promise<void> {
  const remainingJobs = new Set(jobs).values();
  const drainJobs = async (): Promise<void> => {
    for (const job of remainingJobs) await wakeJob(job);
  };
  await Promise.all(Array.from({ length: MAX_CONCURRENCY }, drainJobs));
}

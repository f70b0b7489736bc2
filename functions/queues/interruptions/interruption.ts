// Holds a job and raises an alert when its execution fails, times out or is aborted.
import * as z from "zod";
import { Turn } from "../../../contracts/governance/messages.ts";
import type { JobEvent } from "../../../contracts/job/events.ts";
import { loadCurrentContext } from "../../../lib/application/current-context.ts";
import { saveCheckpoint } from "../../../lib/application/requests/checkpoint.ts";
import { loadJob } from "../../../lib/application/requests/load-job.ts";
import { evolve } from "../../../lib/purchasing/request/reducer.ts";
import { INTERRUPTED_CODE } from "../../../lib/purchasing/request/state.ts";
import { readSummary } from "../../../lib/stores/summaries.ts";
import { retryOnConflict } from "../../../lib/stores/table.ts";
import { addMilliseconds, MINUTE_MS } from "../../../lib/values/time.ts";

const RETRY_DELAY_MS = 5 * MINUTE_MS;

const ExecutionStatusChange = z.object({
  detail: z.object({
    status: z.enum(["FAILED", "TIMED_OUT", "ABORTED"]),
    input: z.string(),
    error: z.string().nullish(),
  }),
});

async function handleInterruptedExecution({
  status,
  input,
  error,
}: z.infer<typeof ExecutionStatusChange>["detail"]): Promise<void> {
  const { job: id, execution } = Turn.parse(JSON.parse(input));
  const [{ job, history, unread }, summary, context] = await Promise.all([
    loadJob(id),
    readSummary(id),
    loadCurrentContext(),
  ]);
  if (job.finished || job.execution > execution) return;

  // An abort is deliberate, so the job is not retried automatically.
  const isAborted = status === "ABORTED";
  const reason = isAborted
    ? "Its execution was aborted. A buyer can have it checked again, and it goes on from where it was."
    : `Its execution failed (${error ?? status}). It is tried again every few minutes.`;
  const until = isAborted ? undefined : addMilliseconds(context.now, RETRY_DELAY_MS);
  const isAlreadyAlerted = job.hold?.code === INTERRUPTED_CODE && job.hold.reason === reason;
  const events: JobEvent[] = [
    ...(history.length === 0 ? unread.slice(0, 1) : []),
    // An existing hold, such as a stop or a refusal that awaits a person, must not be overwritten.
    ...(job.hold && job.hold.code !== INTERRUPTED_CODE
      ? []
      : [
          {
            type: "held",
            hold: { status: "held", code: INTERRUPTED_CODE, reason, until },
          } as const,
        ]),
    ...(isAlreadyAlerted
      ? []
      : [{ type: "alert", code: INTERRUPTED_CODE, message: reason } as const]),
  ];
  const heldJob = events.reduce((state, event) => evolve(state, event, context.now), job);
  await saveCheckpoint({ job: heldJob, events }, { history, summary }, context);
}

export async function handleExecutionStatusChange(event: unknown): Promise<void> {
  const { detail } = ExecutionStatusChange.parse(event);
  await retryOnConflict(() => handleInterruptedExecution(detail));
}

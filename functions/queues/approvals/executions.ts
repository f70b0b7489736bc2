// The only module that starts or resumes a Step Functions execution.
import { buildExecutionName } from "../../../contracts/governance/messages.ts";
import { recoverFrom } from "../../../lib/aws/errors.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";
import {
  deleteTaskToken,
  readExecutionNumber,
  readTaskToken,
  storeExecutionNumber,
} from "../../../lib/stores/waits.ts";

/** The errors that Step Functions returns for a task token whose wait has already ended. */
const EXPIRED_TOKEN_ERRORS = ["TaskTimedOut", "TaskDoesNotExist", "InvalidToken"];

/**
 * Resumes the execution that waits on `taskToken`, with no data.
 * Returns false if the wait had already ended.
 */
export async function resumeExecution(jobId: string, taskToken: string): Promise<boolean> {
  const { sendTaskSuccess } = await import("../../../lib/aws/step-functions.ts");
  const isResumed = await sendTaskSuccess({ taskToken, output: "{}" }).then(
    () => true,
    recoverFrom(EXPIRED_TOKEN_ERRORS, false),
  );
  await deleteTaskToken(jobId, taskToken);
  return isResumed;
}

/**
 * `StartExecution` is idempotent for a running execution with the same name and input, and rejects
 * the name of a closed one. So the first name that it accepts is the job's only live execution.
 */
async function ensureRunning(jobId: string, execution: number): Promise<void> {
  const { startExecution } = await import("../../../lib/aws/step-functions.ts");
  const isRunning = await startExecution({
    stateMachineArn: requireEnv("STATE_MACHINE"),
    name: buildExecutionName(jobId, execution),
    input: JSON.stringify({ job: jobId, execution }),
  }).then(() => true, recoverFrom(["ExecutionAlreadyExists"], false));
  if (isRunning) return;
  await storeExecutionNumber(jobId, execution + 1);
  await ensureRunning(jobId, execution + 1);
}

/** Makes the job check for new input, whether its execution is waiting, running or absent. */
export async function wakeExecution(jobId: string): Promise<void> {
  const token = await readTaskToken(jobId);
  if (token && (await resumeExecution(jobId, token))) return;
  await ensureRunning(jobId, await readExecutionNumber(jobId));
}

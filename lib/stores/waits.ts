// Task tokens of waiting jobs. Only the approvals role can read or write them.
import { ExecutionV1, TaskTokenV1 } from "../../contracts/storage/format-1/approvals.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { deleteRow, getRow, isNewOr, putRow } from "./table.ts";

const storedToken = defineStoredType("task token", TaskTokenV1).bindTo<{
  token: string;
  rank: number;
}>();
const storedExecution = defineStoredType("execution", ExecutionV1).bindTo<{ number: number }>();

/** Exceeds the number of turns that an execution's 25,000 history events allow. */
const MAX_TURNS_PER_EXECUTION = 100_000;

/** Stores the task token, unless a later wait's token is stored. Returns whether it was stored. */
export function storeTaskToken(wait: {
  job: string;
  execution: number;
  turn: number;
  token: string;
}): Promise<boolean> {
  const { job, token } = wait;
  const rank = wait.execution * MAX_TURNS_PER_EXECUTION + wait.turn;
  const row = { job, kind: "token", ...storedToken.toRow({ token, rank }) };
  return putRow("waits", row, isNewOr("rank", "<=", rank));
}

export async function readTaskToken(jobId: string): Promise<string | undefined> {
  const row = await getRow("waits", { job: jobId, kind: "token" });
  return row && storedToken.fromRow(row).token;
}

/** Deletes a used `token`, unless the job's next wait has already replaced it. */
export async function deleteTaskToken(jobId: string, token: string): Promise<void> {
  await deleteRow("waits", { job: jobId, kind: "token" }, isNewOr("token", "=", token));
}

/** Defaults to 1: nearly every job has one execution, so only higher numbers are stored. */
export async function readExecutionNumber(jobId: string): Promise<number> {
  const row = await getRow("waits", { job: jobId, kind: "execution" });
  return row ? storedExecution.fromRow(row).number : 1;
}

export async function storeExecutionNumber(jobId: string, number: number): Promise<void> {
  const row = { job: jobId, kind: "execution", ...storedExecution.toRow({ number }) };
  await putRow("waits", row, isNewOr("number", "<=", number));
}

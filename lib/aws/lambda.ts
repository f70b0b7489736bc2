import { InvokeCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { createClientConfig } from "./client-config.ts";

/** Longer than the deadline of any caller, so that its `abortSignal` ends a slow call first. */
export const INVOKE_TIMEOUT_MS = 60_000;

/** One attempt: the caller that needs the result is the one layer that retries. */
const client = new LambdaClient(
  createClientConfig({ timeoutMs: INVOKE_TIMEOUT_MS, maxAttempts: 1 }),
);

/** Invokes the function synchronously, and returns its parsed result. */
export async function invokeFunction(
  functionName: string,
  event: unknown,
  abortSignal: AbortSignal,
): Promise<unknown> {
  const command = new InvokeCommand({ FunctionName: functionName, Payload: JSON.stringify(event) });
  const { FunctionError, Payload } = await client.send(command, { abortSignal });
  // The function's own error message may quote user input, so it is not passed on.
  if (FunctionError) throw new Error(`${functionName.split(":").at(-1)} has failed`);
  return JSON.parse(new TextDecoder().decode(Payload));
}

// Parses the worker results and errors that the state machine passes to the orchestrator.
import {
  CaughtError,
  PayloadRef,
  RETRYABLE_ERROR_NAME,
} from "../../../contracts/governance/messages.ts";
import { getOutputPrefix } from "../../../contracts/storage/stores.ts";
import type { InvocationResult } from "../../../lib/governance/receive.ts";
import { unpackPayload } from "../../../lib/stores/objects.ts";

/** The timeout errors of Step Functions, Lambda and the worker's middleware, respectively. */
const TIMEOUT_ERROR_NAMES = ["States.Timeout", "Sandbox.Timedout", "TimeoutError"];

function classifyCaughtError(error: string, cause: string): InvocationResult {
  if (error === "Lambda.TooManyRequestsException")
    return { missing: "throttled", message: "it is busy", ran: false };
  if (TIMEOUT_ERROR_NAMES.includes(error))
    return { missing: "timeout", message: "it did not answer in time", ran: true };
  try {
    if (error === RETRYABLE_ERROR_NAME)
      return { reply: JSON.parse((JSON.parse(cause) as { errorMessage: string }).errorMessage) };
  } catch {
    // `cause` is truncated or has another format, so it is treated as a generic error.
  }
  return { missing: "error", message: error.slice(0, 100), ran: true };
}

/**
 * Reads a worker's result. A stored payload must be under the S3 prefix of `agent`, so that a
 * worker cannot present another's result as its own.
 */
export async function readInvocationResult(
  item: unknown,
  agent: string,
): Promise<InvocationResult> {
  const failure = CaughtError.safeParse(item).data;
  if (failure) return classifyCaughtError(failure.Error, failure.Cause);
  const payloadRef = PayloadRef.safeParse(item).data;
  if (!payloadRef || ("key" in payloadRef && !payloadRef.key.startsWith(getOutputPrefix(agent))))
    return { reply: undefined };
  return unpackPayload(payloadRef).then(
    (reply) => ({ reply }),
    () => ({ missing: "error", message: "its reply could not be fetched", ran: true }),
  );
}

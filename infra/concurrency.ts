// A new AWS account is limited to 10 concurrent executions, none of which can be reserved.
import { CfnEventSourceMapping } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";
import * as z from "zod";
import { parseInput } from "../contracts/invalid-input.ts";

const CONTEXT_KEY = "reserveConcurrency";

/** The value is a string when passed with `-c`, and a boolean in cdk.json. */
const ReserveSetting = z
  .literal([true, false, "true", "false"], "must be true or false")
  .default(true);

/**
 * Maximum concurrency of a job's tasks or a queue's batches when none is reserved. A task occupies
 * one execution while its tool needs another, so ten tasks would starve their tools.
 */
export const MAX_SHARED_CONCURRENCY = 2;

/** Whether functions in `scope` have reserved concurrency. */
export const hasReservedConcurrency = ({ node }: Construct): boolean =>
  String(parseInput(ReserveSetting, node.tryGetContext(CONTEXT_KEY), CONTEXT_KEY)) === "true";

/**
 * If no concurrency is reserved, limits each queue consumer in `scope` so that it can't exhaust the
 * account's concurrency.
 */
export function limitSharedConcurrency(scope: Construct): void {
  if (hasReservedConcurrency(scope)) return;
  for (const child of scope.node.findAll()) {
    if (child instanceof CfnEventSourceMapping)
      child.scalingConfig = { maximumConcurrency: MAX_SHARED_CONCURRENCY };
  }
}

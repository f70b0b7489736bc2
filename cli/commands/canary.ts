import type { CanaryComparison } from "../../contracts/workspace/canary.ts";
import { buildComparisonRows } from "../../lib/application/quality/comparison-rows.ts";
import { fetchCanary, NO_CANARY_MESSAGE } from "../client/canary.ts";
import { createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { connectToStack } from "../client/server.ts";
import { formatTable, printResult } from "../output.ts";

function formatCanaryReport(comparison: CanaryComparison): string {
  const { version, share, by, reason, canary } = comparison;
  return [
    `Version ${version}, from ${by}, is a canary on ${share}% of new requests: ${reason}`,
    formatTable([
      [`Since ${canary.from}`, "Canary", "The rest"],
      ...buildComparisonRows(comparison),
    ]),
    "Next: countersign promote, or countersign rollback",
  ].join("\n\n");
}

async function runCanary(options: RemoteOptions): Promise<void> {
  const response = await fetchCanary(await connectToStack(options));
  printResult(
    options,
    response,
    response.running ? formatCanaryReport(response.running) : NO_CANARY_MESSAGE,
  );
}

export const canaryCommand = createRemoteCommand(
  "canary",
  "compare the canary's requests with the rest",
).action(runCanary);

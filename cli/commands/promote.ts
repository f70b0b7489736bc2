import type { ChangeResult } from "../../contracts/workspace/workspace-changes.ts";
import { fetchCanary, NO_CANARY_MESSAGE } from "../client/canary.ts";
import { createRemoteCommand } from "../client/command.ts";
import { type ChangeOptions, printOutcome } from "../client/outcome.ts";
import { connectToStack } from "../client/server.ts";
import { CommandError, EXIT_NEGATIVE_RESULT } from "../command-error.ts";

async function runPromote(options: ChangeOptions): Promise<void> {
  const server = await connectToStack(options);
  const { running: runningCanary } = await fetchCanary(server);
  if (!runningCanary) throw new CommandError(EXIT_NEGATIVE_RESULT, NO_CANARY_MESSAGE);
  const path = `/workspace/canary/${runningCanary.version}/promote`;
  const outcome = await server.send<ChangeResult>("POST", path, { reason: options.reason });
  printOutcome(outcome, server, options);
}

export const promoteCommand = createRemoteCommand(
  "promote",
  "publish the canary's change for every request",
)
  .option("--reason <text>", "why, for the history")
  .action(runPromote);

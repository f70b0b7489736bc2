import type { ChangeResult } from "../../contracts/workspace/workspace-changes.ts";
import { createRemoteCommand, parsePositiveInteger } from "../client/command.ts";
import { type ChangeOptions, printOutcome } from "../client/outcome.ts";
import { connectToStack } from "../client/server.ts";

async function runRollback(version: number | undefined, options: ChangeOptions): Promise<void> {
  const { reason, dryRun } = options;
  const server = await connectToStack(options);
  const path = version ? `/workspace/versions/${version}/restore` : "/workspace/rollback";
  // The preview pins `base`, so that a retried call rolls back only once.
  const preview = await server.send<ChangeResult>("POST", `${path}?preview=true`, {});
  const outcome = dryRun
    ? preview
    : await server.send<ChangeResult>("POST", path, { reason, base: preview.version });
  printOutcome(outcome, server, options);
}

export const rollbackCommand = createRemoteCommand(
  "rollback",
  "end the canary, or else undo the last change",
)
  .argument(
    "[version]",
    "put every file back as it was in this version instead",
    parsePositiveInteger,
  )
  .option("--reason <text>", "why, for the history")
  .option("--dry-run", "show what would change, and change nothing")
  .action(runRollback);

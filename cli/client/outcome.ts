// Formats the outcome of a workspace change.
import type { ChangeResult, FileDiff } from "../../contracts/workspace/workspace-changes.ts";
import { formatCanaryEffect, formatChangeCounts } from "../../lib/purchasing/workspace/format.ts";
import { printResult } from "../output.ts";
import type { RemoteOptions } from "./command.ts";
import type { ApiClient } from "./server.ts";

export interface ChangeOptions extends RemoteOptions {
  reason?: string;
  dryRun?: boolean;
}

const formatDifferenceLines = (difference: FileDiff): string[] => [
  `${difference.file}: ${formatChangeCounts(difference)}`,
  ...difference.rows.map(({ kind, name, fields }) => {
    const cells = fields.map(({ field, before, after }) =>
      kind === "changed"
        ? `${field} ${before ?? "empty"} → ${after ?? "empty"}`
        : `${field} ${after ?? before}`,
    );
    return `  ${kind} ${name}: ${cells.join(", ")}`;
  }),
];

function formatConclusion(
  { status, version, change, signers = [], canary }: ChangeResult,
  origin: string,
  dryRun?: boolean,
): string {
  const signerNames = signers.join(" or ");
  if (status === "unchanged") return "There is nothing to publish.";
  if (dryRun)
    return status === "pending"
      ? `This would need ${signerNames} to sign it.`
      : "This would be in force at once.";
  if (change)
    return `Nothing changes until ${signerNames} signs this: ${origin}/workspace/changes/${change}`;
  return canary?.effect === "starts"
    ? "It is running. To compare it with the rest: countersign canary"
    : `Version ${version} is in force.`;
}

export function printOutcome(
  outcome: ChangeResult,
  { origin }: ApiClient,
  options: ChangeOptions,
): void {
  const { status, differences, canary, unverified } = outcome;
  const lines = [
    ...differences.flatMap(formatDifferenceLines),
    ...(canary && status !== "unchanged" ? [formatCanaryEffect(canary)] : []),
    ...(unverified ? [`verify would have to pass first, for ${unverified.join(" and ")}.`] : []),
    formatConclusion(outcome, origin, options.dryRun),
  ];
  printResult(options, outcome, lines.join("\n"));
}

import type {
  ChangeResult,
  FileChangeCounts,
} from "../../../contracts/workspace/workspace-changes.ts";

/** Formats a file's change counts: `2 added, 1 removed`. */
export const formatChangeCounts = (tally: FileChangeCounts): string =>
  (["added", "changed", "removed"] as const)
    .flatMap((kind) => (tally[kind] > 0 ? `${tally[kind]} ${kind}` : []))
    .join(", ") || "only the order or the comments differ";

export const formatUnverifiedAgents = (agents: readonly string[]): string =>
  `This gives ${agents.join(" and ")} a new model or prompt, which needs a passing verify of exactly ` +
  "these models and prompts. countersign publish runs it, and sends its report.";

/** Describes a change's effect on the canary. */
export function formatCanaryEffect({ share, effect }: NonNullable<ChangeResult["canary"]>): string {
  if (effect === "starts") return `It is a canary, for ${share}% of new requests.`;
  return effect === "ends"
    ? "It ends the canary."
    : `It reaches the canary too, which stays on ${share}% of new requests.`;
}

// Publishing a new model or prompt requires a passing report from `verify`. The report is trusted
// as submitted: this code can't check that the run took place.
import { HttpError } from "../../../contracts/api/http-error.ts";
import { InvalidInputError, parseInput } from "../../../contracts/invalid-input.ts";
import { computeModelsDigest, Verification } from "../../../contracts/workspace/verification.ts";
import type { PublishOptions } from "../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { formatUnverifiedAgents } from "../../purchasing/workspace/format.ts";
import { mapModelPromptPairs } from "../../purchasing/workspace/pairings.ts";
import { iterateLogEntriesAfter } from "../../stores/workspace-log.ts";
import type { WorkspaceHead } from "./versions.ts";

type Candidate = { proposed: Workspace; terms?: PublishOptions };

function parseVerificationReport(text: string): Verification {
  try {
    return parseInput(Verification, JSON.parse(text), "The verification");
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new InvalidInputError(
      "The verification is not JSON. Send what countersign verify --json prints.",
    );
  }
}

/** Returns the time and the models digest that `report` attests. Throws unless it passed. */
export function parsePassingReport(report: string): PublishOptions["verified"] {
  const { passed, at, models } = parseVerificationReport(report);
  if (!passed)
    throw new HttpError(409, "That report's verify did not pass. Nothing was published.");
  return { at, models };
}

/** Applies even if no report is required, because the signer and the history would be shown it. */
export function rejectMismatchedReport({ proposed, terms }: Candidate): void {
  if (terms?.verified && terms.verified.models !== computeModelsDigest(proposed.settings))
    throw new HttpError(409, "That report is of other models or prompts. Run verify on these.");
}

/** Lists the agents with a model or prompt that has never been active, unless a report covers it. */
export async function listUnverifiedAgents(
  head: WorkspaceHead,
  { proposed, terms }: Candidate,
): Promise<string[]> {
  if (terms?.verified?.models === computeModelsDigest(proposed.settings)) return [];
  const newPairings = mapModelPromptPairs(proposed.settings);
  for (const pairing of mapModelPromptPairs(head.workspace.settings).keys())
    newPairings.delete(pairing);
  if (newPairings.size === 0) return [];
  for await (const { pairings = [] } of iterateLogEntriesAfter(0))
    for (const pairing of pairings) newPairings.delete(pairing);
  return [...new Set(newPairings.values())];
}

export async function requireVerifiedAgents(
  head: WorkspaceHead,
  candidate: Candidate,
): Promise<void> {
  const agents = await listUnverifiedAgents(head, candidate);
  if (agents.length > 0) throw new HttpError(409, formatUnverifiedAgents(agents));
}

import type { LimitName, Limits } from "../../contracts/governance/limits.ts";
import type { AgentRegistry } from "../../contracts/governance/registry-spec.ts";
import type { Hold, Ledgers, Switches } from "../../contracts/governance/state.ts";

/** Everything that governance needs besides the job's own history. */
export interface GovernanceContext {
  registry: AgentRegistry;
  job: string;
  /** The person whose daily model spend the job counts against. */
  person: string;
  snapshotId: string;
  /** Whether a person has ever cancelled the job. */
  wasCancelled?: boolean;
  /** The workspace's limits, including any that an owner raised for this job. */
  limits: Limits;
  now: string;
  today: string;
  /** The time at which today's model spend resets. */
  tomorrow: string;
  switches: Switches;
  ledgers: Ledgers;
}

/**
 * Builds the hold that stops a job at a hard limit or loop guard. For a limit, `code` is the name
 * that an owner raises.
 */
export const buildStopHold = (
  code: LimitName | "revisit" | "no-progress" | "edge",
  reason: string,
): Hold => ({
  status: "stopped",
  code,
  reason,
});

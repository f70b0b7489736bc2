// The sequence of steps that a job took, and whether the process allows that sequence.
import { agentRegistry } from "../../contracts/agents/agent-registry.ts";
import type { JobEvent } from "../../contracts/job/events.ts";

/** Deliberately independent of the orchestrator's planning code, which it checks. */
const ALLOWED_TRAJECTORY = new RegExp(
  "^read-request( asked|" +
    "( check-supplier| get-quote)*( find-supplier)? judge-draft challenge-draft( argue-objection)?" +
    "( approved place-order)?)$",
);

function toStepName(event: JobEvent): string | [] {
  if (event.type === "asked" || event.type === "approved") return event.type;
  if (event.type !== "delegated") return [];
  const delegator = event.hops.at(-1);
  return delegator === agentRegistry.lead ? event.skill : `${delegator}:${event.skill}`;
}

/** Lists a first revision's delegations, questions and approvals. Consecutive repeats count once. */
export const buildTrajectory = (events: readonly JobEvent[]): string =>
  events
    .flatMap(toStepName)
    .filter((step, index, steps) => step !== steps[index - 1])
    .join(" ");

export const isTrajectoryAllowed = (trajectory: string): boolean =>
  ALLOWED_TRAJECTORY.test(trajectory);

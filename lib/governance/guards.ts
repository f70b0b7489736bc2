// Loop guards for delegation. Retries, resumes and people's edits do not count as handoffs.
import type { Limits } from "../../contracts/governance/limits.ts";
import type { AgentRegistry } from "../../contracts/governance/registry-spec.ts";
import type { DelegatedEvent, Hold } from "../../contracts/governance/state.ts";
import { buildStopHold } from "./context.ts";

export type Handoff = Pick<DelegatedEvent, "agent" | "skill" | "hops" | "state" | "replan">;

const formatAgentPair = ({ hops, agent }: Handoff): string =>
  [...hops.slice(-1), agent].toSorted().join(" and ");

/**
 * Returns the hold for the first guard that `nextHandoff` violates,
 * given the `previousHandoffs` of the same task.
 */
export function findGuardViolation(
  nextHandoff: Handoff,
  previousHandoffs: readonly Handoff[],
  registry: AgentRegistry,
  limits: Limits,
): Hold | undefined {
  const { agent, skill, hops } = nextHandoff;
  const delegator = hops.at(-1) ?? registry.lead;
  const path = [...hops, agent].join(" → ");

  if (hops.includes(agent)) {
    return buildStopHold("revisit", `${skill} would come back to ${agent}: ${path}.`);
  }
  if (hops.length > limits.depth.hard) {
    return buildStopHold(
      "depth",
      `${skill} would be delegated more than ${limits.depth.hard} deep: ${path}.`,
    );
  }
  if (
    !registry.agents[delegator]?.edges?.includes(agent) ||
    !registry.agents[agent]?.skills[skill]
  ) {
    return buildStopHold(
      "edge",
      `The agent registry does not let ${delegator} delegate ${skill} to ${agent}.`,
    );
  }
  if (
    previousHandoffs.filter((handoff) => formatAgentPair(handoff) === formatAgentPair(nextHandoff))
      .length >= limits.handoffsInPair.hard
  ) {
    const maxHandoffs = limits.handoffsInPair.hard;
    return buildStopHold(
      "handoffsInPair",
      `${skill} has passed between the pair ${formatAgentPair(nextHandoff)} ${maxHandoffs} times, which is the limit.`,
    );
  }
  if (previousHandoffs.length >= limits.handoffsInChain.hard) {
    return buildStopHold(
      "handoffsInChain",
      `${skill} has been handed on ${previousHandoffs.length} times, which is the limit.`,
    );
  }
  if (previousHandoffs.some(({ state }) => state === nextHandoff.state)) {
    return buildStopHold(
      "no-progress",
      `${agent} would be asked to ${skill} again with nothing new to go on.`,
    );
  }
  if ((nextHandoff.replan ?? 0) > limits.replans.hard) {
    return buildStopHold(
      "replans",
      `The job has been planned again ${limits.replans.hard} times, which is the limit.`,
    );
  }
  return undefined;
}

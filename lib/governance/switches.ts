import { type AgentRegistry, listToolServers } from "../../contracts/governance/registry-spec.ts";
import type { Hold, Switches } from "../../contracts/governance/state.ts";

/** Lists every target that has a switch. */
export const listSwitchTargets = (registry: AgentRegistry): string[] => [
  "system",
  ...Object.keys(registry.agents).map((agent) => `agent:${agent}`),
  ...Object.entries(registry.agents).flatMap(([agent, { edges }]) =>
    [...edges, ...listToolServers(registry, agent)].map((callee) => `edge:${agent}:${callee}`),
  ),
];

/**
 * Whether stopping `target` halts all jobs,
 * in which case no job may continue with a fallback either.
 */
export const isGlobalSwitch = (target: string | undefined, registry: AgentRegistry): boolean =>
  target === "system" || target === `agent:${registry.lead}`;

/**
 * Returns when an owner last set the agent's switch.
 * Earlier violations do not count against the agent.
 */
export const getResetTime = (agent: string, switches: Switches): string =>
  switches[`agent:${agent}`]?.at ?? "";

/** Returns the hold for a task that a stopped switch blocks, if any. */
export function findSwitchHold(
  switches: Switches,
  { agent, skill, hops }: { agent: string; skill: string; hops: readonly string[] },
  registry: AgentRegistry,
): Hold | undefined {
  const target = [
    "system",
    `agent:${registry.lead}`,
    `agent:${agent}`,
    `edge:${hops.at(-1)}:${agent}`,
    ...listToolServers(registry, agent, skill).map((server) => `edge:${agent}:${server}`),
  ].find((name) => switches[name]?.stopped);
  if (!target) return undefined;
  const { by, reason } = switches[target] ?? {};
  const holdReason = `${by} stopped ${target}${reason ? `: ${reason}` : "."}`;
  return { status: "held", code: "switched-off", reason: holdReason, switch: target };
}

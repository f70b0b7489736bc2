// The types of an agent registry. Governance accesses any registry only through them.
import type * as z from "zod";
import type { Postcondition } from "./compliance.ts";
import type { Usage } from "./envelope.ts";

export interface ToolSpec {
  /** The MCP server that provides the tool. */
  server: string;
  access: "read" | "write";
  /** The right required of the person on whose behalf the agent acts. */
  right: string;
  timeoutSeconds: number;
}

export interface SkillSpec {
  /** Incremented on an incompatible change to `input` or `output`. */
  version: number;
  input: z.ZodType;
  output: z.ZodType;
  /** The right required of the person on whose behalf the agent acts. */
  right: string;
  tools: readonly string[];
  /** Postconditions, checked on each result. A name means the same in all of an agent's skills. */
  clauses?: Readonly<Record<string, Postcondition>>;
}

export interface AgentSpec {
  responsibility: string;
  /** The role that is accountable for the agent. */
  owner: string;
  skills: Readonly<Record<string, SkillSpec>>;
  /** The agents that this agent may delegate to. */
  edges: readonly string[];
  /** The stores that the agent reads. Each store declares its own writer. */
  reads: readonly string[];
  timeoutSeconds: number;
  concurrency: number;
  /** The largest budget that one task is granted after a `needs-budget` refusal. */
  maxTaskUsage: Usage;
  /** What a job does while the agent is unavailable. */
  fallback: string;
}

export interface AgentRegistry {
  /** The only agent that plans. */
  lead: string;
  agents: Readonly<Record<string, AgentSpec>>;
  tools: Readonly<Record<string, ToolSpec>>;
}

/** Returns the postconditions of all skills of `agent`, by name. */
export const getPostconditions = (
  registry: AgentRegistry,
  agent: string,
): Record<string, Postcondition> =>
  Object.assign(
    {},
    ...Object.values(registry.agents[agent]?.skills ?? {}).map(({ clauses }) => clauses),
  );

/** Lists the MCP servers that `skill` uses or, without `skill`, that any skill of `agent` uses. */
export function listToolServers(registry: AgentRegistry, agent: string, skill?: string): string[] {
  const tools = Object.entries(registry.agents[agent]?.skills ?? {})
    .filter(([name]) => name === (skill ?? name))
    .flatMap(([, spec]) => spec.tools);
  return [...new Set(tools.flatMap((tool) => registry.tools[tool]?.server ?? []))];
}

/** Beyond these limits, one coordinator has too many choices and failure modes to reason about. */
const MAX_DIRECT_REPORTS = 7;
const MAX_FLAT_AGENTS = 10;

/** Throws if the registry is so large that it must be split into groups with their own coordinators. */
export function assertRegistrySize({ agents, lead }: AgentRegistry): void {
  const advice = "Group some of them under an agent of their own.";
  for (const [name, { edges }] of Object.entries(agents)) {
    if (edges.length > MAX_DIRECT_REPORTS)
      throw new Error(
        `${name} has ${edges.length} direct reports, but the maximum is ${MAX_DIRECT_REPORTS}. ${advice}`,
      );
  }
  const flatAgents = Object.keys(agents).filter(
    (name) =>
      !Object.entries(agents).some(
        ([parentName, { edges }]) => parentName !== lead && edges.includes(name),
      ),
  );
  if (flatAgents.length > MAX_FLAT_AGENTS)
    throw new Error(
      `The agent registry has ${flatAgents.length} flat agents, but the maximum is ${MAX_FLAT_AGENTS}. ${advice}`,
    );
}

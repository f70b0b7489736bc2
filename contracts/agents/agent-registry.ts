// The single declaration of all agents.
// Lambdas, grants, states, timeouts and guards derive from it.
import type * as z from "zod";
import type { AgentRegistry } from "../governance/registry-spec.ts";
import { contrarianAgent } from "./contrarian.ts";
import { intakeAgent } from "./intake.ts";
import { orderAgent, orderServers, orderTools } from "./order.ts";
import { policyAgent } from "./policy.ts";
import { quoteAgent } from "./quote.ts";
import type { AgentEntry } from "./registry-entry.ts";
import { researchAgent, researchServers, researchTools } from "./research.ts";

const orchestratorAgent = {
  responsibility: "Decides each job's next step, drafts its orders and writes its history",
  owner: "owner",
  skills: {},
  edges: ["intake", "research", "quote", "policy", "contrarian", "order"],
  reads: ["inbox", "switches", "workspace"],
  timeoutSeconds: 30,
  concurrency: 40,
  maxTaskUsage: {},
  fallback: "resume",
} as const satisfies AgentEntry;

const agents = {
  orchestrator: orchestratorAgent,
  intake: intakeAgent,
  research: researchAgent,
  quote: quoteAgent,
  policy: policyAgent,
  contrarian: contrarianAgent,
  order: orderAgent,
};
const tools = { ...researchTools, ...orderTools };

export const toolServers = { ...researchServers, ...orderServers };
export type ServerName = keyof typeof toolServers;

export const agentRegistry = {
  lead: "orchestrator",
  agents,
  tools,
} as const satisfies AgentRegistry;

export type AgentName = keyof typeof agents;
export type WorkerName = Exclude<AgentName, typeof agentRegistry.lead>;

export const workerNames = Object.keys(agents).filter(
  (name) => name !== agentRegistry.lead,
) as WorkerName[];

/** The agents that a workspace may configure a model for. IAM lets only these call one. */
export const modelAgentNames = workerNames.filter((name) => "tokens" in agents[name].maxTaskUsage);

export type AgentSkill<Agent extends WorkerName> = Agent extends unknown
  ? keyof (typeof agents)[Agent]["skills"]
  : never;
export type Skill = AgentSkill<WorkerName>;

type SkillDefinition<S extends Skill> = Extract<
  (typeof agents)[WorkerName]["skills"],
  Record<S, unknown>
>[S];
export type SkillInput<S extends Skill> =
  SkillDefinition<S> extends { input: infer I } ? z.infer<I> : never;
export type SkillOutput<S extends Skill> =
  SkillDefinition<S> extends { output: infer O } ? z.infer<O> : never;

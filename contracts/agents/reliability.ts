// Computes the probability that all of a job's results meet their postconditions.
import { RULES_EXECUTOR } from "../governance/compliance.ts";
import { getPostconditions } from "../governance/registry-spec.ts";
import { type AgentName, agentRegistry, type WorkerName } from "./agent-registry.ts";

/** One postcondition (`clause`), as met by an agent's rules, primary model or fallback model. */
export interface ReliabilityLeaf {
  agent: AgentName;
  clause: string;
  by: typeof RULES_EXECUTOR | "model" | "fallback";
}

/** Assumes that failures are independent, which is untrue of two calls to the same model. */
export type ReliabilityGraph =
  | ReliabilityLeaf
  | { sequence: ReliabilityGraph[] }
  | { fallback: ReliabilityGraph[] }
  | { retry: ReliabilityGraph; attempts: number }
  | { majority: ReliabilityGraph };

const computeProduct = (factors: number[]): number =>
  factors.reduce((product, factor) => product * factor, 1);

/** Returns the probability that `graph` succeeds, given each leaf's pass rate. */
export function computeSuccessProbability(
  graph: ReliabilityGraph,
  getPassRate: (leaf: ReliabilityLeaf) => number,
): number {
  const evaluateNode = (node: ReliabilityGraph): number =>
    computeSuccessProbability(node, getPassRate);
  if ("sequence" in graph) return computeProduct(graph.sequence.map(evaluateNode));
  if ("fallback" in graph)
    return 1 - computeProduct(graph.fallback.map((node) => 1 - evaluateNode(node)));
  if ("retry" in graph) return 1 - (1 - evaluateNode(graph.retry)) ** graph.attempts;
  if ("majority" in graph)
    return evaluateNode(graph.majority) ** 2 * (3 - 2 * evaluateNode(graph.majority));
  return getPassRate(graph);
}

export const getMinPassRate = ({ agent, clause }: ReliabilityLeaf): number =>
  getPostconditions(agentRegistry, agent)[clause]?.bound ?? 1;

type ModelsByAgent = Readonly<Record<string, { fallback?: unknown } | undefined>>;

/** Builds the graph of the longest path: every agent runs, and makes every model call that it may. */
export function buildReliabilityGraph(models: ModelsByAgent = {}): ReliabilityGraph {
  const listRuleNodes = (agent: WorkerName): ReliabilityGraph[] =>
    Object.keys(getPostconditions(agentRegistry, agent))
      .filter((clause) => clause !== "founded")
      .map((clause) => ({ agent, clause, by: RULES_EXECUTOR }));
  /** A discarded model response is retried on the fallback model, if there is one. */
  const listModelNodes = (
    agent: WorkerName,
    ...strategies: ((modelCall: ReliabilityGraph) => ReliabilityGraph)[]
  ): ReliabilityGraph[] => {
    const executors = models[agent]?.fallback
      ? (["model", "fallback"] as const)
      : (["model"] as const);
    const modelCall = { fallback: executors.map((by) => ({ agent, clause: "founded", by })) };
    return models[agent] ? strategies.map((strategy) => strategy(modelCall)) : [];
  };
  const callOnce = (modelCall: ReliabilityGraph): ReliabilityGraph => modelCall;
  const callPanel = (modelCall: ReliabilityGraph): ReliabilityGraph => ({ majority: modelCall });
  return {
    sequence: [
      ...listRuleNodes("intake"),
      // Text that can't be parsed is returned to the requester, who may try again.
      ...listModelNodes("intake", (modelCall) => ({ retry: modelCall, attempts: 2 }), callPanel),
      ...listRuleNodes("research"),
      ...listModelNodes("research", callOnce, callPanel),
      ...listRuleNodes("quote"),
      ...listRuleNodes("policy"),
      ...listRuleNodes("contrarian"),
      ...listModelNodes("contrarian", callOnce),
      ...listRuleNodes("order"),
    ],
  };
}

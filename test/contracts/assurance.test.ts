import { expect, test } from "@jest/globals";
import { agentRegistry, workerNames } from "../../contracts/agents/agent-registry.ts";
import {
  buildReliabilityGraph,
  computeSuccessProbability,
  getMinPassRate,
  type ReliabilityGraph,
} from "../../contracts/agents/reliability.ts";
import { DECISION_TIERS, findWinningVote } from "../../contracts/governance/decision-tiers.ts";
import { assertRegistrySize, getPostconditions } from "../../contracts/governance/registry-spec.ts";

const leaf: ReliabilityGraph = { agent: "intake", clause: "traced", by: "rules" };

test.each<[ReliabilityGraph, number]>([
  [{ sequence: [leaf, leaf, leaf] }, 0.729],
  [{ fallback: [leaf, leaf] }, 0.99],
  [{ retry: leaf, attempts: 3 }, 0.999],
  [{ majority: leaf }, 0.972],
  [{ sequence: [leaf, { fallback: [leaf, { majority: leaf }] }] }, 0.89748],
])("with a pass rate of 0.9 for each leaf, the reliability of %j is %d", (graph, expected) => {
  expect(computeSuccessProbability(graph, () => 0.9)).toBeCloseTo(expected, 10);
});

test("a model lowers the end-to-end bound, and a fallback model raises it again", () => {
  const [rulesOnly, withModel, withFallback] = [
    {},
    { intake: {} },
    { intake: { fallback: {} } },
  ].map((models) => computeSuccessProbability(buildReliabilityGraph(models), getMinPassRate));
  expect(rulesOnly).toBeCloseTo(0.95 * 0.95 * 0.95 * 0.98 * 0.9 * 0.99, 10);
  expect(withModel).toBeCloseTo(rulesOnly * 0.9975 * 0.99275, 10);
  expect(withFallback).toBeGreaterThan(withModel);
});

test("no two agents share a skill's name, by which tasks are routed", () => {
  const skillNames = workerNames.flatMap((agent) =>
    Object.keys(agentRegistry.agents[agent].skills),
  );
  expect(skillNames).toEqual([...new Set(skillNames)]);
});

test("every worker has a rule postcondition, and each one is in the reliability graph", () => {
  for (const agent of workerNames) {
    const ruleClauses = Object.keys(getPostconditions(agentRegistry, agent)).filter(
      (name) => name !== "founded",
    );
    expect(ruleClauses).not.toEqual([]);
    for (const clause of ruleClauses)
      expect(
        computeSuccessProbability(buildReliabilityGraph(), (candidate) =>
          Number(candidate.clause !== clause),
        ),
      ).toBe(0);
  }
});

function createRegistry(edges: Record<string, number[]>, agentCount: number): any {
  const names = Array.from({ length: agentCount }, (_, index) => String(index));
  const agents = names.map((name) => [name, { edges: (edges[name] ?? []).map(String) }]);
  return { lead: "0", agents: Object.fromEntries(agents) };
}

test("a registry has at most 7 direct reports and 10 flat agents", () => {
  const sevenReports = [1, 2, 3, 4, 5, 6, 7];
  assertRegistrySize(createRegistry({ 0: sevenReports }, 10));
  assertRegistrySize(createRegistry({ 0: sevenReports, 1: [8, 9, 10, 11] }, 12));
  expect(() => assertRegistrySize(createRegistry({ 0: [...sevenReports, 8] }, 9))).toThrow(
    "8 direct reports",
  );
  expect(() => assertRegistrySize(createRegistry({ 0: sevenReports }, 11))).toThrow(
    "11 flat agents",
  );
});

test.each([
  [["a", "a", "b"], "a"],
  [["a", "b", "c"], undefined],
  [["a", undefined, undefined], undefined],
])("the winning vote of %j is %s", (votes, expected) => {
  expect([
    findWinningVote(votes, DECISION_TIERS.routine),
    findWinningVote(votes, DECISION_TIERS.critical),
  ]).toEqual([expected, expected]);
});

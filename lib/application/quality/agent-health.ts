// The agents' current health: breakers, compliance and switches.
import { agentRegistry, workerNames } from "../../../contracts/agents/agent-registry.ts";
import {
  buildReliabilityGraph,
  computeSuccessProbability,
  getMinPassRate,
  type ReliabilityLeaf,
} from "../../../contracts/agents/reliability.ts";
import type {
  BreakerView,
  ExecutorView,
  OperationsOverview,
  Reliability,
} from "../../../contracts/api/operations.ts";
import {
  COMPLIANCE_LEDGER,
  type ComplianceProfile,
  ComplianceProfiles,
  RULES_EXECUTOR,
} from "../../../contracts/governance/compliance.ts";
import { getPostconditions } from "../../../contracts/governance/registry-spec.ts";
import type { Ledgers, Switches } from "../../../contracts/governance/state.ts";
import { type AgentModels, getModelCircuit } from "../../../contracts/workspace/models.ts";
import { applyCallOutcome, BREAKERS_LEDGER, Circuits } from "../../governance/breakers.ts";
import {
  describeTrend,
  getActiveProfiles,
  getComplianceLevel,
  getPassRates,
} from "../../governance/compliance.ts";

function buildBreakerViews(circuits: Circuits, now: string): BreakerView[] {
  // Applying an empty outcome drops the circuits whose failures have expired.
  const activeCircuits = applyCallOutcome(
    circuits,
    { task: "", agent: "", passed: [], failed: [] },
    now,
  );
  return Object.entries(activeCircuits).map(([name, { open, failures }]) =>
    open
      ? { name, state: "open", probeAt: open.probeAt }
      : { name, state: "failing", failures: failures.length },
  );
}

function buildExecutorView(
  agent: string,
  performer: string,
  profile?: ComplianceProfile,
): ExecutorView {
  const clauses = Object.entries(getPostconditions(agentRegistry, agent))
    .filter(([clause]) => performer !== RULES_EXECUTOR || clause !== "founded")
    .map(([clause, { description, bound }]) => {
      const rates = profile ? getPassRates(profile, clause) : [];
      const breaches = profile?.breaches[clause] ?? 0;
      // Rules are tracked only after their first breach,
      // so a postcondition with none has always held.
      const rate = rates[0] ?? (performer === RULES_EXECUTOR && breaches === 0 ? 1 : undefined);
      const trend = rates.length > 0 ? describeTrend(rates) : undefined;
      return {
        clause,
        says: description,
        bound,
        level: getComplianceLevel(rates, bound),
        rate,
        trend,
        breaches,
      };
    });
  return { agent, performer, level: profile?.level ?? "ok", calls: profile?.calls ?? 0, clauses };
}

const buildComplianceViews = (profiles: ComplianceProfiles, switches: Switches): ExecutorView[] =>
  workerNames
    .flatMap((agent) =>
      Object.entries({
        [RULES_EXECUTOR]: undefined,
        ...getActiveProfiles(profiles, agent, switches),
      }).map(([performer, profile]) => buildExecutorView(agent, performer, profile)),
    )
    .filter(({ clauses }) => clauses.length > 0);

/** Returns the open or failing breakers, each executor's compliance, and the stopped switches. */
export async function readAgentHealth(
  ledgers: Ledgers,
  switches: Switches,
  now: string,
): Promise<Pick<OperationsOverview, "breakers" | "compliance" | "switches">> {
  const [circuits, profiles] = await Promise.all([
    ledgers.read(BREAKERS_LEDGER, Circuits),
    ledgers.read(COMPLIANCE_LEDGER, ComplianceProfiles),
  ]);
  return {
    breakers: buildBreakerViews(circuits, now),
    compliance: buildComplianceViews(profiles, switches),
    switches: Object.entries(switches)
      .filter(([, { stopped }]) => stopped)
      .map(([target, position]) => ({ target, ...position })),
  };
}

/** Computes the end-to-end success probability with `models`, from the bounds and as observed. */
export function computeReliability(
  compliance: readonly ExecutorView[],
  models: Readonly<Record<string, AgentModels | undefined>> = {},
): Reliability {
  /** Returns the lowest rate among the executors that may have produced the result of `leaf`. */
  function getObservedRate(leaf: ReliabilityLeaf): number {
    const { model, fallback } = models[leaf.agent] ?? {};
    const modelSpecs = {
      [RULES_EXECUTOR]: [model, fallback],
      model: [model],
      fallback: [fallback],
    }[leaf.by];
    const executors = [
      leaf.by,
      ...modelSpecs.flatMap((spec) => (spec ? getModelCircuit(spec) : [])),
    ];
    const rates = compliance
      .filter(({ agent, performer }) => agent === leaf.agent && executors.includes(performer))
      .flatMap(({ clauses }) => clauses.filter(({ clause }) => clause === leaf.clause))
      .map(({ rate, bound }) => rate ?? bound);
    return rates.length > 0 ? Math.min(...rates) : getMinPassRate(leaf);
  }
  const graph = buildReliabilityGraph(models);
  return {
    byBounds: computeSuccessProbability(graph, getMinPassRate),
    observed: computeSuccessProbability(graph, getObservedRate),
  };
}

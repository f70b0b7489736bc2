// Circuit breakers, shared by all jobs: one for each agent and one for each dependency of an agent.
import type { LedgerType } from "../../contracts/governance/state.ts";
import { CircuitsV1 } from "../../contracts/storage/format-1/governance.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { addMilliseconds, MINUTE_MS } from "../values/time.ts";

export const FAILURE_THRESHOLD = 3;
export const FAILURE_WINDOW_MS = 10 * MINUTE_MS;
export const PROBE_DELAY_MS = 5 * MINUTE_MS;

interface Circuit {
  failures: { task: string; at: string }[];
  open?: {
    /** The task whose failure opened the circuit. That task's job raises the alert. */
    by: string;
    /** The agent that observed the failure, and therefore the one that can probe the circuit. */
    agent: string;
    probeAt: string;
    probe?: string;
  };
}

/** Circuits by name, such as `tool:erp`. A closed circuit with no recent failures is omitted. */
export type Circuits = Record<string, Circuit>;
export const Circuits: LedgerType<Circuits> = {
  ...defineStoredType("breakers ledger", CircuitsV1).bindTo<Circuits>(),
  createEmpty: () => ({}),
};

export const BREAKERS_LEDGER = "breakers";

export const buildAgentCircuitName = (agent: string): string => `agent:${agent}`;
export const buildServerCircuitName = (server: string): string => `tool:${server}`;

/** The circuits that one task exercised. A circuit in neither `passed` nor `failed` was not tested. */
export interface CallOutcome {
  task: string;
  agent: string;
  passed: readonly string[];
  failed: readonly string[];
}

function applyFailure(
  { failures, open }: Circuit,
  { task, agent }: CallOutcome,
  now: string,
): Circuit {
  const probeAt = addMilliseconds(now, PROBE_DELAY_MS);
  if (open) return { failures, open: open.probe === task ? { by: open.by, agent, probeAt } : open };
  const recentFailures = failures.filter(
    (failure) => failure.task !== task && addMilliseconds(failure.at, FAILURE_WINDOW_MS) > now,
  );
  const updatedFailures = [...recentFailures, { task, at: now }];
  return updatedFailures.length < FAILURE_THRESHOLD
    ? { failures: updatedFailures }
    : { failures: [], open: { by: task, agent, probeAt } };
}

/** Returns `circuits` updated with the `outcome` of a finished task. It is idempotent for each task. */
export function applyCallOutcome(circuits: Circuits, outcome: CallOutcome, now: string): Circuits {
  const nextCircuits: Circuits = {};
  for (const name of new Set([...Object.keys(circuits), ...outcome.failed])) {
    const circuit = circuits[name] ?? { failures: [] };
    const { failures, open } = circuit;
    if (outcome.failed.includes(name)) {
      nextCircuits[name] = applyFailure(circuit, outcome, now);
    } else if (open?.probe !== outcome.task) {
      if (open ?? failures.some(({ at }) => addMilliseconds(at, FAILURE_WINDOW_MS) > now))
        nextCircuits[name] = circuit;
    } else if (!outcome.passed.includes(name)) {
      // The probe did not test this circuit, so the next task may probe it immediately.
      nextCircuits[name] = { failures, open: { by: open.by, agent: open.agent, probeAt: now } };
    }
  }
  return nextCircuits;
}

/** Makes `probe.task` the only probe of each circuit in `names` that is open and due for a probe. */
export function claimProbes(
  circuits: Circuits,
  names: readonly string[],
  probe: { task: string; deadline: string },
  now: string,
): Circuits {
  const entries = Object.entries(circuits).map(([name, circuit]) => {
    const { open } = circuit;
    if (!open || open.probeAt > now || !names.includes(name)) return [name, circuit];
    // If this probe never reports, another task can claim the circuit after `probe.deadline`.
    return [name, { ...circuit, open: { ...open, probe: probe.task, probeAt: probe.deadline } }];
  });
  return Object.fromEntries(entries) as Circuits;
}

/** Lists the open circuits that `task` may not use, which excludes those that it is probing. */
export const listOpenCircuits = (circuits: Circuits, task: string): string[] =>
  Object.entries(circuits)
    .filter(([, { open }]) => open && open.probe !== task)
    .map(([name]) => name);

/** Returns when to retry: at the next probe time, or in a minute if a probe is in progress. */
export const getRetryTime = ({ open }: Circuit, now: string): string =>
  open && !open.probe ? open.probeAt : addMilliseconds(now, MINUTE_MS);

// Escalates the response to tool calls outside an agent's scope: warn, constrain, stop.
import type { Incident } from "../../contracts/governance/envelope.ts";
import type { AgentRegistry, SkillSpec } from "../../contracts/governance/registry-spec.ts";
import type { LedgerType, Switches } from "../../contracts/governance/state.ts";
import { ViolationLogV1 } from "../../contracts/storage/format-1/governance.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { addMilliseconds, DAY_MS } from "../values/time.ts";
import { getResetTime } from "./switches.ts";

const INCIDENT_TTL_MS = DAY_MS;
/** The third incident stops the task, regardless of the tool. */
const STOP_INCIDENT_COUNT = 3;
const MAX_STORED_INCIDENTS = 50;

/** Recent incidents by agent, oldest first. Each job's history stores its own permanently. */
export type ViolationLog = Record<string, (Incident & { task: string; at: string })[]>;
export const ViolationLog: LedgerType<ViolationLog> = {
  ...defineStoredType("conduct ledger", ViolationLogV1).bindTo<ViolationLog>(),
  createEmpty: () => ({}),
};

export const VIOLATIONS_LEDGER = "conduct";

/** Returns the response to an out-of-scope call of `tool`, or `undefined` if the call is in scope. */
export function getViolationResponse(
  tool: string,
  skill: SkillSpec,
  registry: AgentRegistry,
  previousIncidents: readonly Incident[],
): Incident["response"] | undefined {
  const isRevoked = previousIncidents.some(
    (incident) => incident.tool === tool && incident.response === "constrain",
  );
  if (skill.tools.includes(tool) && !isRevoked) return undefined;
  const access = Object.hasOwn(registry.tools, tool) ? registry.tools[tool]?.access : undefined;
  if (!access || isRevoked || previousIncidents.length + 1 >= STOP_INCIDENT_COUNT) return "stop";
  return access === "read" ? "warn" : "constrain";
}

/** Appends a task's incidents to `violationLog`. It is idempotent for each task. */
export function appendIncidents(
  violationLog: ViolationLog,
  { agent, task, incidents }: { agent: string; task: string; incidents: readonly Incident[] },
  at: string,
): ViolationLog {
  const previousEntries = violationLog[agent] ?? [];
  if (previousEntries.some((incident) => incident.task === task)) return violationLog;
  const entries = [...previousEntries, ...incidents.map((incident) => ({ ...incident, task, at }))];
  return { ...violationLog, [agent]: entries.slice(-MAX_STORED_INCIDENTS) };
}

/**
 * Lists the incidents that still count against `agent`: those of the last day,
 * since an owner last set its switch.
 */
export function listActiveIncidents(
  violationLog: ViolationLog,
  agent: string,
  switches: Switches,
  now: string,
): Incident[] {
  const resetTime = getResetTime(agent, switches);
  return (violationLog[agent] ?? [])
    .filter(({ at }) => at > resetTime && addMilliseconds(at, INCIDENT_TTL_MS) > now)
    .map(({ tool, response }) => ({ tool, response }));
}

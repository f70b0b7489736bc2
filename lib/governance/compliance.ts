// Tracks how often each agent violates its postconditions, and escalates: warn, constrain, stop.
import {
  COMPLIANCE_LEDGER,
  COMPLIANCE_WINDOW_SIZE,
  ComplianceLevel,
  type ComplianceProfile,
  ComplianceProfiles,
  type Postcondition,
  RULES_EXECUTOR,
} from "../../contracts/governance/compliance.ts";
import type { ExecutionReport } from "../../contracts/governance/envelope.ts";
import { getPostconditions } from "../../contracts/governance/registry-spec.ts";
import type {
  DelegatedEvent,
  NotificationEvent,
  Switches,
} from "../../contracts/governance/state.ts";
import type { GovernanceContext } from "./context.ts";
import { getResetTime } from "./switches.ts";

type Postconditions = Record<string, Postcondition>;

/**
 * Thresholds are in percentage points, so that rounding cannot make a rate exactly 0.10 below its
 * minimum count as more.
 */
const CONSTRAIN_MARGIN_POINTS = 10;
const STOP_THRESHOLD_PERCENT = 50;

const toPercent = (ratio: number): number => Math.round(ratio * 1000) / 10;
const getSeverity = (level: ComplianceLevel): number => ComplianceLevel.options.indexOf(level);

/** Returns the pass rate of a postcondition in each stored window, newest first. */
export const getPassRates = (
  { windows }: Pick<ComplianceProfile, "windows">,
  postconditionName: string,
): number[] =>
  windows.map(
    (breaches) =>
      (COMPLIANCE_WINDOW_SIZE - (breaches[postconditionName] ?? 0)) / COMPLIANCE_WINDOW_SIZE,
  );

/** Returns the compliance level for one postcondition's pass `rates`, given its `minPassRate`. */
export function getComplianceLevel(rates: readonly number[], minPassRate: number): ComplianceLevel {
  const [latestPercent = 100, previousPercent = 100] = rates.map(toPercent);
  if (latestPercent < STOP_THRESHOLD_PERCENT) return "stop";
  if (latestPercent < toPercent(minPassRate) - CONSTRAIN_MARGIN_POINTS) return "constrain";
  return Math.max(latestPercent, previousPercent) < toPercent(minPassRate) ? "warn" : "ok";
}

const listPostconditionLevels = (
  profile: Pick<ComplianceProfile, "windows">,
  postconditions: Postconditions,
): [string, ComplianceLevel][] =>
  Object.entries(postconditions).map(([name, { bound: minPassRate }]) => [
    name,
    getComplianceLevel(getPassRates(profile, name), minPassRate),
  ]);

interface CheckedCall {
  task: string;
  broken: readonly string[];
  at: string;
}

const EMPTY_PROFILE = { level: "ok", calls: 0, breaches: {}, windows: [], tasks: [] } as const;

/**
 * Counts a call in `profile`, and recomputes the level when the call completes a window. A `stop`
 * lasts until an owner resets it.
 */
function applyCall(
  profile: ComplianceProfile | undefined,
  { task, broken, at }: CheckedCall,
  postconditions: Postconditions,
): ComplianceProfile {
  if (profile && (profile.level === "stop" || profile.tasks.includes(task))) return profile;
  const previous = profile ?? EMPTY_PROFILE;
  const breaches: ComplianceProfile["breaches"] = { ...previous.breaches };
  for (const postconditionName of broken)
    breaches[postconditionName] = (breaches[postconditionName] ?? 0) + 1;
  const tasks = [...previous.tasks, task].slice(-COMPLIANCE_WINDOW_SIZE);
  const calls = previous.calls + 1;
  if (calls < COMPLIANCE_WINDOW_SIZE)
    return { ...previous, windows: [...previous.windows], at, calls, breaches, tasks };

  const windows = [breaches, ...previous.windows].slice(0, 2);
  const maxSeverity = Math.max(
    0,
    ...listPostconditionLevels({ windows }, postconditions).map(([, level]) => getSeverity(level)),
  );
  const worsenedBy = maxSeverity > getSeverity(previous.level) ? task : undefined;
  const level = ComplianceLevel.options[maxSeverity] as ComplianceLevel;
  return { level, at, calls: 0, breaches: {}, windows, tasks, worsenedBy };
}

/**
 * Returns an agent's profiles by executor,
 * except those from before an owner last set the agent's switch.
 */
export function getActiveProfiles(
  profiles: ComplianceProfiles,
  agent: string,
  switches: Switches,
): Record<string, ComplianceProfile> {
  const resetTime = getResetTime(agent, switches);
  const activeEntries = Object.entries(profiles[agent] ?? {}).filter(
    ([, { at }]) => at > resetTime,
  );
  return Object.fromEntries(activeEntries);
}

/** Lists the agent's stopped models, plus `RULES_EXECUTOR` if the agent itself is stopped. */
export async function listStoppedExecutors(
  agent: string,
  { ledgers, switches }: GovernanceContext,
): Promise<string[]> {
  const profiles = getActiveProfiles(
    await ledgers.read(COMPLIANCE_LEDGER, ComplianceProfiles),
    agent,
    switches,
  );
  return Object.keys(profiles).filter((executor) => profiles[executor]?.level === "stop");
}

/**
 * Rules are deterministic, so their profile is stored only from a violation
 * until the next clean window.
 */
const isCleanProfile = ({ level, breaches, windows: [latest = {}] }: ComplianceProfile): boolean =>
  level === "ok" && Object.keys({ ...breaches, ...latest }).length === 0;

/** Describes how the latest pass rate compares with the previous window's. */
export function describeTrend([latest = 1, previous]: readonly number[]): string {
  if (previous === undefined) return "with no earlier window";
  if (latest === previous) return "as in the window before";
  return `${latest < previous ? "down" : "up"} from ${toPercent(previous)}%`;
}

function formatAdvice(level: ComplianceLevel, agent: string, executor: string): string {
  const advice =
    executor === RULES_EXECUTOR ? "Look at its latest results" : "Try another model or prompt";
  if (level === "warn") return `${advice}, before it gets worse.`;
  if (level === "constrain")
    return `A buyer now has to confirm its results, until a better window. ${advice}.`;
  const fallbackText =
    executor === RULES_EXECUTOR ? "its fallback applies" : "its next model or its rules answer";
  return `It is stopped, and ${fallbackText}. ${advice}, and then release the switch agent:${agent}.`;
}

function buildNotifications(
  profile: ComplianceProfile,
  agent: string,
  executor: string,
  postconditions: Postconditions,
): NotificationEvent[] {
  const { level } = profile;
  const subjectText = `The ${agent} agent${executor === RULES_EXECUTOR ? "" : `, on ${executor},`}`;
  return listPostconditionLevels(profile, postconditions)
    .filter(([, postconditionLevel]) => postconditionLevel === level)
    .map(([name]) => {
      const { description, bound: minPassRate } = postconditions[name] as Postcondition;
      const rates = getPassRates(profile, name);
      const rateText = `kept its clause ${name} (${description}) in ${toPercent(rates[0] ?? 1)}% of its last ${COMPLIANCE_WINDOW_SIZE} calls`;
      return {
        type: level === "warn" ? "warning" : "alert",
        code: `compliance-${level}`,
        message: `${subjectText} ${rateText}, ${describeTrend(rates)}. The bound is ${toPercent(minPassRate)}%. ${formatAdvice(level, agent, executor)}`,
      };
    });
}

interface ComplianceResult {
  broken: string[];
  /** Whether a person has to confirm the result. */
  isConstrained: boolean;
  notifications: NotificationEvent[];
}

/** Counts a result in the profile of each executor that contributed to it. */
export async function recordChecks(
  { task, agent }: DelegatedEvent,
  checks: ExecutionReport["checks"] = {},
  { registry, ledgers, switches, now }: GovernanceContext,
): Promise<ComplianceResult> {
  const postconditions = getPostconditions(registry, agent);
  const result: ComplianceResult = { broken: [], isConstrained: false, notifications: [] };
  for (const [executor, reportedViolations] of Object.entries(checks)) {
    const broken = Object.keys(postconditions).filter((name) => reportedViolations.includes(name));
    const updatedProfiles = await ledgers.update(
      COMPLIANCE_LEDGER,
      ComplianceProfiles,
      (profiles) => {
        const { [executor]: previous, ...otherProfiles } = getActiveProfiles(
          profiles,
          agent,
          switches,
        );
        const updated = applyCall(previous, { task, broken, at: now }, postconditions);
        if (executor !== RULES_EXECUTOR || !isCleanProfile(updated))
          return { ...profiles, [agent]: { ...otherProfiles, [executor]: updated } };
        return previous ? { ...profiles, [agent]: otherProfiles } : profiles;
      },
    );
    const profile = getActiveProfiles(updatedProfiles, agent, switches)[executor];
    result.broken = [...new Set([...result.broken, ...broken])];
    result.isConstrained ||= getSeverity(profile?.level ?? "ok") >= getSeverity("constrain");
    if (profile?.worsenedBy === task)
      result.notifications.push(...buildNotifications(profile, agent, executor, postconditions));
  }
  return result;
}

// Per-job budget: the remaining amounts, each task's budget, and warnings for exceeded targets.
import type { Resource, Usage } from "../../contracts/governance/envelope.ts";
import { LimitName, type Limits, type RaisedLimits } from "../../contracts/governance/limits.ts";
import type { AgentSpec } from "../../contracts/governance/registry-spec.ts";
import type { GovernanceEvent, Hold } from "../../contracts/governance/state.ts";
import { HOUR_MS } from "../values/time.ts";
import { buildStopHold } from "./context.ts";
import type { JobTaskState, TaskProgress } from "./task-state.ts";
import { clampUsage, RESOURCES, subtractUsage } from "./usage.ts";

export const MICRODOLLARS_PER_DOLLAR = 1_000_000;

/**
 * The limit that applies to each resource.
 * `per` is the number of resource units in one unit of the limit.
 */
const RESOURCE_LIMITS = {
  tokens: { limit: "tokens", per: 1, unit: "tokens" },
  toolCalls: { limit: "toolCalls", per: 1, unit: "tool calls" },
  a2aTasks: { limit: "a2aTasks", per: 1, unit: "tasks for one supplier's agent" },
  microdollars: { limit: "spend", per: MICRODOLLARS_PER_DOLLAR, unit: "US dollars of model spend" },
  milliseconds: { limit: "workingHours", per: HOUR_MS, unit: "hours of work" },
} as const satisfies Record<Resource, { limit: LimitName; per: number; unit: string }>;

const toLimitUnits = (amount: number, resource: Resource): number =>
  Number((amount / RESOURCE_LIMITS[resource].per).toPrecision(6));

/**
 * Returns `limits` with each hard limit increased to its value in
 * `raisedLimits`. It never lowers one.
 */
export function applyRaisedLimits(limits: Limits, raisedLimits: RaisedLimits): Limits {
  const entries = LimitName.options.map((name) => [
    name,
    { ...limits[name], hard: Math.max(limits[name].hard, raisedLimits[name] ?? 0) },
  ]);
  return Object.fromEntries(entries) as Limits;
}

function getHardLimits(limits: Limits): Usage {
  const amounts = RESOURCES.map((resource) => {
    const { limit, per } = RESOURCE_LIMITS[resource];
    return [resource, Math.round(limits[limit].hard * per)] as const;
  });
  return Object.fromEntries(amounts);
}

/**
 * Returns the usage that counts against a task: `jobUsage`,
 * except that A2A tasks are counted per subject.
 */
export const getCountedUsage = (jobUsage: Usage, progress: TaskProgress): Usage => ({
  ...jobUsage,
  a2aTasks: progress.a2aTasks,
});

export const getRemainingBudget = (limits: Limits, usage: Usage): Usage =>
  subtractUsage(getHardLimits(limits), usage);

/**
 * Computes a task's budget. Every task gets time; tokens, calls and money are granted only as
 * `needs` requests.
 */
export function computeTaskBudget(
  agent: AgentSpec,
  needs: Usage | undefined,
  limits: Limits,
): Usage {
  const toolCalls = agent.maxTaskUsage.toolCalls && limits.toolCallsPerTask.hard;
  const grantedUsage = clampUsage(needs ?? {}, { ...agent.maxTaskUsage, toolCalls });
  return { ...grantedUsage, milliseconds: agent.timeoutSeconds * 1000 };
}

/** Builds the hold that stops a job when `taskBudget` exceeds what remains of `resource`. */
export function buildBudgetHold(
  resource: Resource,
  usage: Usage,
  taskBudget: Usage,
  limits: Limits,
): Hold {
  const { limit, unit } = RESOURCE_LIMITS[resource];
  const [usedAmount, requiredAmount] = [usage, taskBudget].map((amounts) =>
    toLimitUnits(amounts[resource] ?? 0, resource),
  );
  return buildStopHold(
    limit,
    `The job has used ${usedAmount} of its ${limits[limit].hard} ${unit}, and its next task needs ${requiredAmount}.`,
  );
}

/** Returns a warning for each target that the job has exceeded. */
export function listBudgetWarnings(taskState: JobTaskState, limits: Limits): GovernanceEvent[] {
  const tasks = Object.values(taskState.progress);
  const findMaximum = (getAmount: (task: TaskProgress) => number): number =>
    Math.max(0, ...tasks.map(getAmount));
  const usage = { ...taskState.used, a2aTasks: findMaximum((task) => task.a2aTasks) };
  const measurements: [LimitName, number][] = [
    ...RESOURCES.map((resource): [LimitName, number] => [
      RESOURCE_LIMITS[resource].limit,
      toLimitUnits(usage[resource] ?? 0, resource),
    ]),
    ["toolCallsPerTask", findMaximum((task) => task.last?.usage.toolCalls ?? 0)],
    ["replans", taskState.replans],
    ["handoffsInChain", findMaximum((task) => task.handoffs.length)],
  ];
  return measurements
    .filter(([name, amount]) => amount > (limits[name].target ?? Infinity))
    .map(([code]) => ({
      type: "warning",
      code,
      message: `The job has passed its target of ${limits[code].target} for ${code}.`,
    }));
}

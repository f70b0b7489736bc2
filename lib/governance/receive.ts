// The orchestrator's handling of a reply: all worker output is validated before it is used.
import {
  type ExecutionReport,
  type FailureCode,
  type TaskOutcome,
  WorkerReply,
} from "../../contracts/governance/envelope.ts";
import { type AgentRegistry, listToolServers } from "../../contracts/governance/registry-spec.ts";
import type {
  DelegatedEvent,
  GovernanceEvent,
  ReturnedEvent,
} from "../../contracts/governance/state.ts";
import { addMilliseconds, MINUTE_MS } from "../values/time.ts";
import {
  applyCallOutcome,
  BREAKERS_LEDGER,
  buildAgentCircuitName,
  buildServerCircuitName,
  type CallOutcome,
  Circuits,
} from "./breakers.ts";
import { getRemainingBudget } from "./budget.ts";
import { recordChecks } from "./compliance.ts";
import { appendIncidents, ViolationLog, VIOLATIONS_LEDGER } from "./containment.ts";
import type { GovernanceContext } from "./context.ts";
import { buildSpendLedgerKey, DailySpend, settleReservation } from "./spend.ts";
import type { JobTaskState } from "./task-state.ts";
import { addUsage, findExceededResource } from "./usage.ts";

/** The result of invoking a worker: an unvalidated reply, or the reason why there is none. */
export type InvocationResult =
  | { reply: unknown }
  | {
      missing: FailureCode;
      message: string;
      /** Whether the worker may have started. */
      ran: boolean;
    };

export interface ReceivedReply {
  events: GovernanceEvent[];
  /** Present only if the result passed the skill's output schema. */
  result?: unknown;
}

const EMPTY_REPORT: Omit<ExecutionReport, "usage"> = {
  calls: [],
  reached: [],
  failed: [],
  incidents: [],
};

function validateReply(
  reply: unknown,
  { agent, skill, slice }: DelegatedEvent,
  registry: AgentRegistry,
): WorkerReply | string {
  const parsed = WorkerReply.safeParse(reply);
  if (!parsed.success) return "its reply is not a reply";
  const { answer, account: report } = parsed.data;
  const exceededResource = findExceededResource(report.usage, slice);
  if (exceededResource) return `it reports more ${exceededResource} than its slice held`;
  if (!("result" in answer)) return parsed.data;
  const result = registry.agents[agent]?.skills[skill]?.output.safeParse(answer.result);
  if (result?.success) return { answer: { ...answer, result: result.data }, account: report };
  const [issue] = result?.error.issues ?? [];
  return `its result fails the schema at ${issue?.path.join(".") || "the top"}`.slice(0, 200);
}

/**
 * Converts `invocation` to a reply. A worker that may have run but returned no valid report is
 * charged its whole budget.
 */
function normalizeReply(
  invocation: InvocationResult,
  task: DelegatedEvent,
  registry: AgentRegistry,
): WorkerReply & { valid?: boolean } {
  const buildFailure = (code: FailureCode, message: string, mayHaveRun: boolean): WorkerReply => ({
    answer: { outcome: "failure", code, message },
    account: { ...EMPTY_REPORT, usage: mayHaveRun ? task.slice : {} },
  });
  if ("missing" in invocation)
    return buildFailure(invocation.missing, invocation.message, invocation.ran);
  const reply = validateReply(invocation.reply, task, registry);
  if (typeof reply === "string")
    return { ...buildFailure("invalid-reply", reply, true), valid: false };
  return { ...reply, valid: !("code" in reply.answer && reply.answer.code === "invalid-reply") };
}

/**
 * Drops the circuits in `names` that `agent` cannot have called, so that a worker cannot affect
 * another's breaker.
 */
function filterOwnDependencies(
  names: readonly string[],
  agent: string,
  registry: AgentRegistry,
): string[] {
  const serverCircuits = listToolServers(registry, agent).map(buildServerCircuitName);
  return names.filter((name) => serverCircuits.includes(name) || !/^(agent|tool):/.test(name));
}

/** Result codes that say nothing about the agent's health. */
const INCONCLUSIVE_CODES: readonly string[] = [
  "throttled",
  "lost",
  "expired",
  "switched-off",
  "cancelled",
];

/** Invalid input, refusals and a dependency's failure do not count against the agent's circuit. */
function buildCallOutcome(
  { task, agent }: DelegatedEvent,
  answer: TaskOutcome,
  report: ExecutionReport,
  registry: AgentRegistry,
): CallOutcome {
  const code = "code" in answer ? answer.code : "";
  if (INCONCLUSIVE_CODES.includes(code)) return { task, agent, passed: [], failed: [] };
  const failed =
    code === "dependency-down" ? [] : filterOwnDependencies(report.failed, agent, registry);
  const passed = filterOwnDependencies(report.reached, agent, registry);
  const isAgentFailure = answer.outcome === "failure" && failed.length === 0;
  (isAgentFailure ? failed : passed).push(buildAgentCircuitName(agent));
  return { task, agent, passed, failed };
}

async function recordCallOutcome(
  callOutcome: CallOutcome,
  { ledgers, now }: GovernanceContext,
): Promise<GovernanceEvent[]> {
  const circuits = await ledgers.update(BREAKERS_LEDGER, Circuits, (current) =>
    applyCallOutcome(current, callOutcome, now),
  );
  return callOutcome.failed
    .filter((name) => circuits[name]?.open?.by === callOutcome.task)
    .map((name) => ({
      type: "alert",
      code: "breaker-open",
      message: `The breaker on ${name} has opened after repeated failures. Jobs that wait for it go on by themselves once a probe succeeds.`,
    }));
}

async function recordViolations(
  { task, agent }: DelegatedEvent,
  { incidents }: ExecutionReport,
  { ledgers, now }: GovernanceContext,
): Promise<GovernanceEvent[]> {
  if (incidents.length === 0) return [];
  await ledgers.update(VIOLATIONS_LEDGER, ViolationLog, (current) =>
    appendIncidents(current, { agent, task, incidents }, now),
  );
  const responseTexts = {
    warn: "was warned",
    constrain: "has lost that tool",
    stop: "was stopped",
  };
  return incidents.map(({ tool, response }) => ({
    type: response === "warn" ? "warning" : "alert",
    code: "out-of-scope",
    message: `The ${agent} agent reached for ${tool}, which is outside its task, and ${responseTexts[response]}.`,
  }));
}

/** A `needs-budget` refusal from a task that is already funded counts as `handed-back`. */
function getResultCode(answer: TaskOutcome, isFunded: boolean): ReturnedEvent["code"] {
  if (!("code" in answer)) return undefined;
  return answer.code === "needs-budget" && isFunded ? "handed-back" : answer.code;
}

/** Clamps the poll time that a worker requested to between 5 seconds and 5 minutes after `now`. */
const clampPollTime = (requestedTime: string | undefined, now: string): string =>
  addMilliseconds(
    now,
    Math.min(Math.max(Date.parse(requestedTime ?? now) - Date.parse(now), 5000), 5 * MINUTE_MS),
  );

const omitIfEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

/** Closes an open task: validates its reply, charges its usage, and updates the shared ledgers. */
export async function receiveReply(
  task: JobTaskState["open"][string],
  invocation: InvocationResult,
  taskState: JobTaskState,
  context: GovernanceContext,
): Promise<ReceivedReply> {
  const { registry, limits, ledgers, now } = context;
  const { answer, account: report, valid } = normalizeReply(invocation, task, registry);
  const { usage } = report;
  const code = getResultCode(answer, taskState.progress[task.key]?.needs !== undefined);
  const refusal = answer.outcome === "refusal" ? answer : undefined;

  if (task.day) {
    const cost = usage.microdollars ?? 0;
    await ledgers.update(buildSpendLedgerKey(task.day), DailySpend, (ledger) =>
      settleReservation(ledger, task.task, cost),
    );
  }
  const checks = "result" in answer ? report.checks : undefined;
  const {
    broken,
    isConstrained,
    notifications: complianceNotifications,
  } = await recordChecks(task, checks, context);
  const returnedEvent: ReturnedEvent = {
    type: "returned",
    task: task.task,
    agent: task.agent,
    outcome: answer.outcome,
    code,
    message: "message" in answer ? answer.message : undefined,
    valid,
    latencyMs: Date.parse(now) - Date.parse(task.at),
    usage,
    left: { ...getRemainingBudget(limits, addUsage(taskState.used, usage)), a2aTasks: undefined },
    needs: code === "needs-budget" ? (refusal?.needs ?? {}) : undefined,
    to: refusal?.to,
    until: code === "not-yet" ? clampPollTime(refusal?.until, now) : undefined,
    memo: code && report.memo,
    calls: omitIfEmpty(report.calls),
    failed: omitIfEmpty(filterOwnDependencies(report.failed, task.agent, registry)),
    incidents: omitIfEmpty(report.incidents),
    broken: omitIfEmpty(broken),
    unconfirmed: isConstrained || undefined,
  };
  const notifications = [
    ...(await recordCallOutcome(buildCallOutcome(task, answer, report, registry), context)),
    ...(await recordViolations(task, report, context)),
    ...complianceNotifications,
  ];
  return {
    events: [returnedEvent, ...notifications],
    result: "result" in answer ? answer.result : undefined,
  };
}

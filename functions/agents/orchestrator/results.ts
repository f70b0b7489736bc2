// Converts a worker's result, or its absence, to job events.
import {
  agentRegistry,
  type Skill,
  type SkillOutput,
  type WorkerName,
} from "../../../contracts/agents/agent-registry.ts";
import type { JobEvent } from "../../../contracts/job/events.ts";
import { formatOrderSubject, type OrderChange } from "../../../contracts/purchasing/order.ts";
import type { Blocker } from "../../../lib/governance/attempts.ts";
import { isGlobalSwitch } from "../../../lib/governance/switches.ts";
import type { Task } from "../../../lib/governance/task-state.ts";

const toChangedEvent = (change: OrderChange): [string, JobEvent] => [
  formatOrderSubject(change),
  { type: "changed", ...change },
];

/** For each skill, maps a result to its subject and to the event that records it. */
const RESULT_MAPPERS: {
  [S in Skill]: (result: SkillOutput<S>) => [subject: string, event: JobEvent];
} = {
  "read-request": (result) => [
    "",
    "request" in result ? { type: "understood", ...result } : { type: "asked", ...result },
  ],
  "check-supplier": (report) => [report.supplier, { type: "researched", report }],
  "get-quote": (response) => [response.supplier, { type: "quoted", ...response }],
  "cancel-quote": ({ supplier }) => [supplier, { type: "quote-cancelled", supplier }],
  "find-supplier": (lookup) => [lookup.supplier, { type: "looked-up", ...lookup }],
  "judge-draft": (policyVerdict) => ["", { type: "judged", ...policyVerdict }],
  "challenge-draft": (opinion) => ["", { type: "challenged", opinion }],
  "argue-objection": (debate) => ["", { type: "argued", debate }],
  "place-order": (order) => [formatOrderSubject(order), { type: "placed", order }],
  "amend-order": toChangedEvent,
  "withdraw-order": toChangedEvent,
  "close-order": toChangedEvent,
};

/** Drops a result whose subject differs from the task's, so that the task remains to be done. */
export function toResultEvents(task: { skill: string; key: string }, result: unknown): JobEvent[] {
  const [subject, event] = RESULT_MAPPERS[task.skill as Skill](result as never);
  return task.key === `${task.skill}:${subject}` ? [event] : [];
}

/** An advisory task runs alongside the policy task, and never holds the job if it is blocked. */
export const isAdvisoryTask = ({ skill }: Task): boolean => skill === "challenge-draft";

/** Returns the events for the fallback in the agent's registry entry. With none, the job is held. */
export function buildFallbackEvents(
  { agent, skill, subject }: Task,
  { hold, allowsFallback }: Blocker,
  at: string,
): JobEvent[] {
  // Cancelling a quote is only a courtesy to the supplier, so no job waits for it.
  if (skill === "cancel-quote") return [{ type: "quote-cancelled", supplier: subject }];
  // No job waits for a debate either, even at a limit. The rule-based objection is kept.
  if (skill === "argue-objection" && !isGlobalSwitch(hold.switch, agentRegistry))
    return [{ type: "argued", debate: { rounds: [] } }];
  if (!allowsFallback) return [];
  switch (agentRegistry.agents[agent as WorkerName].fallback) {
    case "unverified": {
      const facts = [{ statement: hold.reason, source: "countersign", at, trust: "high" as const }];
      return [{ type: "researched", report: { supplier: subject, standing: "unverified", facts } }];
    }
    case "catalogue-price":
      return [{ type: "quoted", supplier: subject, failure: hold.reason }];
    case "ask-requester": {
      // A switch, a breaker or non-compliance is unrelated to this request,
      // so an answer cannot help.
      if (hold.switch || ["breaker-open", "non-compliant"].includes(hold.code)) return [];
      const text = `Your request could not be read. ${hold.reason} Edit it, or answer anything to try again.`;
      return [{ type: "asked", questions: [{ id: "retry", text }] }];
    }
    case "not-challenged":
    case "hold":
      return [];
  }
}

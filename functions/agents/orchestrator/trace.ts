// Emits the parent spans of a job's trace. Each is sent before its children, so the trace is
// complete whenever the job waits.
// As a result, the root and handoff spans end before their work does.
import { buildTraceparent } from "../../../contracts/governance/trace.ts";
import { addSpan, createChildSpanIds, type Span } from "../../../lib/runtime/spans.ts";
import type { TurnResult } from "./advance.ts";

/**
 * Adds a turn's spans to the trace. Call it only after the turn is saved: from then on its task
 * ids, and so its handoff span ids, are never reused.
 */
export function traceTurn({ job, events }: TurnResult, turnSpan: Span, isFirstTurn: boolean): void {
  const now = Date.now();
  const zeroDuration = { start: now, end: now };
  if (isFirstTurn) {
    addSpan({
      name: "invoke_workflow request",
      kind: "server",
      traceparent: buildTraceparent(job.id, job.id),
      start: Math.min(Date.parse(job.submittedAt), turnSpan.start),
      end: now,
      attributes: {
        "gen_ai.operation.name": "invoke_workflow",
        "gen_ai.workflow.name": "request",
        "gen_ai.conversation.id": job.id,
      },
    });
  }
  turnSpan.attributes["countersign.hold"] = job.hold?.code;

  for (const event of events) {
    if (event.type === "finished") turnSpan.attributes["countersign.ending"] = event.status;
    if (event.type === "delegated") {
      addSpan({
        name: `handoff ${event.agent}`,
        kind: "producer",
        traceparent: buildTraceparent(job.id, event.task),
        parent: turnSpan.traceparent,
        ...zeroDuration,
        attributes: { "countersign.task": event.task, "countersign.skill": event.skill },
      });
    }
    // A throttled or killed worker emits no span, so one is added for it.
    if (event.type === "returned" && event.outcome === "failure" && !event.valid) {
      addSpan({
        name: `no reply ${event.agent}`,
        kind: "internal",
        ...createChildSpanIds(turnSpan.traceparent),
        ...zeroDuration,
        attributes: { "countersign.task": event.task, "error.type": event.code },
      });
    }
  }
}

import { html } from "hono/html";
import type { ReturnedEvent } from "../../../../contracts/governance/state.ts";
import type { ChainedRecord, JobEvent } from "../../../../contracts/job/events.ts";
import type { OrderChange } from "../../../../contracts/purchasing/order.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { describeStep } from "../../../../lib/purchasing/approval/approval-chain.ts";
import {
  formatChallenge,
  formatDebate,
  OUTCOME_LABELS,
  resolveSupplierName,
} from "../../../../lib/purchasing/request/format.ts";
import { listTimestampedEvents } from "../../../../lib/purchasing/request/reducer.ts";
import {
  buildJobTitle,
  getDraftSupplierName,
} from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { formatMoney } from "../../../../lib/values/money.ts";
import { describeInputAction, getInputText } from "../components/comments.ts";
import { renderRequestHeader } from "../components/request-header.ts";
import { formatDateTime } from "../dates.ts";
import { renderLayout } from "./layout.ts";

type EventDescription = [text: string, detail?: string];

const TEXT_BY_OUTCOME = {
  result: "answered",
  partial: "answered in part",
  refusal: "refused",
  failure: "failed",
};

const replaceHyphens = (name: string): string => name.replaceAll("-", " ");

function describeAgentReply({
  agent,
  outcome,
  latencyMs,
  usage,
  message,
  broken,
}: ReturnedEvent): EventDescription {
  const details = [
    `${latencyMs} ms`,
    usage.tokens && `${usage.tokens} tokens`,
    usage.toolCalls && `${usage.toolCalls} tool calls`,
    message,
    broken && `broke the clause ${broken.join(" and ")}`,
  ];
  return [`The ${agent} agent ${TEXT_BY_OUTCOME[outcome]}`, details.filter(Boolean).join(" · ")];
}

function describeOrderChange(
  { order, refused, supplier }: OrderChange,
  job: Job,
): EventDescription {
  const orderLabel = order
    ? `order ${order.number}`
    : `the order to ${getDraftSupplierName(supplier, job)}`;
  if (refused) return [`The ERP refused to change ${orderLabel}`, refused];
  if (!order) return [`The ERP never had ${orderLabel}`];
  const actionText = order.status === "placed" ? "amended" : order.status;
  return [`Order ${order.number} was ${actionText}`, formatMoney(order.total, order.currency)];
}

/** The `switch` has no default, so an event type without a description fails to compile. */
function describeEvent(event: JobEvent, job: Job, workspace: Workspace): EventDescription {
  if ("by" in event) return [describeInputAction(event, workspace), getInputText(event)];
  const { currency } = workspace.settings;
  const formatSupplier = (supplier: string): string => resolveSupplierName(supplier, workspace);
  switch (event.type) {
    case "started":
      return [event.execution > 1 ? "Work started again" : "Work started"];
    case "delegated":
      return [
        `Handed to the ${event.agent} agent`,
        [replaceHyphens(event.skill), event.key.slice(event.skill.length + 1)].join(" "),
      ];
    case "returned":
      return describeAgentReply(event);
    case "asked":
      return ["The requester was asked", event.questions.map(({ text }) => text).join("\n")];
    case "understood":
      return ["The request was understood"];
    case "researched": {
      const { supplier, standing: supplierStatus, risk = "unknown" } = event.report;
      return [`${formatSupplier(supplier)} was checked`, `${supplierStatus} · ${risk} risk`];
    }
    case "quoted":
      return event.quote
        ? [`${formatSupplier(event.supplier)} quoted`, event.quote.reference]
        : [`${formatSupplier(event.supplier)} gave no quote`, event.failure];
    case "quote-cancelled":
      return [`The request for a quote from ${formatSupplier(event.supplier)} was called off`];
    case "drafted":
      return [
        "Drafted",
        event.drafts
          .map((draft) => `${draft.supplierName}: ${formatMoney(draft.total, draft.currency)}`)
          .join("\n"),
      ];
    case "looked-up":
      return ["A supplier was looked up in the ERP", event.refused ?? `${event.supplier}: found`];
    case "judged":
      return [
        `Judged: ${OUTCOME_LABELS[event.verdict.outcome]}`,
        `To be signed by ${event.steps.map(describeStep).join(", then ")}`,
      ];
    case "challenged": {
      const [heading, ...points] = formatChallenge(event.opinion);
      return [heading, points.join("\n")];
    }
    case "argued":
      return event.debate.rounds.length > 0
        ? ["The objection was argued", formatDebate(event.debate).join("\n")]
        : ["The objection could not be argued"];
    case "budgeted":
      return [
        "The budget was checked",
        event.lines
          .map((line) => `${line.costCentre}: ${formatMoney(line.left, currency)} left`)
          .join("\n"),
      ];
    case "nudged":
      return [`The step was ${event.stage}`];
    case "placed":
      return [
        `Order ${event.order.number} was placed`,
        formatMoney(event.order.total, event.order.currency),
      ];
    case "changed":
      return describeOrderChange(event, job);
    case "earmarked":
      return ["The budget was made ready for a change to the orders"];
    case "warning":
      return ["A warning was noted", event.message];
    case "alert":
      return ["An alert was raised", event.message];
    case "released":
      return ["The hold was lifted"];
    case "held":
      return [`The request was ${event.hold.status}`, event.hold.reason];
    case "finished":
      return [`Finished as ${event.status}`];
  }
}

function renderTimelineEntry(
  event: JobEvent,
  recordedAt: string,
  job: Job,
  workspace: Workspace,
): Html {
  const [text, detail] = describeEvent(event, job, workspace);
  const timestamp = "by" in event ? event.at : recordedAt;
  return html`<li class="${"by" in event && "person"}">
    <div>${text} ${detail && html`<small class="typed">${detail}</small>`}</div>
    <time datetime="${timestamp}">${formatDateTime(timestamp, workspace)}</time>
  </li>`;
}

export function renderTimelinePage(job: Job, history: ChainedRecord[], caller: Caller): Html {
  const path = `/requests/${job.id}/timeline`;
  return renderLayout(
    { title: `Timeline: ${buildJobTitle(job)}`, path, caller },
    html`${renderRequestHeader(job, path, caller)}
      <ol class="card timeline">
        ${listTimestampedEvents(history).map(({ event, at }) => renderTimelineEntry(event, at, job, caller.workspace))}
      </ol>`,
  );
}

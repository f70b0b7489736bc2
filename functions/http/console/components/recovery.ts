// Advice and buttons for recovering a held or stopped request.
import { html } from "hono/html";
import { LimitName } from "../../../../contracts/governance/limits.ts";
import type { FindingCode } from "../../../../contracts/purchasing/draft.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import {
  isHeldOrStopped,
  listAgentsToConfirm,
  listSuppliersToReview,
} from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { listAllowedActions } from "../actions.ts";
import { formatDateTime } from "../dates.ts";
import type { FormValues } from "../form.ts";

interface RecoveryAdvice {
  text: string;
  /** The action that is most likely to unblock the request. */
  primaryAction?: "edit" | "recheck";
}

const CHANGE_SUPPLIER_ADVICE: RecoveryAdvice = {
  text: "Choose another supplier, or reject the request.",
  primaryAction: "edit",
};
const RECHECK_ADVICE: RecoveryAdvice = {
  text: "Once the cause is gone, a buyer has it checked again.",
  primaryAction: "recheck",
};

const ADVICE_BY_FINDING: Partial<Record<FindingCode, RecoveryAdvice>> = {
  "needs-sourcing": {
    text: "A buyer gives the line a supplier and a price.",
    primaryAction: "edit",
  },
  "over-budget": {
    text: "Cut the request or move it to another cost centre. If the budget is raised instead, a buyer has it checked again.",
    primaryAction: "edit",
  },
  "no-rate": {
    text: "Once the workspace has the rate, a buyer has it checked again.",
    primaryAction: "recheck",
  },
  "no-approver": {
    text: "The procurement lead reassigns the step. Or, once people.csv has someone for it, a buyer has it checked again.",
    primaryAction: "recheck",
  },
  "order-closed": {
    text: "Remove the closed order's lines, or put them back as they were.",
    primaryAction: "edit",
  },
  "supplier-blocked": CHANGE_SUPPLIER_ADVICE,
  "supplier-not-in-erp": {
    text: "Once the ERP has the supplier, a buyer has it checked again.",
    primaryAction: "recheck",
  },
  "sanctions-match": {
    text: "Choose another supplier, or reject the request. If it is only a namesake, two people clear the hit.",
    primaryAction: "edit",
  },
};

function getRecoveryAdvice(job: Job, { workspace }: Caller): RecoveryAdvice {
  const { hold, verdict } = job;
  if (hold?.status === "stopped") return { text: "An owner lets it go on, or cancels it." };
  if (hold?.switch)
    return { text: `It goes on by itself once an owner releases the switch ${hold.switch}.` };
  if (hold?.until)
    return { text: `It is tried again by itself on ${formatDateTime(hold.until, workspace)}.` };
  if (job.isShadow)
    return {
      text: "Once its cost centre has moved on, a buyer has it checked again.",
      primaryAction: "recheck",
    };
  if (listSuppliersToReview(job).length > 0)
    return {
      text: "The risk report is on the request. Checking again has the supplier researched afresh.",
    };
  if (listAgentsToConfirm(job).length > 0)
    return { text: "A buyer compares the draft with what was asked for, and lets it go on." };
  const [finding] = hold ? [] : (verdict?.findings ?? []);
  return (finding && ADVICE_BY_FINDING[finding.code]) ?? RECHECK_ADVICE;
}

function renderResumeForm({ id, hold }: Job, form: FormValues): Html {
  const limit = LimitName.safeParse(hold?.code).data;
  return html`<form class="fields" method="post" action="/requests/${id}/resume">
    ${
      limit &&
      html`<input type="hidden" name="limit" value="${limit}" />
        <label
          >New limit on ${limit}, for this request
          <input name="raised" inputmode="decimal" value="${form.raised}" required
        /></label>`
    }
    <label>Why? <input name="note" maxlength="2000" value="${form.note}" /></label>
    <p class="actions"><button>${limit ? "Raise and resume" : "Resume"}</button></p>
  </form>`;
}

/** Renders advice on unblocking `job`, with the buttons that `caller` may use. */
export function renderRecoveryActions(job: Job, form: FormValues, caller: Caller): Html {
  const actions = listAllowedActions(caller, job);
  const { text, primaryAction } = getRecoveryAdvice(job, caller);
  const getButtonClass = (action: RecoveryAdvice["primaryAction"]): string =>
    action === primaryAction ? "" : "quiet";
  return html`<p>
      ${text}
      ${job.hold?.switch && actions.has("resume") && html`<a href="/switches">Go to the switches</a>`}
    </p>
    <form class="actions" method="post" action="/requests/${job.id}/recheck">
      ${primaryAction && actions.has("edit") && html`<a class="button ${getButtonClass("edit")}" href="/requests/${job.id}/edit">Edit lines</a>`}
      ${actions.has("recheck") && html`<button class="${getButtonClass("recheck")}">Check again</button>`}
    </form>
    ${job.hold?.status === "stopped" && actions.has("resume") && renderResumeForm(job, form)}`;
}

export const renderRecoveryCard = (job: Job, form: FormValues, caller: Caller): Html | false =>
  isHeldOrStopped(job) &&
  html`<section class="card">
    <h2>To get it moving</h2>
    ${job.hold && html`<p class="block">${job.hold.reason}</p>`}
    ${renderRecoveryActions(job, form, caller)}
  </section>`;

import { html } from "hono/html";
import type { SupplierHit } from "../../../../contracts/purchasing/screening.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { canClearHit } from "../../../../lib/purchasing/request/false-positives.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { describeHit } from "../../../../lib/purchasing/supplier/suppliers.ts";
import { formatDateTime } from "../dates.ts";
import type { FormValues } from "../form.ts";
import { renderBadge } from "./badge.ts";
import { renderTextArea } from "./fields.ts";

const renderClearanceForm = ({ key, result }: SupplierHit, job: Job, form: FormValues): Html =>
  html`<form class="fields" method="post" action="/requests/${job.id}/namesakes">
    <input type="hidden" name="hit" value="${key}" />
    ${renderTextArea("How you know that it is someone else", "why", form.hit === key ? form.why : undefined, { required: true })}
    <small
      >This counts for later requests too.
      ${result === "match" && "An exact match takes two people."}</small
    >
    <p class="actions"><button class="quiet">Clear as a namesake</button></p>
  </form>`;

function renderHit(
  hit: SupplierHit,
  job: Job,
  form: FormValues,
  { person, workspace }: Caller,
): Html {
  const { isCleared, clearances } = hit;
  return html`<div class="origin">
    <p>
      <span class="typed">${describeHit(hit)}</span>
      ${isCleared && renderBadge("approved", "Cleared")}
    </p>
    ${clearances.map(
      ({ by, at, reason }) =>
        html`<p>
          <small
            >${getPersonName(by, workspace)} called it a namesake ·
            ${formatDateTime(at, workspace)}</small
          >
          <span class="typed">${reason}</span>
        </p>`,
    )}
    ${!isCleared && clearances.length > 0 && html`<p>A second buyer, or someone in finance, must agree.</p>`}
    ${canClearHit(person, hit, job) && renderClearanceForm(hit, job, form)}
  </div>`;
}

/** Lists every sanctions hit, including cleared ones, so that approvers see who cleared them. */
export function renderSanctionsHitsCard(job: Job, form: FormValues, caller: Caller): Html | false {
  const hits = job.screening?.hits ?? [];
  return (
    hits.length > 0 &&
    html`<section class="card">
      <h2>Sanctions hits</h2>
      ${hits.map((hit) => renderHit(hit, job, form, caller))}
    </section>`
  );
}

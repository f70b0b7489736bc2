// A request's orders, and the actions available on each.
import { html } from "hono/html";
import type { Order } from "../../../../contracts/purchasing/order.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import {
  getDraftSupplierName,
  listErpRefusals,
} from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { formatMoney } from "../../../../lib/values/money.ts";
import { canCloseOrder } from "../actions.ts";
import { formatNumberField, type FormValues, getCompanyLocale } from "../form.ts";
import { renderBadge } from "./badge.ts";

function renderCloseForm(
  { request, number, net, currency }: Order,
  form: FormValues,
  caller: Caller,
): Html {
  const hasSubmitError = form.number === number;
  return html`<details ${hasSubmitError && "open"}>
    <summary>Close as received</summary>
    <form class="fields" method="post" action="/requests/${request}/close">
      <input type="hidden" name="number" value="${number}" />
      <label
        >Final amount before tax, ${currency}
        <input
          name="net"
          inputmode="decimal"
          value="${hasSubmitError ? form.net : formatNumberField(net, getCompanyLocale(caller))}"
          required
      /></label>
      <small>The rest goes back to the budget. This can't be undone.</small>
      <p class="actions"><button>Close ${number}</button></p>
    </form>
  </details>`;
}

/** Renders download links for the order's PDF, UBL and audit file. */
export const renderOrderDocumentLinks = ({ number }: Order): Html =>
  html`<small class="documents">
    <a href="/orders/${number}/pdf" aria-label="PDF of ${number}">PDF</a>
    <a href="/orders/${number}/ubl" aria-label="UBL of ${number}">UBL</a>
    <a href="/orders/${number}/audit" aria-label="Audit file of ${number}">Audit file</a>
  </small>`;

function renderOrder(order: Order, job: Job, form: FormValues, caller: Caller): Html {
  const { number, status, supplier, net, currency, erp } = order;
  return html`<div class="origin" role="group" aria-label="${number}">
    <b>${number}</b> ${renderBadge(status)}
    <small>${getDraftSupplierName(supplier, job)}</small>
    ${erp && html`<small>${erp.name} in the ERP</small>`}
    <small>${formatMoney(net, currency)} before tax${status === "closed" && ", as received"}</small>
    ${renderOrderDocumentLinks(order)}
    ${canCloseOrder(caller, job, order) && renderCloseForm(order, form, caller)}
  </div>`;
}

export const renderOrdersCard = (job: Job, form: FormValues, caller: Caller): Html | false =>
  job.orders.length > 0 &&
  html`<section class="card">
    <h2>Orders</h2>
    ${job.orders.map((order) => renderOrder(order, job, form, caller))}
  </section>`;

/** Lists the order changes that the ERP refused. */
export function renderErpRefusalsCard(job: Job): Html | false {
  const refusals = listErpRefusals(job);
  const hasOpenOrder = job.changes.some(
    ({ refused, order }) => refused && order?.status === "placed",
  );
  return (
    refusals.length > 0 &&
    html`<section class="card verdict block">
      <h2>The ERP refused a change</h2>
      ${refusals.map((refusal) => html`<p><span class="typed">${refusal}</span></p>`)}
      ${hasOpenOrder && html`<small>Its budget stands too. A buyer settles the change in the ERP and with the supplier, and can then close the order here at what is owed.</small>`}
    </section>`
  );
}

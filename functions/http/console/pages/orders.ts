import { html } from "hono/html";
import type { Page } from "../../../../contracts/api/views.ts";
import type { Order } from "../../../../contracts/purchasing/order.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { resolveSupplierName } from "../../../../lib/purchasing/request/format.ts";
import { getWorkspaceIndex } from "../../../../lib/purchasing/workspace/workspace-index.ts";
import { formatMoney } from "../../../../lib/values/money.ts";
import { renderBadge } from "../components/badge.ts";
import { renderOptions } from "../components/fields.ts";
import { renderOrderDocumentLinks } from "../components/orders.ts";
import { formatDateTime } from "../dates.ts";
import { renderHeading, renderLayout, renderNextPageLink } from "./layout.ts";

const renderOrderRow = (order: Order, { workspace }: Caller): Html =>
  html`<li>
    <div>
      <a href="/requests/${order.request}">${order.number}</a>
      <small>${formatDateTime(order.placedAt, workspace)}</small>
      ${renderOrderDocumentLinks(order)}
    </div>
    <div>
      ${renderBadge(order.status)}
      <small>${resolveSupplierName(order.supplier, workspace)}</small>
    </div>
    <div class="figure">${formatMoney(order.total, order.currency)}<small>with tax</small></div>
  </li>`;

const STATUS_OPTIONS = [
  ["", "Any"],
  ["placed", "Open commitments"],
  ["placed,closed", "Open or closed"],
  ["closed", "Closed"],
  ["cancelled", "Cancelled"],
] as const;

function renderExportForm({ workspace }: Caller): Html {
  const centreOptions = getWorkspaceIndex(workspace).costCentres.map(
    (centre) => [centre, centre] as const,
  );
  return html`<form class="card filters" action="/order-lines.csv" aria-label="Export order lines">
    <label>Placed from <input type="date" name="from" /></label>
    <label>Until <input type="date" name="until" /></label>
    <label
      >Cost centre
      <select name="costCentre">
        ${renderOptions([["", "Any"], ...centreOptions], "")}
      </select></label
    >
    <label
      >Status
      <select name="status">
        ${renderOptions(STATUS_OPTIONS, "")}
      </select></label
    >
    <button class="quiet">Export lines</button>
  </form>`;
}

export const renderOrdersPage = ({ items, next }: Page<Order>, caller: Caller): Html =>
  renderLayout(
    { title: "Orders", path: "/orders", caller },
    html`${renderHeading("Orders", "/orders.csv")} ${items.length > 0 && renderExportForm(caller)}
    ${
      items.length > 0
        ? html`<ul class="card rows">
            ${items.map((order) => renderOrderRow(order, caller))}
          </ul>`
        : html`<p class="card empty">There are no orders to show.</p>`
    }
    ${renderNextPageLink(next, "Earlier orders")}`,
  );

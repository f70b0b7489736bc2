import { html } from "hono/html";
import type { RequestItem } from "../../../../contracts/api/views.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { formatNameAlternatives } from "../../../../lib/purchasing/request/format.ts";
import { formatMoney } from "../../../../lib/values/money.ts";
import { formatDateTime } from "../dates.ts";
import { renderBadge } from "./badge.ts";

/** Describes whom the request is waiting for, or else the reason for its status. */
function describeStatusDetail(item: RequestItem, { workspace }: Caller): string | null {
  const { status, waitingOn, requester, reason } = item;
  if (waitingOn.length > 0) return `With ${formatNameAlternatives(waitingOn, workspace)}`;
  if (status === "needs-input") return `With ${getPersonName(requester, workspace)}`;
  if (status === "held") return `With the buyers. ${reason}`;
  return status === "stopped" ? `With the system's owner. ${reason}` : reason;
}

function renderRequestRow(item: RequestItem, caller: Caller): Html {
  const { id, title, status, requester, submittedAt, baseNet } = item;
  const { workspace } = caller;
  return html`<li>
    <div>
      <a href="/requests/${id}">${title}</a>
      <small
        >${getPersonName(requester, workspace)} · ${formatDateTime(submittedAt, workspace)}</small
      >
    </div>
    <div>${renderBadge(status)}<small>${describeStatusDetail(item, caller)}</small></div>
    <div class="figure">${baseNet && formatMoney(baseNet, workspace.settings.currency)}</div>
  </li>`;
}

export const renderRequestList = (items: RequestItem[], emptyText: string, caller: Caller): Html =>
  items.length > 0
    ? html`<ul class="card rows">
        ${items.map((item) => renderRequestRow(item, caller))}
      </ul>`
    : html`<p class="card empty">${emptyText}</p>`;

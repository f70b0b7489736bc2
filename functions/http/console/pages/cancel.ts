import { html } from "hono/html";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { canAmend } from "../../../../lib/purchasing/request/commands.ts";
import {
  buildJobTitle,
  getDraftSupplierName,
} from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { formatMoney } from "../../../../lib/values/money.ts";
import { isAmending } from "../components/changes.ts";
import { renderTextArea } from "../components/fields.ts";
import { renderHeading, renderLayout } from "./layout.ts";

function renderConsequences(job: Job, { person }: Caller): Html {
  const placedOrders = job.orders.filter(({ status }) => status === "placed");
  if (placedOrders.length === 0)
    return html`<p>This ends the request for good, and gives its money back to the budget.</p>`;
  const canCancelPartially = placedOrders.length > 1 && canAmend(person, job);
  return html`<p>
      This cancels what has been ordered${isAmending(job) && ", and not only the amendment"}. Each
      order's money goes back to the budget once the ERP has agreed.
    </p>
    ${placedOrders.map(
      ({ number, supplier, total, currency }) =>
        html`<p>
          <b>${number}</b>
          <small
            >${getDraftSupplierName(supplier, job)} · ${formatMoney(total, currency)} with
            tax</small
          >
        </p>`,
    )}
    ${canCancelPartially && html`<p>To cancel only one, <a href="/requests/${job.id}/amend">amend the request</a> and remove that order's lines.</p>`}`;
}

export function renderCancelPage(job: Job, caller: Caller): Html {
  const path = `/requests/${job.id}`;
  const title = `Cancel: ${buildJobTitle(job)}`;
  return renderLayout(
    { title, path, caller },
    html`${renderHeading(title)}
      <form class="card fields narrow" method="post" action="${path}/cancel">
        ${renderConsequences(job, caller)} ${renderTextArea("Why?", "comment", undefined)}
        <p class="actions">
          <button class="danger">Cancel the request</button>
          <a class="button quiet" href="${path}">Keep it</a>
        </p>
      </form>`,
  );
}

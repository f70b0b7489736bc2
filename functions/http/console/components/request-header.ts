import { html } from "hono/html";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { buildJobTitle, getJobStatus } from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { formatMoney } from "../../../../lib/values/money.ts";
import { listAllowedActions } from "../actions.ts";
import { formatDate } from "../dates.ts";
import { renderBadge } from "./badge.ts";
import { renderTabs } from "./tabs.ts";

/** Renders the title, action links and tabs that a request's pages share. */
export function renderRequestHeader(job: Job, currentPath: string, caller: Caller): Html {
  const { id, requester, day, revision, baseNet, drafts = [], request, ask } = job;
  const { workspace } = caller;
  const path = `/requests/${id}`;
  const actions = listAllowedActions(caller, job);
  const neededBy = request?.neededBy ?? ask.neededBy;
  const metadata = [
    getPersonName(requester, workspace),
    formatDate(day),
    neededBy && `needed by ${formatDate(neededBy)}`,
    revision > 1 && `revision ${revision}`,
  ];
  return html`<div class="heading">
      <div>
        <p class="eyebrow">${metadata.filter(Boolean).join(" · ")}</p>
        <h1>${buildJobTitle(job)} ${renderBadge(getJobStatus(job))}</h1>
        ${
          baseNet &&
          drafts.length > 0 &&
          html`<p class="sum">
            ${formatMoney(baseNet, workspace.settings.currency)} <small>before tax</small>
          </p>`
        }
      </div>
      <div class="inline">
        ${actions.has("edit") && html`<a class="button quiet" href="${path}/edit">Edit</a>`}
        ${actions.has("quote") && html`<a class="button quiet" href="${path}/quote">Enter a quote</a>`}
        ${actions.has("amend") && html`<a class="button quiet" href="${path}/amend">Amend</a>`}
        ${actions.has("cancel") && html`<a class="button quiet" href="${path}/cancel">Cancel request</a>`}
      </div>
    </div>
    ${renderTabs(
      "This request",
      [
        [path, "Request"],
        [`${path}/timeline`, "Timeline"],
      ],
      currentPath,
    )}`;
}

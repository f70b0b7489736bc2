import { html } from "hono/html";
import type { Page } from "../../../../contracts/api/views.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import {
  buildJobTitle,
  getStatusReason,
  isHeldOrStopped,
} from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { formatMoney } from "../../../../lib/values/money.ts";
import { renderRecoveryActions } from "../components/recovery.ts";
import { renderTabs } from "../components/tabs.ts";
import { formatDate } from "../dates.ts";
import { renderHeading, renderLayout, renderNextPageLink } from "./layout.ts";

function renderStalledRequestCard(job: Job, caller: Caller): Html {
  const { workspace } = caller;
  const net =
    job.drafts?.length && job.baseNet && formatMoney(job.baseNet, workspace.settings.currency);
  const metadata = [getPersonName(job.requester, workspace), formatDate(job.day), net];
  return html`<article class="card stuck">
    <div>
      <h2><a href="/requests/${job.id}">${buildJobTitle(job)}</a></h2>
      <small>${metadata.filter(Boolean).join(" · ")}</small>
      <p>${getStatusReason(job, workspace)}</p>
    </div>
    <div>${renderRecoveryActions(job, {}, caller)}</div>
  </article>`;
}

/** Lists held or stopped requests, each with its recovery actions. */
export function renderStalledRequestsPage(
  list: "held" | "stopped",
  page: Page<Job>,
  caller: Caller,
): Html {
  // The list is eventually consistent, so it may include jobs that were just unblocked.
  const jobs = page.items.filter(isHeldOrStopped);
  const title = `${list === "held" ? "Held" : "Stopped"} requests`;
  return renderLayout(
    { title, path: `/${list}`, section: "/held", caller },
    html`${renderHeading(title, `/requests.csv?list=${list}`)}
    ${renderTabs(
      "Held or stopped",
      [
        ["/held", "Held"],
        ["/stopped", "Stopped at a limit"],
      ],
      `/${list}`,
    )}
    ${jobs.map((job) => renderStalledRequestCard(job, caller))}
    ${jobs.length === 0 && html`<p class="card empty">No ${page.next ? "request here" : "request"} is ${list}.</p>`}
    ${renderNextPageLink(page.next, "Earlier requests")}`,
  );
}

import { html } from "hono/html";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { computeBaseNet, formatMoney } from "../../../../lib/values/money.ts";
import { diffDraftLines } from "../line-diff.ts";
import { renderBadge } from "./badge.ts";

/**
 * Whether an amendment is in progress.
 * Closing an order also saves the previous revision, but changes no line.
 */
export const isAmending = ({ previousRevision, pendingClosures, ending }: Job): boolean =>
  previousRevision !== undefined && pendingClosures.length === 0 && !ending;

/**
 * Shows what changed since the previous revision. An amendment is compared with the placed orders,
 * however often it has been edited since.
 */
export function renderChangesCard(job: Job, { settings }: Workspace): Html | undefined {
  const { drafts } = job;
  const earlierDrafts = isAmending(job) ? job.previousRevision?.drafts : job.earlierDrafts;
  if (!earlierDrafts || !drafts || job.finished) return undefined;
  const { currency } = settings;
  const changes = diffDraftLines(earlierDrafts, drafts);
  const [netBefore, netAfter] = [earlierDrafts, drafts].map((revisionDrafts) =>
    computeBaseNet(revisionDrafts, currency),
  );
  return html`<section class="card">
    <h2>
      ${isAmending(job) ? "Against the placed orders" : "Since the last revision"}
      ${netBefore && netAfter && netBefore !== netAfter && html`<small>net ${formatMoney(netBefore, currency)} → ${formatMoney(netAfter, currency)}</small>`}
    </h2>
    ${changes.length === 0 && html`<p>No priced line has changed.</p>`}
    ${changes.map(
      ({ kind, item, details }) =>
        html`<div class="change">
          ${renderBadge(kind)}
          <div>${item}<small>${details.join(" · ")}</small></div>
        </div>`,
    )}
  </section>`;
}

import { html } from "hono/html";
import type { Page } from "../../../../contracts/api/views.ts";
import type { QualityReport, Review, SampledJob } from "../../../../contracts/job/reviews.ts";
import type { PeriodFigures } from "../../../../contracts/purchasing/totals.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import { formatPercent } from "../../../../lib/application/quality/format.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { renderBadge } from "../components/badge.ts";
import { renderBar } from "../components/bar.ts";
import { renderTabs } from "../components/tabs.ts";
import { formatDate, formatDateTime } from "../dates.ts";
import { renderHeading, renderLayout, renderNextPageLink } from "./layout.ts";

const TITLES = { "/reviews": "Reviews", "/reviews/given": "Reviewed", "/rollout": "Rollout" };

/** Wraps `body` in the layout and tabs that the three pages of the Reviews section share. */
export const renderReviewsLayout = (path: keyof typeof TITLES, caller: Caller, body: Html): Html =>
  renderLayout(
    { title: TITLES[path], path, section: "/reviews", caller },
    html`${renderHeading(TITLES[path])} ${renderTabs("Reviews", Object.entries(TITLES), path)}
    ${body}`,
  );

export const buildReviewPath = ({ day, id }: SampledJob): string => `/reviews/${day}/${id}`;

/** Formats the sample's requester, cost centres, outcome and completion date. */
export const formatSampleSummary = (sample: SampledJob, { workspace }: Caller): string =>
  [
    getPersonName(sample.requester, workspace),
    ...sample.costCentres,
    `${sample.outcome === "shadow" ? "drafted" : sample.outcome} ${formatDate(sample.day)}`,
  ].join(" · ");

/** Renders a review's result, flags, comment and reviewer. */
export function renderReviewResult(review: Review, { workspace }: Caller): Html {
  const { result, policyEscape, seriousIncident, comment, by, at } = review;
  return html`<div class="findings">
    ${result === "pass" ? renderBadge("approved", "Passed") : renderBadge("rejected", "Failed")}
    ${policyEscape && renderBadge("rejected", "Policy escape")}
    ${seriousIncident && renderBadge("rejected", "Serious incident")}
    ${comment && html`<p class="typed">${comment}</p>`}
    <small>${getPersonName(by, workspace)} · ${formatDateTime(at, workspace)}</small>
  </div>`;
}

const renderSampleList = <T extends SampledJob>(
  items: T[],
  renderAside: (item: T) => Html,
  caller: Caller,
): Html =>
  html`<ul class="card rows pairs sample">
    ${items.map(
      (item) =>
        html`<li>
          <div>
            <a href="${buildReviewPath(item)}">${item.title || item.id}</a>
            <small>${formatSampleSummary(item, caller)}</small>
          </div>
          ${renderAside(item)}
        </li>`,
    )}
  </ul>`;

function renderPassRateCard({
  passGoal,
  overall: { passRate, passed, reviewed },
}: QualityReport): Html {
  const isGoalMet = (passRate ?? 0) >= passGoal;
  return html`<section class="card">
    <h2>Pass rate <small>goal ${formatPercent(passGoal)}</small></h2>
    ${
      reviewed === 0
        ? html`<p>No live request of the last five weeks has been reviewed.</p>`
        : html`<p class="sum">
              ${formatPercent(passRate)}
              ${isGoalMet ? renderBadge("approved", "Meets the goal") : renderBadge("held", "Under the goal")}
            </p>
            ${renderBar({ committed: String(passed), over: String(reviewed - passed) }, String(reviewed))}
            <p>
              <small
                >${passed} of ${reviewed} passed in five weeks. Shadow drafts are left out.</small
              >
            </p>`
    }
  </section>`;
}

const renderWeeklyMetricsCard = (weeks: PeriodFigures[]): Html =>
  html`<section class="card">
    <h2>By week</h2>
    <table class="weeks">
      <thead>
        <tr>
          <th scope="col">Until</th>
          <th scope="col" class="figure">Drafts</th>
          <th scope="col" class="figure">Edited</th>
          <th scope="col" class="figure">Rejected</th>
        </tr>
      </thead>
      <tbody>
        ${weeks.map(
          ({ until, drafted, editRate, rejectionRate }) =>
            html`<tr>
              <th scope="row">${formatDate(until)}</th>
              <td class="figure">${drafted}</td>
              <td class="figure">${formatPercent(editRate)}</td>
              <td class="figure">${formatPercent(rejectionRate)}</td>
            </tr>`,
        )}
      </tbody>
    </table>
  </section>`;

export function renderReviewQueuePage(
  { items, next }: Page<SampledJob>,
  quality: QualityReport,
  caller: Caller,
): Html {
  const renderAside = ({ stage, requester }: SampledJob): Html =>
    html`<div>${renderBadge(requester === caller.person.id ? "your-own" : stage)}</div>`;
  return renderReviewsLayout(
    "/reviews",
    caller,
    html`${quality.surge && html`<p class="note">${quality.surge}</p>`}
      <p class="lead">
        Each night 5% of the day's finished requests come here, with all of those in shadow or
        assisted. They stay until the procurement lead or an owner has reviewed them.
      </p>
      <div class="columns">
        <div>
          ${items.length > 0 ? renderSampleList(items, renderAside, caller) : html`<p class="card empty">Nothing waits for a review.</p>`}
          ${renderNextPageLink(next, "Later ones")}
        </div>
        <div>${renderPassRateCard(quality)} ${renderWeeklyMetricsCard(quality.weeks)}</div>
      </div>`,
  );
}

export const renderCompletedReviewsPage = ({ items, next }: Page<Review>, caller: Caller): Html =>
  renderReviewsLayout(
    "/reviews/given",
    caller,
    html`${items.length > 0 ? renderSampleList(items, (review) => renderReviewResult(review, caller), caller) : html`<p class="card empty">Nothing has been reviewed yet.</p>`}
    ${renderNextPageLink(next, "Earlier ones")}`,
  );

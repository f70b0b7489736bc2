import { html } from "hono/html";
import {
  type BreakerView,
  type LimitView,
  MAX_PERIOD_DAYS,
  type OperationsOverview,
  TARGET_LIMIT_RATE,
} from "../../../../contracts/api/operations.ts";
import type { SwitchView } from "../../../../contracts/api/views.ts";
import { JobOutcome } from "../../../../contracts/job/job-metrics.ts";
import type { Figures } from "../../../../contracts/purchasing/totals.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import { formatDollars, formatPercent } from "../../../../lib/application/quality/format.ts";
import { MICRODOLLARS_PER_DOLLAR } from "../../../../lib/governance/budget.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { countDaysBetween } from "../../../../lib/values/calendar.ts";
import { renderBadge } from "../components/badge.ts";
import { renderComplianceCard } from "../components/compliance.ts";
import { renderTabs } from "../components/tabs.ts";
import { formatDate, formatDateTime } from "../dates.ts";
import { renderHeading, renderLayout } from "./layout.ts";

const PERIOD_LABEL_BY_DAYS = {
  1: "Today",
  7: "7 days",
  35: "5 weeks",
  [MAX_PERIOD_DAYS]: "13 months",
};
const buildPeriodPath = (days: number | string): string => `/operations?days=${days}`;

const formatCost = (microdollars: number): string =>
  formatDollars(microdollars, microdollars > 0 && microdollars < MICRODOLLARS_PER_DOLLAR ? 4 : 2);

function formatDuration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 1) return `${milliseconds} ms`;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const renderDistributionCard = (
  title: string,
  distribution: Figures["draftMs"],
  formatValue: typeof formatCost,
): Html =>
  html`<section class="card">
    <h2>${title}</h2>
    <p class="sum">
      ${distribution ? html`${formatValue(distribution.median)} <small>median</small>` : "–"}
    </p>
    ${distribution && html`<small>99% are within ${formatValue(distribution.p99)}</small>`}
  </section>`;

type Row = [label: string, ...figures: (string | number | Html)[]];

const renderTableCard = (title: string | Html, rows: Row[], note?: string | false): Html =>
  html`<section class="card">
    <h2>${title}</h2>
    ${
      rows.length > 0 &&
      html`<table class="weeks">
        <tbody>
          ${rows.map(
            ([label, ...figures]) =>
              html`<tr>
                <th scope="row">${label}</th>
                ${figures.map((figure) => html`<td class="figure">${figure}</td>`)}
              </tr>`,
          )}
        </tbody>
      </table>`
    }
    ${note && html`<p><small>${note}</small></p>`}
  </section>`;

const toLimitRow = ({ limit, jobs, share }: LimitView): Row => [
  limit,
  jobs,
  (share ?? 0) >= TARGET_LIMIT_RATE
    ? renderBadge("held", formatPercent(share))
    : formatPercent(share),
];

function renderMetricCards({ figures, limits, stopped }: OperationsOverview): Html {
  const { jobs, outcomes, microdollars, depths } = figures;
  const toCountRow = (label: string, count = 0): Row => [label, count, formatPercent(count / jobs)];
  const observedOutcomes = JobOutcome.options.filter((outcome) => outcomes[outcome]);
  const reachedLimits = limits.filter((limit) => limit.jobs > 0);
  const emptyText = jobs === 0 && "No job has finished.";
  return html`<div class="tiles">
    ${renderTableCard(
      html`Outcomes <small>${jobs} finished</small>`,
      observedOutcomes.map((outcome) => toCountRow(outcome, outcomes[outcome])),
      emptyText,
    )}
    ${renderDistributionCard("Time to draft", figures.draftMs, formatDuration)}
    ${renderDistributionCard("Model cost per job", figures.microdollarsPerJob, formatCost)}
    ${renderTableCard(
      html`Limits hit <small>aim: under ${formatPercent(TARGET_LIMIT_RATE)} each</small>`,
      reachedLimits.map(toLimitRow),
      `No job hit any${reachedLimits.length > 0 ? " other" : ""} limit.${stopped > 0 ? ` This counts ${stopped} still stopped.` : ""}`,
    )}
    ${renderTableCard(
      "Deepest handoff",
      Object.entries(depths).map(([depth, count]) => toCountRow(`depth ${depth}`, count)),
      emptyText,
    )}
    ${renderTableCard(
      "Model cost by agent",
      Object.entries(microdollars).map(([agent, agentMicrodollars]) => [
        agent,
        formatCost(agentMicrodollars),
      ]),
      Object.keys(microdollars).length === 0 && "No finished job has paid for a model.",
    )}
  </div>`;
}

const renderBreaker = ({ name, state, failures, probeAt }: BreakerView, caller: Caller): Html =>
  html`<p>
    <b>${name}</b>
    ${state === "open" ? renderBadge("held", "Open") : renderBadge("changed", "Failing")}
    <small>
      ${probeAt ? `The first task after ${formatDateTime(probeAt, caller.workspace)} tries it.` : `Recent failures: ${failures}`}
    </small>
  </p>`;

const renderSwitch = ({ target, by, at, reason }: SwitchView, { workspace }: Caller): Html =>
  html`<p>
    <b>${target}</b> ${renderBadge("stopped")}
    <small>
      ${[by && getPersonName(by, workspace), at && formatDateTime(at, workspace), reason].filter(Boolean).join(" · ")}
    </small>
  </p>`;

export function renderOperationsPage(operations: OperationsOverview, caller: Caller): Html {
  const { figures, breakers, switches } = operations;
  const periods = Object.entries(PERIOD_LABEL_BY_DAYS).map(([days, label]): [string, string] => [
    buildPeriodPath(days),
    label,
  ]);
  return renderLayout(
    { title: "Operations", path: "/operations", caller },
    html`${renderHeading("Operations")}
      <div class="tiles">
        <section class="card">
          <h2>Breakers</h2>
          ${breakers.length > 0 ? breakers.map((breaker) => renderBreaker(breaker, caller)) : html`<p>All are closed.</p>`}
        </section>
        <section class="card">
          <h2>Switches</h2>
          ${switches.length > 0 ? switches.map((switchView) => renderSwitch(switchView, caller)) : html`<p>Nothing is stopped.</p>`}
        </section>
      </div>
      ${renderTabs("Period", periods, buildPeriodPath(countDaysBetween(figures.from, figures.until) + 1))}
      <p class="lead">Jobs that have finished from ${formatDate(figures.from)} until now.</p>
      ${renderMetricCards(operations)} ${renderComplianceCard(operations)}`,
  );
}

import { html } from "hono/html";
import type {
  ExecutorView,
  OperationsOverview,
  PostconditionView,
} from "../../../../contracts/api/operations.ts";
import {
  COMPLIANCE_WINDOW_SIZE,
  type ComplianceLevel,
} from "../../../../contracts/governance/compliance.ts";
import { formatPercent } from "../../../../lib/application/quality/format.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { renderBadge } from "./badge.ts";

const BADGE_BY_LEVEL: Record<ComplianceLevel, Html> = {
  ok: renderBadge("running", "In good standing"),
  warn: renderBadge("changed", "Warned"),
  constrain: renderBadge("held", "Constrained"),
  stop: renderBadge("stopped"),
};

function renderPostconditionRow(
  { says, bound, level, rate, trend, breaches }: PostconditionView,
  callCount: number,
): Html {
  const notes = [
    trend && `${formatPercent(rate)}, ${trend}.`,
    breaches > 0 && `Broken in ${breaches} of the ${callCount} results of the open window.`,
  ].filter(Boolean);
  return html`<tr>
    <td>
      ${says} ${level !== "ok" && BADGE_BY_LEVEL[level]}
      ${notes.length > 0 && html`<small>${notes.join(" ")}</small>`}
    </td>
    <td class="figure">${formatPercent(bound)}</td>
    <td class="figure">
      ${rate !== undefined && rate < bound ? renderBadge("held", formatPercent(rate)) : formatPercent(rate)}
    </td>
  </tr>`;
}

const renderExecutorRows = ({ agent, performer, level, calls, clauses }: ExecutorView): Html =>
  html`<tbody>
    <tr>
      <th scope="rowgroup" colspan="3">
        <b>${agent}</b> on ${performer.replace(/^model:/, "")} ${BADGE_BY_LEVEL[level]}
      </th>
    </tr>
    ${clauses.map((clause) => renderPostconditionRow(clause, calls))}
  </tbody>`;

/** Shows each postcondition's minimum and latest pass rate, and the combined rates for a job. */
export const renderComplianceCard = ({ compliance, reliability }: OperationsOverview): Html =>
  html`<section class="card">
    <h2>Compliance <small>in windows of ${COMPLIANCE_WINDOW_SIZE} results</small></h2>
    <p>
      The chance that every result in a job keeps its clauses is
      <b>${formatPercent(reliability.byBounds)}</b> by the bounds, and
      <b>${formatPercent(reliability.observed)}</b> by the last rates.
      <small>Rules with no breach count as 100%. With no full window, the bound stands in.</small>
    </p>
    <table class="clauses">
      <thead>
        <tr>
          <th scope="col">Clause</th>
          <th scope="col" class="figure">Bound</th>
          <th scope="col" class="figure">Last rate</th>
        </tr>
      </thead>
      ${compliance.map(renderExecutorRows)}
    </table>
  </section>`;

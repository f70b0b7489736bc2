import { html } from "hono/html";
import type { CanaryComparison } from "../../../../contracts/workspace/canary.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import { buildComparisonRows } from "../../../../lib/application/quality/comparison-rows.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { canProposeChanges } from "../../../../lib/purchasing/workspace/permissions.ts";
import { formatDate } from "../dates.ts";
import { renderBadge } from "./badge.ts";

const renderCanaryActions = (version: number): Html =>
  html`<form class="fields" method="post" action="/workspace/review">
    <input type="hidden" name="base" value="${version}" />
    <div class="actions">
      <button name="promote" value="${version}">Promote</button>
      <button class="danger" formaction="/workspace/rollback">End the canary</button>
    </div>
  </form>`;

/** Compares the canary's metrics with those of all other requests. */
export function renderCanaryCard(
  comparison: CanaryComparison,
  { person, workspace }: Caller,
): Html {
  const { version, share, by, reason, canary } = comparison;
  return html`<section class="card stage">
    <h2>Canary ${renderBadge("new", `${share}% of new requests`)}</h2>
    <p><a class="typed" href="/workspace/versions/${version}">${reason}</a></p>
    <p>
      <small>
        From ${getPersonName(by, workspace)}. These are the requests that have finished since
        ${formatDate(canary.from)}, today's included.
      </small>
    </p>
    <table class="weeks">
      <thead>
        <tr>
          <th scope="col">Measure</th>
          <th scope="col">Canary</th>
          <th scope="col">The rest</th>
        </tr>
      </thead>
      <tbody>
        ${buildComparisonRows(comparison).map(
          (cells) =>
            html`<tr>
              ${cells.map((cell) => html`<td>${cell}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
    ${canProposeChanges(person) && renderCanaryActions(version)}
  </section>`;
}

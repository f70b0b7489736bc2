import { html } from "hono/html";
import type { RequestView } from "../../../../contracts/api/views.ts";
import type { DraftLine, DraftOrder } from "../../../../contracts/purchasing/draft.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { toLineParts } from "../../../../lib/purchasing/order/line-parts.ts";
import {
  computeBaseNet,
  computeTaxByRate,
  formatDecimal,
  formatMoney,
} from "../../../../lib/values/money.ts";
import { renderSupplierEvidence } from "./risk.ts";

const renderNotes = (...notes: (string | undefined)[]): Html | false =>
  notes.some(Boolean) && html`<small>${notes.filter(Boolean).join(" · ")}</small>`;

function renderLineRow(line: DraftLine, workspace: Workspace): Html {
  const parts = toLineParts(line, "full", (personId) => getPersonName(personId, workspace));
  return html`<tr>
    <td>${parts.description} ${renderNotes(...parts.itemNotes, ...parts.lineNotes)}</td>
    <td class="figure">${parts.quantityWithUnit} ${renderNotes(...parts.quantityNotes)}</td>
    <td class="figure">${parts.unitPrice} ${renderNotes(...parts.priceNotes, parts.discount)}</td>
    <td class="figure">${parts.net}</td>
  </tr>`;
}

const renderTotalRow = (label: string, value: string, className?: string): Html =>
  html`<tr class="${className}">
    <th scope="row" colspan="3">${label}</th>
    <td class="figure">${formatDecimal(value)}</td>
  </tr>`;

function renderExchangeRate(draft: DraftOrder, baseCurrency: string): Html | undefined {
  const baseNet = computeBaseNet([draft], baseCurrency);
  if (draft.currency === baseCurrency || baseNet === undefined) return undefined;
  return html`<small class="exchange"
    >At ${draft.rate} ${baseCurrency} to the ${draft.currency}, the net is
    ${formatMoney(baseNet, baseCurrency)}.</small
  >`;
}

/** Renders a draft order with its lines, totals and supplier evidence. */
export function renderDraftCard(draft: DraftOrder, view: RequestView, workspace: Workspace): Html {
  const { supplier, supplierName, currency, lines, net, total } = draft;
  // A supplier that awaits buyer review has its report on a separate card.
  const report =
    !view.toVet.includes(supplier) &&
    view.suppliers.findLast((candidate) => candidate.supplier === supplier);
  return html`<section class="card">
    <h2>${supplierName}</h2>
    <table class="lines">
      <thead>
        <tr>
          <th>Item</th>
          <th class="figure">Quantity</th>
          <th class="figure">Price</th>
          <th class="figure">Net</th>
        </tr>
      </thead>
      <tbody>
        ${lines.map((line) => renderLineRow(line, workspace))}
      </tbody>
      <tfoot>
        ${renderTotalRow("Net", net)}
        ${computeTaxByRate(lines, currency).map(({ rate, tax }) => renderTotalRow(`Tax at ${rate}%`, tax))}
        ${renderTotalRow(`Total, ${currency}`, total, "total")}
      </tfoot>
    </table>
    ${renderExchangeRate(draft, workspace.settings.currency)}
    ${report && renderSupplierEvidence(report, workspace)}
  </section>`;
}

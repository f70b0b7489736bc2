// Compares a request's quotes by item, and shows the source of each quote.
import { html } from "hono/html";
import type { EvaluatedQuote, QuoteReceipt } from "../../../../contracts/agents/quote.ts";
import type { RequestView } from "../../../../contracts/api/views.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { getItemIdentifier } from "../../../../lib/purchasing/supplier/quotes.ts";
import { formatDecimal, formatMoney } from "../../../../lib/values/money.ts";
import { normalizeName } from "../../../../lib/values/names.ts";
import { formatDate, formatDateTime } from "../dates.ts";
import { renderBadge } from "./badge.ts";

type QuotedPrice = EvaluatedQuote["lines"][number] & { quote: EvaluatedQuote };

const renderPriceRow = ({ quote, quantity, unitPrice, baseNet, chosen }: QuotedPrice): Html =>
  html`<tr>
    <td>
      ${quote.supplierName} ${chosen && renderBadge("chosen")}
      ${quote.rejected && renderBadge("rejected")}
    </td>
    <td class="figure">${formatDecimal(quantity)}</td>
    <td class="figure">${formatMoney(unitPrice, quote.currency ?? "")}</td>
    <td class="figure">${baseNet ? formatDecimal(baseNet) : "no rate"}</td>
  </tr>`;

function renderComparisonTable(
  { quotes, drafts }: RequestView,
  { settings }: Workspace,
): Html | false {
  const prices = quotes.flatMap((quote) => quote.lines.map((line) => ({ ...line, quote })));
  const descriptions = new Map(
    drafts.flatMap(({ lines }) =>
      lines.map((line) => [normalizeName(getItemIdentifier(line)), line.description]),
    ),
  );
  const items = [...Map.groupBy(prices, ({ item }) => normalizeName(item))].map(
    ([item, itemPrices]) =>
      html`<tbody>
        <tr>
          <th scope="rowgroup" colspan="4">${descriptions.get(item) ?? itemPrices[0]?.item}</th>
        </tr>
        ${itemPrices.map(renderPriceRow)}
      </tbody>`,
  );
  return (
    items.length > 0 &&
    html`<table class="lines rivals">
      <thead>
        <tr>
          <th>Supplier</th>
          <th class="figure">Quantity</th>
          <th class="figure">Price</th>
          <th class="figure">Net, ${settings.currency}</th>
        </tr>
      </thead>
      ${items}
    </table>`
  );
}

function renderReceipt(receipt: QuoteReceipt, workspace: Workspace): Html {
  const { address, at, cardVersion, messageId, task, state, digest } = receipt;
  const entries = Object.entries({
    Address: address,
    Time: formatDateTime(at, workspace),
    "Card version": cardVersion,
    Message: messageId,
    Task: task,
    State: state,
    "SHA-256 of the quote": digest,
  });
  return html`<details>
    <summary>Receipt</summary>
    ${entries.map(([label, value]) => value && html`<small>${label}: <span class="typed">${value}</span></small>`)}
  </details>`;
}

function renderQuoteSource(quote: EvaluatedQuote, workspace: Workspace): Html {
  const { supplierName, enteredBy, reference, validUntil, rejected, receipt } = quote;
  const metadata = [
    enteredBy ? `Entered by ${getPersonName(enteredBy, workspace)}` : "Its agent",
    reference,
    validUntil && `valid until ${formatDate(validUntil)}`,
  ];
  return html`<div class="origin">
    <b>${supplierName}</b> <small>${metadata.filter(Boolean).join(" · ")}</small>
    ${rejected && html`<p class="block">Not counted. <span class="typed">${rejected}</span></p>`}
    ${receipt && renderReceipt(receipt, workspace)}
  </div>`;
}

export const renderQuotesCard = (view: RequestView, workspace: Workspace): Html | false =>
  view.quotes.length > 0 &&
  html`<section class="card">
    <h2>Quotes</h2>
    ${renderComparisonTable(view, workspace)}
    ${view.quotes.map((quote) => renderQuoteSource(quote, workspace))}
  </section>`;

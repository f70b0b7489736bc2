import { html } from "hono/html";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import {
  MAX_QUERY_LENGTH,
  searchCatalogue,
} from "../../../../lib/application/requests/catalogue.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import type { Purchase } from "../../../../lib/purchasing/order/offers.ts";
import { getWorkspaceIndex } from "../../../../lib/purchasing/workspace/workspace-index.ts";
import { formatMoney, normalizeUnitPrice } from "../../../../lib/values/money.ts";
import type { LineEditorState } from "../line-editor-state.ts";

/** Formats an offer as `PPR-A4 · EUR 4.35 per ream · sold in 5s · Alder`. */
export function formatOfferTerms({ offer, currency }: Purchase, workspace: Workspace): string {
  const { sku, price, unit, pack, minimum, supplier } = offer;
  return [
    sku,
    `${formatMoney(normalizeUnitPrice(price, currency), currency)} ${unit === "each" ? unit : `per ${unit}`}`,
    pack && `sold in ${pack}s`,
    minimum && `at least ${minimum}`,
    getWorkspaceIndex(workspace).findSupplier(supplier)?.name,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Search must be the form's first button, so that Enter in a field never submits the request. */
export function renderCatalogueCard(
  { query, rows }: LineEditorState,
  workspace: Workspace,
  day: string,
): Html {
  const matches = query || rows.length === 0 ? searchCatalogue(query ?? "", workspace, day) : [];
  const results = matches.map(
    (purchase) =>
      html`<li>
        <div>
          ${purchase.offer.description}<small>${formatOfferTerms(purchase, workspace)}</small>
        </div>
        <button
          class="quiet"
          name="add"
          value="${purchase.offer.sku}"
          aria-label="Add ${purchase.offer.description}"
        >
          Add
        </button>
      </li>`,
  );
  return html`<div class="card">
    <div class="inline" role="search">
      <label
        >Search the catalogue
        <input
          type="search"
          name="query"
          maxlength="${MAX_QUERY_LENGTH}"
          value="${query}"
          ${query && "autofocus"}
      /></label>
      <button class="quiet">Search</button>
    </div>
    ${
      results.length > 0 &&
      html`<ul class="rows pairs found">
        ${results}
      </ul>`
    }
    <p>
      ${query && matches.length === 0 && "Nothing in the catalogue matches."}
      <button class="link" name="describe" value="yes">
        Add something that is not in the catalogue
      </button>
    </p>
  </div>`;
}

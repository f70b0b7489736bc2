// The line editor. Every button posts the whole form, so it needs no client-side script.
import { html } from "hono/html";
import { PositiveDecimal } from "../../../../contracts/values.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { findBestPurchase } from "../../../../lib/purchasing/order/offers.ts";
import { resolveSupplierName } from "../../../../lib/purchasing/request/format.ts";
import { getWorkspaceIndex } from "../../../../lib/purchasing/workspace/workspace-index.ts";
import {
  buildLineFieldName,
  type EditorRow,
  isFromCatalogue,
  LINE_FIELD_LABELS,
  type LineEditorState,
  NUMERIC_LINE_FIELDS,
} from "../line-editor-state.ts";
import { formatOfferTerms, renderCatalogueCard } from "./catalogue.ts";
import { renderDatalist, renderOptions } from "./fields.ts";

interface RowContext {
  row: EditorRow;
  index: number;
  isNew: boolean;
}

/** The fields that have a `<datalist>`, whose id is the field's name. */
const DATALIST_FIELDS = ["supplier", "costCentre"];

const renderInput = ({ row, index }: RowContext, field: keyof EditorRow, hasFocus = false): Html =>
  html`<label class="${field}"
    >${LINE_FIELD_LABELS[field]}
    <input
      name="${buildLineFieldName(index, field)}"
      value="${row[field]}"
      ${NUMERIC_LINE_FIELDS.includes(field) && html`inputmode="decimal"`}
      ${DATALIST_FIELDS.includes(field) && html`list="${field}"`}
      ${hasFocus && "autofocus"}
    />
  </label>`;

const renderInputs = (rowContext: RowContext, ...fields: (keyof EditorRow)[]): Html[] =>
  fields.map((field) => renderInput(rowContext, field));

/** A catalogue line has no price field, so the catalogue still prices it after an edit. */
function renderCatalogueLine(rowContext: RowContext, workspace: Workspace, day: string): Html {
  const { row, index, isNew } = rowContext;
  const { sku = "" } = row;
  const workspaceIndex = getWorkspaceIndex(workspace);
  const supplier = row.supplier && (workspaceIndex.findSupplier(row.supplier)?.id ?? row.supplier);
  const quantity = PositiveDecimal.safeParse(row.quantity).data ?? "1";
  const purchase = findBestPurchase({ sku, quantity, supplier }, workspace, day);
  const supplierIds = new Set(workspaceIndex.listOffers(sku).map((offer) => offer.supplier));
  const supplierOptions = [...(supplier ? supplierIds.add(supplier) : supplierIds)].map(
    (id) => [id, resolveSupplierName(id, workspace)] as const,
  );
  const hiddenInputs = (["sku", "tax", "unit"] as const).map(
    (field) =>
      html`<input
        type="hidden"
        name="${buildLineFieldName(index, field)}"
        value="${row[field]}"
      />`,
  );
  return html`<p>
      <b>${workspaceIndex.listOffers(sku)[0]?.description}</b>
      <small>${purchase && formatOfferTerms(purchase, workspace)}</small>
    </p>
    ${hiddenInputs}
    <div class="grid">
      ${renderInput(rowContext, "quantity", isNew)} ${renderInput(rowContext, "discount")}
      <label class="supplier"
        >${LINE_FIELD_LABELS.supplier}
        <select name="${buildLineFieldName(index, "supplier")}">
          ${renderOptions([["", "Cheapest"], ...supplierOptions], supplier)}
        </select>
      </label>
      ${renderInput(rowContext, "costCentre")}
    </div>`;
}

const renderCustomLine = (rowContext: RowContext): Html =>
  html`<p><b>Not from the catalogue</b> <small>With no price, a buyer sources it.</small></p>
    <div class="grid">
      ${renderInput(rowContext, "description", rowContext.isNew)}
      ${renderInputs(rowContext, "quantity", "unitPrice", "supplier", "currency", "costCentre")}
    </div>
    <details>
      <summary>Tax, discount and more</summary>
      <div class="grid">
        ${renderInputs(rowContext, "tax", "discount", "unit", "sku", "category")}
      </div>
    </details>`;

/** Renders the catalogue search and a fieldset for each row, to be placed inside a form. */
export function renderLineEditor(
  editorState: LineEditorState,
  workspace: Workspace,
  day: string,
): Html {
  const { rows, addedIndex } = editorState;
  const lines = rows.map((row, index) => {
    const rowContext: RowContext = { row, index, isNew: index === addedIndex };
    return html`<fieldset class="line" aria-label="Line ${index + 1}">
      ${isFromCatalogue(row, workspace) ? renderCatalogueLine(rowContext, workspace, day) : renderCustomLine(rowContext)}
      <button class="link" name="remove" value="${index}" aria-label="Remove line ${index + 1}">
        Remove
      </button>
    </fieldset>`;
  });
  return html`${renderCatalogueCard(editorState, workspace, day)}
    <input type="hidden" name="rows" value="${rows.length}" />
    ${
      rows.length > 0 &&
      html`<section class="card">
        <h2>Lines</h2>
        ${lines}
        ${renderDatalist(
          "supplier",
          workspace.suppliers.map(({ name }) => name),
        )}
        ${renderDatalist("costCentre", getWorkspaceIndex(workspace).costCentres)}
      </section>`
    }`;
}

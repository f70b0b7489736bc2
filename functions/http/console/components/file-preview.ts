// A preview of the request parsed from an uploaded file, for the uploader to check.
import { html } from "hono/html";
import type { RequestInput, RequestLineInput } from "../../../../contracts/purchasing/request.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getWorkspaceIndex } from "../../../../lib/purchasing/workspace/workspace-index.ts";
import { formatDecimal } from "../../../../lib/values/money.ts";

function renderLineRow(line: RequestLineInput, workspace: Workspace): Html {
  const { sku = "", quantity, unitPrice, discount, tax } = line;
  const item = line.description ?? getWorkspaceIndex(workspace).listOffers(sku)[0]?.description;
  const notes = [item && sku, line.supplier, line.costCentre, tax && `tax ${tax}%`];
  return html`<tr>
    <td>${item ?? sku} <small>${notes.filter(Boolean).join(" · ")}</small></td>
    <td class="figure">${quantity ? formatDecimal(quantity) : "Not given"} ${line.unit}</td>
    <td class="figure">
      ${unitPrice ? formatDecimal(unitPrice) : "Not given"} ${line.currency}
      ${discount && html`<small>less ${discount}%</small>`}
    </td>
  </tr>`;
}

const renderLineTable = (lines: RequestLineInput[], workspace: Workspace): Html =>
  html`<table class="lines">
    <thead>
      <tr>
        <th>Item</th>
        <th class="figure">Quantity</th>
        <th class="figure">Price</th>
      </tr>
    </thead>
    <tbody>
      ${lines.map((line) => renderLineRow(line, workspace))}
    </tbody>
  </table>`;

export function renderFilePreviewCard(
  fileName: string,
  requestInput: RequestInput,
  workspace: Workspace,
): Html {
  const providedFields = Object.entries({
    Supplier: requestInput.supplier,
    Currency: requestInput.currency,
    "Cost centre": requestInput.costCentre,
    "Needed by": requestInput.neededBy,
    "What it is for": requestInput.reason,
    "Why a single source": requestInput.singleSource,
  }).filter(([, value]) => value);
  return html`<section class="card">
    <h2>Read from <span class="typed">${fileName}</span></h2>
    ${providedFields.map(([label, value]) => html`<p><small>${label}</small><span class="typed">${value}</span></p>`)}
    ${requestInput.lines ? renderLineTable(requestInput.lines, workspace) : html`<p><span class="typed">${requestInput.text}</span></p>`}
  </section>`;
}

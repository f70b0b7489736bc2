// Cards for the parts of a request that no draft shows.
import { html } from "hono/html";
import type { RequestLineInput } from "../../../../contracts/purchasing/request.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { getWorkspaceIndex } from "../../../../lib/purchasing/workspace/workspace-index.ts";
import { formatDecimal } from "../../../../lib/values/money.ts";

/** Lists every requested line until there is a draft, and then only the unsourced lines. */
export function renderUnpricedLinesCard(
  { ask, request, drafts }: Job,
  workspace: Workspace,
): Html | undefined {
  const unsourcedLines = request?.lines.filter(({ kind }) => kind === "unsourced");
  const lines: RequestLineInput[] = (drafts ? unsourcedLines : ask.lines) ?? [];
  if (lines.length === 0) return undefined;
  const renderItem = ({ sku = "", description, quantity }: RequestLineInput): Html =>
    html`<li>
      ${quantity && `${formatDecimal(quantity)} × `}${description ?? getWorkspaceIndex(workspace).listOffers(sku)[0]?.description ?? sku}
    </li>`;
  return html`<section class="card">
    <h2>${drafts ? "Still to be sourced" : "Asked for"}</h2>
    <ul class="plain">
      ${lines.map(renderItem)}
    </ul>
  </section>`;
}

/** Shows the originally submitted text, even after an edit has replaced it with lines. */
export function renderOriginalTextCard({ inputs: [firstInput] }: Job): Html | undefined {
  if (firstInput?.type !== "submitted" || !firstInput.ask.text) return undefined;
  return html`<section class="card">
    <h2>In the requester's words</h2>
    <p><span class="typed">${firstInput.ask.text}</span></p>
  </section>`;
}

// Renders the differences between two workspace versions.
import { html } from "hono/html";
import type {
  FileChangeCounts,
  FileDiff,
  RowDiff,
} from "../../../../contracts/workspace/workspace-changes.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { formatChangeCounts } from "../../../../lib/purchasing/workspace/format.ts";
import { renderBadge } from "./badge.ts";

function renderRowDifference({ kind, name, fields }: RowDiff): Html {
  const cells = fields.map(({ field, before, after }) =>
    kind === "changed"
      ? html`<span>${field} <del>${before ?? "empty"}</del> → <ins>${after ?? "empty"}</ins></span>`
      : html`<span>${field} <b>${after ?? before}</b></span>`,
  );
  return html`<div class="change">
    ${renderBadge(kind)}
    <div>
      <b>${name}</b>
      <div class="cells">${cells}</div>
    </div>
  </div>`;
}

export const renderDifferenceCards = (differences: readonly FileDiff[]): Html[] =>
  differences.map((difference) => {
    const { file, rows, added, changed, removed } = difference;
    const omittedRowCount = added + changed + removed - rows.length;
    return html`<section class="card">
      <h2>${file} <small>${formatChangeCounts(difference)}</small></h2>
      ${rows.map(renderRowDifference)}
      ${omittedRowCount > 0 && html`<p>…and ${omittedRowCount} more.</p>`}
    </section>`;
  });

export const formatFileChangeCounts = (files: readonly FileChangeCounts[]): string =>
  files.map((counts) => `${counts.file}: ${formatChangeCounts(counts)}`).join(" · ");

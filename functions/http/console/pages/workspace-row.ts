import { html } from "hono/html";
import { SupplierStatus, type TableName } from "../../../../contracts/workspace/tables.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { type Column, toFieldLabel } from "../../../../lib/parsing/files/header.ts";
import { isNumericColumn, TABLES } from "../../../../lib/purchasing/workspace/tables.ts";
import { renderHiddenInputs, renderOptions } from "../components/fields.ts";
import type { FormState, FormValues } from "../form.ts";
import { buildRowFieldName } from "../row-form.ts";
import { renderHeading, renderLayout } from "./layout.ts";
import { buildWorkspaceFilePath } from "./workspace.ts";

function renderColumnField(column: Column, form: FormValues): Html {
  const { kind, required } = column;
  const name = buildRowFieldName(column.field);
  const label = toFieldLabel(column.field).replace(/^./, (initial) => initial.toUpperCase());
  const statusOptions = SupplierStatus.options.map((status) => [status, status] as const);
  const control =
    column.field === "status"
      ? html`<select name="${name}">
          ${renderOptions(statusOptions, form[name])}
        </select>`
      : html`<input
          name="${name}"
          type="${kind === "date" ? "date" : "text"}"
          inputmode="${isNumericColumn(column) ? "decimal" : "text"}"
          value="${form[name]}"
          ${required && "required"}
        />`;
  return html`<label
    >${label}${kind === "percent" && " in %"}${required && " (required)"} ${control}</label
  >`;
}

/** Renders the form that edits the row `form.key` of `table`, or adds a row if there is no key. */
export function renderWorkspaceRowPage(
  table: TableName,
  { form, errorMessage }: FormState,
  caller: Caller,
): Html {
  const { file, columns } = TABLES[table];
  const { key, base } = form;
  const title = `${key ? "Edit a row of" : "Add a row to"} ${file}`;
  return renderLayout(
    {
      title,
      path: buildWorkspaceFilePath("files", file),
      section: "/workspace",
      caller,
      errorMessage,
    },
    html`${renderHeading(title)}
      <form class="card" method="post" action="/workspace/review">
        ${renderHiddenInputs({ table, key, base })}
        <div class="halves">${columns.map((column) => renderColumnField(column, form))}</div>
        <p class="inline">
          <button>Review the change</button>
          ${key && html`<button class="danger" name="remove" value="yes" formnovalidate>Remove this row</button>`}
          <a class="button quiet" href="${buildWorkspaceFilePath("files", file)}">Back</a>
        </p>
      </form>`,
  );
}

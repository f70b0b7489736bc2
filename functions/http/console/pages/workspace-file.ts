// The page for one workspace file: its rows or text, and the forms that edit it.
import { html } from "hono/html";
import type { TableName } from "../../../../contracts/workspace/tables.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { WorkspaceHead } from "../../../../lib/application/workspace/versions.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { toFieldLabel } from "../../../../lib/parsing/files/header.ts";
import { formatFieldValue, type RowFields } from "../../../../lib/parsing/files/write-table.ts";
import { SETTINGS_FILE } from "../../../../lib/parsing/workspace/workspace.ts";
import { findTableByFileName } from "../../../../lib/purchasing/workspace/downloads.ts";
import { canProposeChanges } from "../../../../lib/purchasing/workspace/permissions.ts";
import {
  formatRowName,
  indexRowsByKey,
  TABLES,
} from "../../../../lib/purchasing/workspace/tables.ts";
import { normalizeName } from "../../../../lib/values/names.ts";
import { renderHiddenInputs, renderTextArea } from "../components/fields.ts";
import type { FormState, FormValues } from "../form.ts";
import { renderLayout } from "./layout.ts";
import { buildWorkspaceFilePath } from "./workspace.ts";

const ROWS_PER_PAGE = 50;

const buildRowPath = (query: Record<string, string>): string =>
  `/workspace/row?${new URLSearchParams(query).toString()}`;

function renderRow(tableName: TableName, [key, row]: [string, RowFields], canEdit: boolean): Html {
  const table = TABLES[tableName];
  const title = formatRowName(table, row);
  const cells = table.columns
    .filter(({ field }) => formatFieldValue(row[field]) && !table.identity.includes(field))
    .map(
      ({ field }) =>
        html`<span>${toFieldLabel(field)} <b>${formatFieldValue(row[field])}</b></span>`,
    );
  return html`<li>
    <div>
      <b>${title}</b>
      <div class="cells">${cells}</div>
    </div>
    ${canEdit && html`<a class="button quiet small" href="${buildRowPath({ table: tableName, key })}" aria-label="Edit ${title}">Edit</a>`}
  </li>`;
}

function renderRowList(
  tableName: TableName,
  { search = "", from }: FormValues,
  { workspace }: WorkspaceHead,
  canEdit: boolean,
): Html {
  const searchTerms = normalizeName(search).split(" ");
  const matchingRows = [...indexRowsByKey(TABLES[tableName], workspace[tableName])].filter(
    ([, row]) => {
      const text = search && Object.values(row).join(" ").toLowerCase();
      return searchTerms.every((term) => text.includes(term));
    },
  );
  const start = Math.max(Number(from) || 0, 0);
  const end = start + ROWS_PER_PAGE;
  const pageRows = matchingRows
    .slice(start, end)
    .map((entry) => renderRow(tableName, entry, canEdit));
  const nextPageQuery = new URLSearchParams({ search, from: String(end) }).toString();
  return html`<form class="card inline" role="search">
      <label
        >Find a row <input type="search" name="search" value="${search}" maxlength="200"
      /></label>
      <button class="quiet">Find</button>
    </form>
    ${
      pageRows.length > 0
        ? html`<ul class="card rows pairs">
            ${pageRows}
          </ul>`
        : html`<p class="card empty">There are no such rows.</p>`
    }
    ${end < matchingRows.length && html`<p><a class="button quiet" rel="next" href="?${nextPageQuery}">${matchingRows.length - end} more</a></p>`}`;
}

function renderSettingsEditor(
  form: FormValues,
  { last, workspace }: WorkspaceHead,
  canEdit: boolean,
): Html {
  const { text = workspace.yaml, base = String(last.version) } = form;
  return html`<form class="card source" method="post" action="/workspace/review">
    ${renderHiddenInputs({ file: SETTINGS_FILE, base })}
    ${renderTextArea("Settings", "text", text, { rows: 28, maxLength: 1_000_000 })}
    ${canEdit && html`<p><button>Review the change</button></p>`}
  </form>`;
}

const renderUploadForm = (file: string, { last }: WorkspaceHead): Html =>
  html`<form
    class="card fields"
    method="post"
    action="/workspace/review"
    enctype="multipart/form-data"
  >
    <h2>Upload</h2>
    ${renderHiddenInputs({ file, seen: String(last.version) })}
    <label
      >${file === SETTINGS_FILE ? "A YAML file" : "A CSV or Excel file"}
      <input type="file" name="chosen" required
    /></label>
    <small>It replaces all of ${file}. You see what would change before anything does.</small>
    <button>Review the upload</button>
  </form>`;

export function renderWorkspaceFilePage(
  file: string,
  head: WorkspaceHead,
  { form, errorMessage }: FormState,
  caller: Caller,
): Html {
  const table = findTableByFileName(file);
  const canEdit = canProposeChanges(caller.person);
  const content = table
    ? renderRowList(table, form, head, canEdit)
    : file === SETTINGS_FILE
      ? renderSettingsEditor(form, head, canEdit)
      : html`<p class="card empty">Download this list to read or change it.</p>`;
  return renderLayout(
    {
      title: file,
      path: buildWorkspaceFilePath("files", file),
      section: "/workspace",
      caller,
      errorMessage,
    },
    html`<div class="heading">
        <div>
          <p class="eyebrow">Workspace · version ${head.last.version}</p>
          <h1>${file}</h1>
        </div>
        <div class="inline">
          <a class="button quiet" href="${buildWorkspaceFilePath("download", file)}">Download</a>
          ${table && canEdit && html`<a class="button" href="${buildRowPath({ table })}">Add a row</a>`}
        </div>
      </div>
      <div class="columns">
        <div>${content}</div>
        <div>${canEdit && renderUploadForm(file, head)}</div>
      </div>`,
  );
}

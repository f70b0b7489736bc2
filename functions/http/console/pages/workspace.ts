// Pages for the workspace's files, pending changes and history.
import { html } from "hono/html";
import type { Page } from "../../../../contracts/api/views.ts";
import type { WorkspaceEvent } from "../../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import {
  findTableByFileName,
  listWorkspaceFiles,
} from "../../../../lib/purchasing/workspace/downloads.ts";
import { renderBadge } from "../components/badge.ts";
import { formatFileChangeCounts } from "../components/differences.ts";
import { renderTabs } from "../components/tabs.ts";
import { formatDateTime } from "../dates.ts";
import { renderHeading, renderLayout, renderNextPageLink } from "./layout.ts";

export const buildWorkspaceFilePath = (route: "files" | "download", file: string): string =>
  `/workspace/${route}/${encodeURIComponent(file)}`;

/** Formats an entry's author and time, and who signed or declined it. */
export function formatByline(
  { kind, by, at, decidedBy }: WorkspaceEvent,
  workspace: Workspace,
): string {
  const decisionText =
    decidedBy &&
    `${kind === "published" ? "signed" : kind} by ${getPersonName(decidedBy, workspace)}`;
  return [getPersonName(by, workspace), decisionText, formatDateTime(at, workspace)]
    .filter(Boolean)
    .join(" · ");
}

function renderHistoryRow(entry: WorkspaceEvent, workspace: Workspace): Html {
  const { seq, kind, reason, files, change = seq, share } = entry;
  const isVersion = kind === "published";
  return html`<li>
    <div>
      <a href="/workspace/${isVersion ? `versions/${seq}` : `changes/${change}`}">${reason}</a>
      <small>${formatByline(entry, workspace)}</small>
      <small>${formatFileChangeCounts(files)}</small>
    </div>
    ${isVersion ? renderBadge("approved", share ? `Canary ${seq}, on ${share}%` : `Version ${seq}`) : renderBadge(kind === "proposed" ? "new" : "rejected", kind === "proposed" ? "Proposed" : "Declined")}
  </li>`;
}

const renderHistoryList = (items: WorkspaceEvent[], workspace: Workspace): Html =>
  html`<ul class="card rows pairs">
    ${items.map((item) => renderHistoryRow(item, workspace))}
  </ul>`;

function renderFileRow(file: string, workspace: Workspace): Html {
  const table = findTableByFileName(file);
  const rowCount = table && workspace[table].length;
  const isSanctionsList = workspace.lists.some(({ name }) => name === file);
  const description = table
    ? `${rowCount} ${rowCount === 1 ? "row" : "rows"}`
    : isSanctionsList
      ? "A sanctions list"
      : "The company, approval rules, rates and limits";
  return html`<li>
    <div>
      <a href="${buildWorkspaceFilePath("files", file)}">${file}</a><small>${description}</small>
    </div>
    <a
      class="button quiet small"
      href="${buildWorkspaceFilePath("download", file)}"
      aria-label="Download ${file}"
      >Download</a
    >
  </li>`;
}

const renderWorkspaceLayout = (path: string, caller: Caller, body: Html): Html =>
  renderLayout(
    { title: "Workspace", path, section: "/workspace", caller },
    html`${renderHeading("Workspace")}
    ${renderTabs(
      "The workspace",
      [
        ["/workspace", "Files"],
        ["/workspace/history", "History"],
      ],
      path,
    )}
    ${body}`,
  );

export const renderWorkspacePage = (pendingEntries: WorkspaceEvent[], caller: Caller): Html =>
  renderWorkspaceLayout(
    "/workspace",
    caller,
    html`${
        pendingEntries.length > 0 &&
        html`<section>
          <h2>Waiting for a second person</h2>
          ${renderHistoryList(pendingEntries, caller.workspace)}
        </section>`
      }
      <section>
        <h2>Files</h2>
        <ul class="card rows pairs">
          ${listWorkspaceFiles(caller.workspace).map((file) => renderFileRow(file, caller.workspace))}
        </ul>
        <small>
          A buyer's change to the catalogue is in force at once. Any other needs a second person
          from finance or the owners.
        </small>
      </section>`,
  );

export const renderWorkspaceHistoryPage = (
  { items, next }: Page<WorkspaceEvent>,
  caller: Caller,
): Html =>
  renderWorkspaceLayout(
    "/workspace/history",
    caller,
    html`${renderHistoryList(items, caller.workspace)} ${renderNextPageLink(next, "Older")}`,
  );

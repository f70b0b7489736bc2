// The HTML document and navigation that all pages share.
import { html } from "hono/html";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { canViewAllJobs } from "../../../../lib/purchasing/request/permissions.ts";
import { type Link, renderTabs } from "../components/tabs.ts";

export interface Viewer extends Caller {
  /** The number of other users' pending workspace changes. Set only on pages that show it. */
  pendingChangeCount?: number;
}

export interface LayoutOptions {
  title: string;
  /** The path to return to after signing out and in again. */
  path: string;
  /** The path of the navigation entry to highlight. Defaults to `path`. */
  section?: string;
  caller?: Viewer;
  /** The delay before the page reloads itself, while agents are processing the request. */
  refreshSeconds?: number;
  /** Why the page's form was rejected. */
  errorMessage?: string;
}

const listNavigationLinks = ({ person }: Caller): Link[] => {
  const includeIfPrivileged = (...links: Link[]): Link[] => (canViewAllJobs(person) ? links : []);
  return [
    ["/", "Inbox"],
    ["/mine", "My requests"],
    ...includeIfPrivileged(["/all", "All requests"], ["/held", "Held"], ["/reviews", "Reviews"]),
    ["/orders", "Orders"],
    ["/budgets", "Budgets"],
    ["/spend", "Spend"],
    ...includeIfPrivileged(
      ["/workspace", "Workspace"],
      ["/operations", "Operations"],
      ["/switches", "Switches"],
    ),
    ["/away", "Away"],
  ];
};

/** Renders a link to a list's next page, if there is a `cursor`. */
export const renderNextPageLink = (cursor: string | undefined, label: string): Html | undefined =>
  cursor
    ? html`<p><a class="button quiet" rel="next" href="?next=${cursor}">${label}</a></p>`
    : undefined;

/** Renders a page's title, with an export link if `csvPath` is set. */
export const renderHeading = (title: string, csvPath?: string): Html =>
  html`<div class="heading">
    <h1>${title}</h1>
    ${csvPath && html`<a class="button quiet" href="${csvPath}">Export CSV</a>`}
  </div>`;

const renderPendingChangesNotice = (count: number): Html =>
  html`<p class="note">
    <a href="/workspace"
      >${count === 1 ? "A change to the workspace waits" : `${count} changes to the workspace wait`}
      for a second person</a
    >
  </p>`;

export const renderLayout = (
  { title, path, section = path, caller, refreshSeconds, errorMessage }: LayoutOptions,
  body: Html,
): Html =>
  html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        ${refreshSeconds && html`<meta http-equiv="refresh" content="${refreshSeconds}" />`}
        <title>${errorMessage && "Not done: "}${title} · countersign</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/style.css" />
      </head>
      <body>
        <header class="top">
          <a class="skip" href="#main">Skip to the content</a>
          <a class="brand" href="/">countersign</a>
          ${caller && renderTabs("Sections", listNavigationLinks(caller), section)}
          ${caller && html`<a class="button small" href="/new">New request</a>`}
          <form method="post" action="/sign-out">
            <input type="hidden" name="next" value="${path}" />
            <span>${caller?.person.name}</span>
            <button class="quiet">${caller ? "Sign out" : "Sign in again"}</button>
          </form>
        </header>
        <main id="main">
          ${errorMessage && html`<p class="note fault" role="alert"><span class="typed">${errorMessage}</span></p>`}
          ${caller?.pendingChangeCount ? renderPendingChangesNotice(caller.pendingChangeCount) : undefined}
          ${body}
        </main>
      </body>
    </html>`;

import { html } from "hono/html";
import type { Page, RequestItem } from "../../../../contracts/api/views.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { renderRequestList } from "../components/request-list.ts";
import { renderHeading, renderLayout, renderNextPageLink } from "./layout.ts";

export function renderInboxPage(
  pendingApprovals: Page<RequestItem>,
  ownRequests: RequestItem[],
  caller: Caller,
): Html {
  const emptyText = pendingApprovals.next
    ? "Nothing here is yours to sign, but there is more to look through."
    : "Nothing is waiting for your signature.";
  return renderLayout(
    { title: "Inbox", path: "/", caller },
    html`${renderHeading("Inbox")}
      <section aria-labelledby="to-sign">
        <h2 id="to-sign">For you to sign</h2>
        ${renderRequestList(pendingApprovals.items, emptyText, caller)}
        ${renderNextPageLink(pendingApprovals.next, "More to sign")}
      </section>
      <section aria-labelledby="own">
        <h2 id="own">Your latest requests</h2>
        ${renderRequestList(ownRequests, "You have not asked for anything yet.", caller)}
      </section>`,
  );
}

import { Hono } from "hono";
import { listRequests } from "../../../../lib/application/requests/request-lists.ts";
import { loadAuthorizedJob } from "../../../../lib/application/requests/requests.ts";
import { renderInboxPage } from "../pages/inbox.ts";
import { renderRequestListPage } from "../pages/requests.ts";
import { renderStalledRequestsPage } from "../pages/stalled-requests.ts";
import type { AuthenticatedEnv } from "../session.ts";

/** The page is small because each job is loaded in full to compute its recovery actions. */
const STALLED_PAGE_SIZE = 8;
const MAX_OWN_REQUESTS_IN_INBOX = 5;

export const listRoutes = new Hono<AuthenticatedEnv>();

listRoutes.get("/", async (c) => {
  const { caller } = c.var;
  const [pendingApprovals, ownRequests] = await Promise.all([
    listRequests(caller, { list: "to-sign", next: c.req.query("next") }),
    listRequests(caller, { list: "mine" }, MAX_OWN_REQUESTS_IN_INBOX),
  ]);
  return c.html(renderInboxPage(pendingApprovals, ownRequests.items, caller));
});

for (const list of ["mine", "all"] as const) {
  listRoutes.get(`/${list}`, async (c) => {
    const page = await listRequests(c.var.caller, { list, next: c.req.query("next") });
    return c.html(renderRequestListPage(list, page, c.var.caller));
  });
}

for (const list of ["held", "stopped"] as const) {
  listRoutes.get(`/${list}`, async (c) => {
    const { caller } = c.var;
    const listQuery = { list, next: c.req.query("next") };
    const { items, next } = await listRequests(caller, listQuery, STALLED_PAGE_SIZE);
    const jobs = await Promise.all(
      items.map(async ({ id }) => (await loadAuthorizedJob(caller, id)).job),
    );
    return c.html(renderStalledRequestsPage(list, { items: jobs, next }, caller));
  });
}

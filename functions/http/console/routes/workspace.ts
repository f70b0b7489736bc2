// Routes that read the workspace, and that sign or decline its pending changes.
import { Hono, type MiddlewareHandler } from "hono";
import { compress } from "hono/compress";
import {
  decideChange,
  getChangeView,
  listPendingChanges,
} from "../../../../lib/application/workspace/pending-changes.ts";
import {
  downloadWorkspaceFile,
  getVersionDetails,
  listWorkspaceHistory,
  readHeadForFile,
} from "../../../../lib/application/workspace/versions.ts";
import { canSignChanges } from "../../../../lib/purchasing/workspace/permissions.ts";
import { requireLastLogEntry } from "../../../../lib/stores/workspace-log.ts";
import { readForm, submitAndRedirect } from "../form.ts";
import type { Viewer } from "../pages/layout.ts";
import { renderChangePage, renderVersionPage } from "../pages/workspace-change.ts";
import { renderWorkspaceFilePage } from "../pages/workspace-file.ts";
import { renderWorkspaceHistoryPage, renderWorkspacePage } from "../pages/workspace.ts";
import type { AuthenticatedEnv } from "../session.ts";

/** Sets `pendingChangeCount`, so that finance and owners see other users' pending changes. */
export const countPendingChanges: MiddlewareHandler<AuthenticatedEnv> = async (c, next) => {
  const { caller } = c.var;
  const pendingEntries = canSignChanges(caller.person) ? await listPendingChanges(caller) : [];
  const entriesByOthers = pendingEntries.filter(({ by }) => by !== caller.person.id);
  const viewer: Viewer = { ...caller, pendingChangeCount: entriesByOthers.length };
  c.set("caller", viewer);
  return next();
};

export const workspaceRoutes = new Hono<AuthenticatedEnv>();

workspaceRoutes.get("/", async (c) =>
  c.html(renderWorkspacePage(await listPendingChanges(c.var.caller), c.var.caller)),
);

workspaceRoutes.get("/history", async (c) =>
  c.html(
    renderWorkspaceHistoryPage(
      await listWorkspaceHistory(c.var.caller, c.req.query("next")),
      c.var.caller,
    ),
  ),
);

workspaceRoutes.get("/files/:file{.+}", async (c) => {
  const { caller } = c.var;
  const file = c.req.param("file");
  // Only `search` and `from` are read from the query, so that a link cannot prefill the editor.
  const { search, from } = c.req.query();
  return c.html(
    renderWorkspaceFilePage(
      file,
      await readHeadForFile(caller, file),
      { form: { search, from } },
      caller,
    ),
  );
});

// Uncompressed, a large catalogue would exceed Lambda's response size limit.
workspaceRoutes.get("/download/:file{.+}", compress(), async (c) => {
  const file = c.req.param("file");
  return c.body(await downloadWorkspaceFile(c.var.caller, file), 200, {
    "Content-Type": `text/${file.endsWith(".yaml") ? "plain" : "csv"}; charset=utf-8`,
    "Content-Disposition": `attachment; filename="${file.replace(/.*[\\/]/, "").replaceAll(/[^\w.-]/g, "_")}"`,
  });
});

workspaceRoutes.get("/versions/:version", async (c) => {
  const version = await getVersionDetails(c.var.caller, c.req.param("version"));
  return c.html(renderVersionPage(version, (await requireLastLogEntry()).version, c.var.caller));
});

workspaceRoutes.get("/changes/:change", async (c) =>
  c.html(
    renderChangePage(
      await getChangeView(c.var.caller, c.req.param("change")),
      { form: {} },
      c.var.caller,
    ),
  ),
);

workspaceRoutes.post("/changes/:change", async (c) => {
  const { caller } = c.var;
  const change = c.req.param("change");
  const form = await readForm(c);
  const kind = form.decision === "published" ? "published" : "declined";
  return submitAndRedirect(
    c,
    () => decideChange(caller, change, kind, { reason: form.reason }).then(() => c.req.path),
    async ({ message }) =>
      renderChangePage(
        await getChangeView(caller, change),
        { form, errorMessage: message },
        caller,
      ),
  );
});

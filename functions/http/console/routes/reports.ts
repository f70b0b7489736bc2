import { type Context, Hono } from "hono";
import type { DownloadFile } from "../../../../contracts/purchasing/documents.ts";
import { buildOrderDocument } from "../../../../lib/application/orders/documents.ts";
import { listOrders } from "../../../../lib/application/orders/orders.ts";
import { listBudgets } from "../../../../lib/application/reports/budgets.ts";
import {
  EXPORT_TABLES,
  exportTable,
  type ExportTable,
} from "../../../../lib/application/reports/exports.ts";
import { createOrderLinesTable } from "../../../../lib/application/reports/order-lines.ts";
import { listSpend } from "../../../../lib/application/reports/spend.ts";
import { requireEnv } from "../../../../lib/stores/environment.ts";
import { renderBudgetsPage } from "../pages/budgets.ts";
import { renderOrdersPage } from "../pages/orders.ts";
import { renderSpendPage } from "../pages/spend.ts";
import type { AuthenticatedEnv } from "../session.ts";

const sendAttachment = (c: Context, { name, type, bytes }: DownloadFile): Response =>
  c.body(bytes, 200, {
    "Content-Type": type,
    "Content-Disposition": `attachment; filename="${name}"`,
  });

export const reportRoutes = new Hono<AuthenticatedEnv>();

reportRoutes.get("/orders", async (c) =>
  c.html(
    renderOrdersPage(await listOrders(c.var.caller, { next: c.req.query("next") }), c.var.caller),
  ),
);
reportRoutes.get("/budgets", async (c) =>
  c.html(renderBudgetsPage(await listBudgets(c.var.caller), c.var.caller)),
);
reportRoutes.get("/spend", async (c) =>
  c.html(renderSpendPage(await listSpend(c.var.caller, c.req.query("next")), c.var.caller)),
);

for (const format of ["pdf", "ubl"] as const) {
  reportRoutes.get(`/orders/:number/${format}`, async (c) =>
    sendAttachment(c, await buildOrderDocument(c.var.caller, c.req.param("number"), format)),
  );
}

async function sendCsvExport(
  c: Context<AuthenticatedEnv>,
  name: string,
  table: ExportTable,
): Promise<Response> {
  const query = c.req.query();
  const buildPageUrl = (next: string): string =>
    `${requireEnv("PUBLIC_URL")}${c.req.path}?${new URLSearchParams({ ...query, next }).toString()}`;
  const { csv, next } = await exportTable(table, c.var.caller, query, buildPageUrl);
  c.header("Link", next && `<${buildPageUrl(next)}>; rel="next"`);
  return sendAttachment(c, {
    name: `${name}-${c.var.caller.today}${next ? "-partial" : ""}.csv`,
    type: "text/csv; charset=utf-8",
    bytes: Buffer.from(csv),
  });
}

for (const [name, table] of Object.entries(EXPORT_TABLES))
  reportRoutes.get(`/${name}.csv`, (c) => sendCsvExport(c, name, table));

reportRoutes.get("/order-lines.csv", (c) => {
  const { next: _, ...filters } = c.req.query();
  return sendCsvExport(c, "order-lines", createOrderLinesTable(filters));
});

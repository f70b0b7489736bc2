// Serves the API's downloads from a separate function, which is read-only and bundles the fonts.
import type { APIGatewayProxyEventV2WithJWTAuthorizer } from "aws-lambda";
import { type Context, Hono } from "hono";
import { DOWNLOAD_ROUTES, type DownloadFile } from "../../../contracts/purchasing/documents.ts";
import { authenticateCaller, type Caller } from "../../../lib/application/caller.ts";
import { buildOrderDocument } from "../../../lib/application/orders/documents.ts";
import { exportTable } from "../../../lib/application/reports/exports.ts";
import { createOrderLinesTable } from "../../../lib/application/reports/order-lines.ts";
import { toProblem } from "../../../lib/runtime/problem.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";

type DownloadHandler = (caller: Caller, context: Context) => Promise<DownloadFile>;

const DOWNLOAD_HANDLERS: Record<keyof typeof DOWNLOAD_ROUTES, DownloadHandler> = {
  getOrderPdf: (caller, context) =>
    buildOrderDocument(caller, context.req.param("number") ?? "", "pdf"),
  getOrderUbl: (caller, context) =>
    buildOrderDocument(caller, context.req.param("number") ?? "", "ubl"),
  async exportOrderLines(caller, context) {
    const { next: cursor, ...query } = context.req.query();
    const buildPageUrl = (next: string): string =>
      `${requireEnv("PUBLIC_URL")}${context.req.path}?${new URLSearchParams({ ...query, next }).toString()}`;
    const { csv, next } = await exportTable(
      createOrderLinesTable(query),
      caller,
      { next: cursor },
      buildPageUrl,
    );
    context.header("Link", next && `<${buildPageUrl(next)}>; rel="next"`);
    return {
      name: `order-lines-${caller.today}${next ? "-partial" : ""}.csv`,
      type: `${DOWNLOAD_ROUTES.exportOrderLines.type}; charset=utf-8`,
      bytes: Buffer.from(csv),
    };
  },
};

export const app = new Hono<{ Bindings: { event: APIGatewayProxyEventV2WithJWTAuthorizer } }>();

for (const [id, { path }] of Object.entries(DOWNLOAD_ROUTES)) {
  app.get(`/v1${path}`, async (context) => {
    context.header("Cache-Control", "no-store");
    const caller = await authenticateCaller(context.env.event.requestContext.authorizer.jwt.claims);
    const { name, type, bytes } = await DOWNLOAD_HANDLERS[id as keyof typeof DOWNLOAD_ROUTES](
      caller,
      context,
    );
    return context.body(bytes, 200, {
      "Content-Type": type,
      "Content-Disposition": `attachment; filename="${name}"`,
    });
  });
}

app.onError((error, context) => {
  const problem = toProblem(error);
  return context.json(problem, problem.status, { "Content-Type": "application/problem+json" });
});

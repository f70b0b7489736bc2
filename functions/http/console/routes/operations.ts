import { Hono } from "hono";
import { getOperationsOverview } from "../../../../lib/application/oversight/overview.ts";
import { renderOperationsPage } from "../pages/operations.ts";
import type { AuthenticatedEnv } from "../session.ts";

export const operationsRoutes = new Hono<AuthenticatedEnv>().get("/", async (c) => {
  const { caller } = c.var;
  return c.html(
    renderOperationsPage(
      await getOperationsOverview(caller, { days: c.req.query("days") }),
      caller,
    ),
  );
});

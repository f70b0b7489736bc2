// The console's Hono app. GET routes have no side effects, because mail scanners follow links.
import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { secureHeaders } from "hono/secure-headers";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { toProblem } from "../../../lib/runtime/problem.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";
import { renderProblemPage } from "./pages/problem.ts";
import { awayRoutes } from "./routes/away.ts";
import { fileRoutes } from "./routes/files.ts";
import { listRoutes } from "./routes/lists.ts";
import { newRequestRoutes } from "./routes/new-request.ts";
import { operationsRoutes } from "./routes/operations.ts";
import { reportRoutes } from "./routes/reports.ts";
import { requestRoutes } from "./routes/request.ts";
import { reviewRoutes } from "./routes/reviews.ts";
import { switchRoutes } from "./routes/switches.ts";
import { workspaceEditRoutes } from "./routes/workspace-edits.ts";
import { countPendingChanges, workspaceRoutes } from "./routes/workspace.ts";
import { type AuthenticatedEnv, requireSession, sessionRoutes } from "./session.ts";
import { STYLE_SHEET } from "./style.ts";

export const consoleApp = new Hono<AuthenticatedEnv>();

consoleApp.use(
  secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: ["'none'"],
      styleSrc: ["'self'"],
      imgSrc: ["data:"],
      baseUri: ["'none'"],
      frameAncestors: ["'none'"],
    },
    referrerPolicy: "same-origin",
  }),
  csrf({ origin: (origin) => origin === requireEnv("PUBLIC_URL") }),
);

consoleApp.get("/style.css", (c) =>
  c.body(STYLE_SHEET, 200, {
    "Content-Type": "text/css; charset=utf-8",
    "Cache-Control": "max-age=600",
  }),
);

consoleApp.use(async (c, next) => {
  c.header("Cache-Control", "no-store");
  await next();
});
consoleApp.route("/", sessionRoutes);
consoleApp.use(requireSession);

consoleApp.get("/", countPendingChanges);
consoleApp.route("/", listRoutes);
consoleApp.route("/new", newRequestRoutes);
consoleApp.route("/", fileRoutes);
consoleApp.route("/requests", requestRoutes);
consoleApp.route("/", reportRoutes);
consoleApp.route("/", reviewRoutes);
consoleApp.route("/operations", operationsRoutes);
consoleApp.route("/switches", switchRoutes);
consoleApp.route("/workspace", workspaceRoutes);
consoleApp.route("/workspace", workspaceEditRoutes);
consoleApp.route("/away", awayRoutes);

consoleApp.notFound(() => {
  throw new HttpError(404, "There is no such page.");
});

consoleApp.onError((error, c) => {
  const problem = toProblem(error);
  return c.html(renderProblemPage(problem, c.get("caller"), c.req.path), problem.status);
});

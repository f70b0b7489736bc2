import { Hono } from "hono";
import { setAbsence } from "../../../../lib/application/workspace/absence.ts";
import { readForm, submitAndRedirect } from "../form.ts";
import { renderAwayPage } from "../pages/away.ts";
import type { AuthenticatedEnv } from "../session.ts";

export const awayRoutes = new Hono<AuthenticatedEnv>();

awayRoutes.get("/", (c) => c.html(renderAwayPage({ form: {} }, c.var.caller)));

awayRoutes.post("/", async (c) => {
  const form = await readForm(c);
  return submitAndRedirect(
    c,
    () => setAbsence(c.var.caller, form).then(() => "/away"),
    ({ message }) => renderAwayPage({ form, errorMessage: message }, c.var.caller),
  );
});

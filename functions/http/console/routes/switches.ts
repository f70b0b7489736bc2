import { Hono } from "hono";
import type { Caller } from "../../../../lib/application/caller.ts";
import {
  listSupplierAgents,
  setSupplierAgentSwitch,
} from "../../../../lib/application/oversight/supplier-agents.ts";
import { listSwitches, updateSwitch } from "../../../../lib/application/oversight/switches.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { type FormState, readForm, submitAndRedirect } from "../form.ts";
import { renderSwitchesPage } from "../pages/switches.ts";
import type { AuthenticatedEnv } from "../session.ts";

const loadSwitchesPage = async (formState: FormState, caller: Caller): Promise<Html> =>
  renderSwitchesPage(
    await listSwitches(caller),
    await listSupplierAgents(caller),
    formState,
    caller,
  );

export const switchRoutes = new Hono<AuthenticatedEnv>();

switchRoutes.get("/", async (c) => c.html(await loadSwitchesPage({ form: {} }, c.var.caller)));

for (const [path, applyPosition] of Object.entries({
  "/": updateSwitch,
  "/suppliers": setSupplierAgentSwitch,
})) {
  switchRoutes.post(path, async (c) => {
    const { caller } = c.var;
    const form = await readForm(c);
    const submitForm = async (): Promise<string> => {
      const { target = "", position, reason } = form;
      await applyPosition(caller, target, { stopped: position !== "released", reason });
      return "/switches";
    };
    return submitAndRedirect(c, submitForm, ({ message }) =>
      loadSwitchesPage({ form, errorMessage: message }, caller),
    );
  });
}

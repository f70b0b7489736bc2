import { randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import { HttpError } from "../../../../contracts/api/http-error.ts";
import { submitRequest } from "../../../../lib/application/requests/requests.ts";
import { type FormState, type FormValues, readForm, submitAndRedirect } from "../form.ts";
import { parseEditorState, toRequestLines } from "../line-editor-state.ts";
import {
  type FormInputMethod,
  pickRequestDetails,
  renderNewRequestPage,
} from "../pages/new-request.ts";
import type { AuthenticatedEnv } from "../session.ts";

const ALREADY_SENT_MESSAGE =
  "You have sent a request from this form already. Send again to make a second one.";

/** `form.key` is the request's idempotency key, so a double click creates one request. */
async function submitRequestForm(
  c: Context<AuthenticatedEnv>,
  inputMethod: FormInputMethod,
  form: FormValues,
): Promise<string> {
  const { caller } = c.var;
  const { key, text = "" } = form;
  const { locale } = caller.workspace.settings.company;
  const content =
    inputMethod === "text" ? { text } : { lines: toRequestLines(parseEditorState(form), locale) };
  return submitRequest(caller, { ...pickRequestDetails(form), ...content }, key);
}

export const newRequestRoutes = new Hono<AuthenticatedEnv>();

for (const inputMethod of ["catalogue", "text"] as const) {
  const path = inputMethod === "catalogue" ? "/" : `/${inputMethod}`;

  newRequestRoutes.get(path, (c) =>
    c.html(renderNewRequestPage(inputMethod, { form: { key: randomUUID() } }, c.var.caller)),
  );

  newRequestRoutes.post(path, async (c) => {
    const form = await readForm(c);
    if (!form.send) return c.html(renderNewRequestPage(inputMethod, { form }, c.var.caller));
    return submitAndRedirect(
      c,
      async () => `/requests/${await submitRequestForm(c, inputMethod, form)}`,
      (error) => {
        const isKeyReused = error instanceof HttpError && error.status === 422;
        const formState: FormState = isKeyReused
          ? { form: { ...form, key: randomUUID() }, errorMessage: ALREADY_SENT_MESSAGE }
          : { form, errorMessage: error.message };
        return renderNewRequestPage(inputMethod, formState, c.var.caller);
      },
    );
  });
}

// Upload and download routes for a request's file.
// The browser transfers it directly to and from S3.
import { type Context, Hono } from "hono";
import { HttpError } from "../../../../contracts/api/http-error.ts";
import { computeSha256 } from "../../../../contracts/digest.ts";
import { InvalidInputError } from "../../../../contracts/invalid-input.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import { exportOrderAudit } from "../../../../lib/application/orders/order-audit.ts";
import {
  getMaxFileBytes,
  getOriginalFileLink,
  parseRequestUpload,
  readUploadedFile,
  startBrowserUpload,
  submitRequestFile,
} from "../../../../lib/application/requests/uploads.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { toProblem } from "../../../../lib/runtime/problem.ts";
import { type FormState, readForm, submitAndRedirect } from "../form.ts";
import { pickRequestDetails } from "../pages/new-request.ts";
import { renderUploadConfirmationPage, renderUploadPage } from "../pages/upload.ts";
import type { AuthenticatedEnv } from "../session.ts";

const ALREADY_SENT_MESSAGE =
  "You have sent this already. To make a second request, choose the file again.";

const loadUploadPage = async (caller: Caller, errorMessage?: string): Promise<Html> =>
  renderUploadPage(
    await startBrowserUpload(caller, "/new/file"),
    await getMaxFileBytes(),
    caller,
    errorMessage,
  );

async function loadConfirmationPage(
  c: Context<AuthenticatedEnv, "/:id">,
  formState: FormState,
): Promise<Html> {
  const { caller } = c.var;
  const file = await readUploadedFile(caller, c.req.param("id"));
  return renderUploadConfirmationPage(
    file,
    await parseRequestUpload(caller, file),
    formState,
    caller,
  );
}

const uploadRoutes = new Hono<AuthenticatedEnv>();

uploadRoutes.get("/", async (c) => c.html(await loadUploadPage(c.var.caller)));

uploadRoutes.get("/:id", async (c) => c.html(await loadConfirmationPage(c, { form: {} })));

// The upload's `id` is the request's idempotency key, so a double click creates one request.
uploadRoutes.post("/:id", async (c) => {
  const { caller } = c.var;
  const id = c.req.param("id");
  const form = await readForm(c);
  const submitForm = async (): Promise<string> => {
    const file = await readUploadedFile(caller, id);
    if (computeSha256(file.bytes) !== form.seal)
      throw new HttpError(409, "You have uploaded another file since. Check it, and send again.");
    return `/requests/${await submitRequestFile(caller, file, pickRequestDetails(form), id)}`;
  };
  return submitAndRedirect(c, submitForm, (error) => {
    const isKeyReused = error instanceof HttpError && error.status === 422;
    return loadConfirmationPage(c, {
      form,
      errorMessage: isKeyReused ? ALREADY_SENT_MESSAGE : error.message,
    });
  });
});

// If the file is unusable, show the upload page again with the error.
uploadRoutes.onError(async (error, c) => {
  if (!(error instanceof InvalidInputError || error instanceof HttpError)) throw error;
  const { detail, status } = toProblem(error);
  return c.html(await loadUploadPage(c.var.caller, detail), status);
});

export const fileRoutes = new Hono<AuthenticatedEnv>()
  .route("/new/file", uploadRoutes)
  .get("/orders/:number/audit", async (c) =>
    c.redirect((await exportOrderAudit(c.var.caller, c.req.param("number"))).url),
  )
  .get("/requests/:id/file", async (c) =>
    c.redirect((await getOriginalFileLink(c.var.caller, c.req.param("id"))).url),
  );

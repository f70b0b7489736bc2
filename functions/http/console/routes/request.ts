// Routes under `/requests/:id`: a request's pages and the forms that they post.
import { type Context, Hono } from "hono";
import { HttpError } from "../../../../contracts/api/http-error.ts";
import { InvalidInputError } from "../../../../contracts/invalid-input.ts";
import type { RequestLineInput } from "../../../../contracts/purchasing/request.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import { closeOrder } from "../../../../lib/application/orders/close-order.ts";
import { amendAtRevision } from "../../../../lib/application/requests/amend-request.ts";
import {
  commandHandlers,
  loadAuthorizedJob,
} from "../../../../lib/application/requests/requests.ts";
import { approveNewSupplier } from "../../../../lib/application/workspace/new-suppliers.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { readDeliveries } from "../../../../lib/stores/deliveries.ts";
import { readSnapshot } from "../../../../lib/stores/workspace.ts";
import { listAllowedActions, type RequestAction } from "../actions.ts";
import { pickSupplierDetails } from "../components/new-suppliers.ts";
import { parseAnswers } from "../components/questions.ts";
import {
  type FormState,
  type FormValues,
  getCompanyLocale,
  parseNumberField,
  readForm,
  submitAndRedirect,
} from "../form.ts";
import {
  buildEditorState,
  type LineEditorState,
  parseEditorState,
  toRequestLines,
} from "../line-editor-state.ts";
import { renderCancelPage } from "../pages/cancel.ts";
import { type EditContext, renderEditPage } from "../pages/edit.ts";
import { parseQuotePrices, renderQuotePage } from "../pages/quote.ts";
import { renderRequestPage } from "../pages/request.ts";
import { renderTimelinePage } from "../pages/timeline.ts";
import type { AuthenticatedEnv } from "../session.ts";

type RequestRouteContext = Context<AuthenticatedEnv, "/:id">;

/** Converts each form on the request page to the body of the API command of the same name. */
const COMMAND_BODY_BUILDERS = {
  decisions: ({ decision, comment, seal, revision, step }) => ({
    decision,
    comment,
    seal,
    revision: Number(revision),
    step: step && Number(step),
  }),
  answers(form) {
    const answers = parseAnswers(form);
    if (Object.keys(answers).length === 0) throw new InvalidInputError("Choose or type an answer.");
    return { answers };
  },
  cancel: ({ comment }) => ({ comment }),
  reassign: ({ revision, step, to, why }) => ({
    revision: Number(revision),
    step: Number(step),
    to,
    comment: why,
  }),
  namesakes: ({ hit, why }) => ({ hit, comment: why }),
  suppliers: (form) => ({ supplier: form.supplier, details: pickSupplierDetails(form) }),
  recheck: () => ({}),
  resume: ({ limit, raised = "", note }, caller) => ({
    limits: limit && {
      [limit]: Number(parseNumberField(raised, "The new limit", getCompanyLocale(caller))),
    },
    comment: note,
  }),
} satisfies {
  [Name in keyof typeof commandHandlers]?: (form: FormValues, caller: Caller) => unknown;
};

async function loadRequestPage(c: RequestRouteContext, formState: FormState): Promise<Html> {
  const { job } = await loadAuthorizedJob(c.var.caller, c.req.param("id"));
  return renderRequestPage(job, await readDeliveries(job.id), formState, c.var.caller);
}

async function loadJobForAction(action: RequestAction, c: RequestRouteContext): Promise<Job> {
  const { job } = await loadAuthorizedJob(c.var.caller, c.req.param("id"));
  if (listAllowedActions(c.var.caller, job).has(action)) return job;
  throw new HttpError(
    403,
    `You can't ${action === "quote" ? "enter a quote on" : action} this request as it stands.`,
  );
}

export const requestRoutes = new Hono<AuthenticatedEnv>();

requestRoutes.get("/:id", async (c) => c.html(await loadRequestPage(c, { form: {} })));

requestRoutes.get("/:id/timeline", async (c) => {
  const { job, history } = await loadAuthorizedJob(c.var.caller, c.req.param("id"));
  return c.html(renderTimelinePage(job, history, c.var.caller));
});

requestRoutes.get("/:id/cancel", async (c) =>
  c.html(renderCancelPage(await loadJobForAction("cancel", c), c.var.caller)),
);

for (const name of Object.keys(COMMAND_BODY_BUILDERS) as (keyof typeof COMMAND_BODY_BUILDERS)[]) {
  requestRoutes.post(`/:id/${name}`, async (c) => {
    const { caller } = c.var;
    const form = await readForm(c);
    const submitForm = async (): Promise<string> => {
      const job = await commandHandlers[name](
        caller,
        c.req.param("id"),
        COMMAND_BODY_BUILDERS[name](form, caller),
      );
      return `/requests/${job.id}`;
    };
    return submitAndRedirect(c, submitForm, ({ message }) =>
      loadRequestPage(c, { form, errorMessage: message }),
    );
  });
}

requestRoutes.post("/:id/suppliers/approve", async (c) => {
  const form = await readForm(c);
  const body = { supplier: form.supplier, seal: form.seal, comment: form.why };
  const submitForm = async (): Promise<string> =>
    `/requests/${(await approveNewSupplier(c.var.caller, c.req.param("id"), body)).id}`;
  return submitAndRedirect(c, submitForm, ({ message }) =>
    loadRequestPage(c, { form, errorMessage: message }),
  );
});

requestRoutes.post("/:id/close", async (c) => {
  const { caller } = c.var;
  const form = await readForm(c);
  const submitForm = async (): Promise<string> => {
    const net = parseNumberField(form.net ?? "", "The final amount", getCompanyLocale(caller));
    return `/requests/${(await closeOrder(caller, form.number ?? "", { net })).id}`;
  };
  return submitAndRedirect(c, submitForm, ({ message }) =>
    loadRequestPage(c, { form, errorMessage: message }),
  );
});

requestRoutes.get("/:id/quote", async (c) => {
  const { caller } = c.var;
  const job = await loadJobForAction("quote", c);
  const form = { revision: String(job.revision), currency: caller.workspace.settings.currency };
  return c.html(renderQuotePage(job, { form }, caller));
});

requestRoutes.post("/:id/quote", async (c) => {
  const { caller } = c.var;
  const form = await readForm(c);
  const { job } = await loadAuthorizedJob(caller, c.req.param("id"));
  const submitForm = async (): Promise<string> => {
    const { supplier, currency, validUntil, reference, comment } = form;
    const terms = { supplier, currency, validUntil, reference, comment };
    const lines = parseQuotePrices(form, caller);
    await commandHandlers.quotes(caller, job.id, {
      ...terms,
      revision: Number(form.revision),
      lines,
    });
    return `/requests/${job.id}`;
  };
  return submitAndRedirect(c, submitForm, ({ message }) =>
    renderQuotePage(job, { form, errorMessage: message }, caller),
  );
});

/** Submits the line editor's form, by action. An emptied detail is sent as `null`, which clears it. */
const LINE_EDITOR_SUBMITTERS = {
  edit: (
    caller,
    id,
    { revision, comment, reason = null, neededBy = null, singleSource = null },
    lines,
  ) =>
    commandHandlers.decisions(caller, id, {
      decision: "edit",
      revision: Number(revision),
      comment,
      lines,
      reason,
      neededBy,
      singleSource,
    }),
  amend: (caller, id, { revision, comment }, lines) =>
    amendAtRevision(caller, id, Number(revision), { comment, lines }),
} satisfies Record<
  string,
  (caller: Caller, id: string, form: FormValues, lines: RequestLineInput[]) => unknown
>;

for (const action of ["edit", "amend"] as const) {
  // An edit is priced from the job's workspace snapshot,
  // and an amendment from the current workspace.
  const loadEditContext = async (
    job: Job,
    editorState: LineEditorState,
    { workspace }: Caller,
  ): Promise<EditContext> => ({
    action,
    job,
    editorState,
    pricingWorkspace: action === "edit" ? await readSnapshot(job.bundle) : workspace,
  });

  requestRoutes.get(`/:id/${action}`, async (c) => {
    const { caller } = c.var;
    const job = await loadJobForAction(action, c);
    const { reason, neededBy, singleSource } = job.request ?? job.ask;
    const form = { revision: String(job.revision), reason, neededBy, singleSource };
    const editContext = await loadEditContext(
      job,
      buildEditorState(job, getCompanyLocale(caller)),
      caller,
    );
    return c.html(renderEditPage(editContext, { form }, caller));
  });

  requestRoutes.post(`/:id/${action}`, async (c) => {
    const { caller } = c.var;
    const form = await readForm(c);
    const { job } = await loadAuthorizedJob(caller, c.req.param("id"));
    const editContext = await loadEditContext(job, parseEditorState(form), caller);
    if (!form.send) return c.html(renderEditPage(editContext, { form }, caller));
    const submitForm = async (): Promise<string> => {
      await LINE_EDITOR_SUBMITTERS[action](
        caller,
        job.id,
        form,
        toRequestLines(editContext.editorState, getCompanyLocale(caller)),
      );
      return `/requests/${job.id}`;
    };
    return submitAndRedirect(c, submitForm, ({ message }) =>
      renderEditPage(editContext, { form, errorMessage: message }, caller),
    );
  });
}

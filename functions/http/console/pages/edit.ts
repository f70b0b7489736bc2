// The line editor's page, for editing a draft or amending placed orders.
import { html } from "hono/html";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { buildJobTitle } from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { renderTextArea } from "../components/fields.ts";
import { renderLineEditor } from "../components/line-editor.ts";
import { renderOriginalTextCard } from "../components/requested-items.ts";
import type { FormState, FormValues } from "../form.ts";
import type { LineEditorState } from "../line-editor-state.ts";
import { renderHeading, renderLayout } from "./layout.ts";

const TEXT_BY_ACTION = {
  edit: {
    verb: "Edit",
    cardTitle: "New revision",
    effect: "It is checked afresh, and everyone signs again.",
    submitLabel: "Save changes",
  },
  amend: {
    verb: "Amend",
    cardTitle: "Amendment",
    effect:
      "It is priced and checked afresh, and everyone signs again. The orders stand until then. An order with no line left is cancelled.",
    submitLabel: "Send amendment",
  },
};

export interface EditContext {
  action: keyof typeof TEXT_BY_ACTION;
  job: Job;
  editorState: LineEditorState;
  pricingWorkspace: Workspace;
}

const renderDetailsCard = (
  { reason, neededBy, singleSource }: FormValues,
  { settings }: Workspace,
): Html =>
  html`<div class="card fields">
    <h2>Details</h2>
    ${renderTextArea("What is it for?", "reason", reason)}
    <label>Needed by <input type="date" name="neededBy" value="${neededBy}" /></label>
    ${(singleSource ?? settings.quotes) && renderTextArea("Why only this supplier?", "singleSource", singleSource)}
  </div>`;

export function renderEditPage(
  { action, job, editorState, pricingWorkspace }: EditContext,
  { form, errorMessage }: FormState,
  caller: Caller,
): Html {
  const { verb, cardTitle, effect, submitLabel } = TEXT_BY_ACTION[action];
  const path = `/requests/${job.id}`;
  const title = `${verb}: ${buildJobTitle(job)}`;
  return renderLayout(
    { title, path, caller, errorMessage },
    html`${renderHeading(title)}
      <form class="columns" method="post" action="${path}/${action}">
        <input type="hidden" name="revision" value="${form.revision}" />
        <div>
          ${renderLineEditor(editorState, pricingWorkspace, job.day)} ${renderOriginalTextCard(job)}
        </div>
        <div>
          ${action === "edit" && renderDetailsCard(form, pricingWorkspace)}
          <div class="card fields">
            <h2>${cardTitle}</h2>
            <small>${effect}</small>
            ${renderTextArea("Why the change?", "comment", form.comment)}
            <p class="actions">
              <button name="send" value="yes">${submitLabel}</button>
              <a class="button quiet" href="${path}">Discard</a>
            </p>
          </div>
        </div>
      </form>`,
  );
}

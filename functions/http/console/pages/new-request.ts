import { html } from "hono/html";
import type { RequestInput } from "../../../../contracts/purchasing/request.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getWorkspaceIndex } from "../../../../lib/purchasing/workspace/workspace-index.ts";
import { formatMoney, roundAmount } from "../../../../lib/values/money.ts";
import { renderOptions, renderTextArea } from "../components/fields.ts";
import { renderLineEditor } from "../components/line-editor.ts";
import { renderTabs } from "../components/tabs.ts";
import type { FormState, FormValues } from "../form.ts";
import { parseEditorState } from "../line-editor-state.ts";
import { renderHeading, renderLayout } from "./layout.ts";

export const INPUT_METHODS: Record<"catalogue" | "text" | "file", [path: string, label: string]> = {
  catalogue: ["/new", "Catalogue"],
  text: ["/new/text", "Type it"],
  file: ["/new/file", "Upload a file"],
};
export type InputMethod = keyof typeof INPUT_METHODS;
export type FormInputMethod = Exclude<InputMethod, "file">;

const renderTextCard = ({ text }: FormValues): Html =>
  html`<div class="card">
    ${renderTextArea("What do you need?", "text", text, { rows: 9, maxLength: 100_000, required: true })}
    <small
      >Write it as you would to a colleague: “A dozen reams of A4 paper and two 27 inch monitors, by
      Friday.” If anything is unclear, you will be asked.</small
    >
  </div>`;

/** Returns the fields of `form` that belong to the details card. */
export const pickRequestDetails = ({
  reason,
  costCentre,
  neededBy,
  singleSource,
}: FormValues): FormValues => ({
  reason,
  costCentre,
  neededBy,
  singleSource,
});

/** Renders fields for the details that `parsedInput` does not already have. */
export function renderRequestDetailsCard(
  form: FormValues,
  { person, workspace }: Caller,
  parsedInput: RequestInput = {},
): Html {
  const { quotes, currency } = workspace.settings;
  const defaultCentreLabel = person.costCentre ? `Mine (${person.costCentre})` : "Ask me";
  const centreOptions = getWorkspaceIndex(workspace).costCentres.map(
    (centre) => [centre, centre] as const,
  );
  const hasCentre = parsedInput.costCentre ?? parsedInput.lines?.every((line) => line.costCentre);
  return html`<div class="card fields">
    <h2>Details</h2>
    ${!parsedInput.reason && renderTextArea("What is it for?", "reason", form.reason)}
    ${
      !hasCentre &&
      html`<label
        >Cost centre
        <select name="costCentre">
          ${renderOptions([["", defaultCentreLabel], ...centreOptions], form.costCentre)}
        </select></label
      >`
    }
    ${!parsedInput.neededBy && html`<label>Needed by <input type="date" name="neededBy" value="${form.neededBy}" /></label>`}
    ${
      quotes &&
      !parsedInput.singleSource &&
      html`<details ${form.singleSource && "open"}>
        <summary>Over ${formatMoney(roundAmount(quotes.above, currency), currency)}?</summary>
        ${renderTextArea("Why only this supplier?", "singleSource", form.singleSource)}
      </details>`
    }
    <p class="actions"><button name="send" value="yes">Send request</button></p>
  </div>`;
}

/** Wraps `body` in the layout and tabs that all input methods share. */
export function renderNewRequestLayout(
  inputMethod: InputMethod,
  caller: Caller,
  errorMessage: string | undefined,
  body: Html,
): Html {
  const [path] = INPUT_METHODS[inputMethod];
  return renderLayout(
    { title: "New request", path, caller, errorMessage },
    html`${renderHeading("New request")}
    ${renderTabs("Ways to ask", Object.values(INPUT_METHODS), path)} ${body}`,
  );
}

export function renderNewRequestPage(
  inputMethod: FormInputMethod,
  { form, errorMessage }: FormState,
  caller: Caller,
): Html {
  const card =
    inputMethod === "text"
      ? renderTextCard(form)
      : renderLineEditor(parseEditorState(form), caller.workspace, caller.today);
  return renderNewRequestLayout(
    inputMethod,
    caller,
    errorMessage,
    html`<form class="columns" method="post" action="${INPUT_METHODS[inputMethod][0]}">
      <input type="hidden" name="key" value="${form.key}" />
      <div>${card}</div>
      <div>${renderRequestDetailsCard(form, caller)}</div>
    </form>`,
  );
}

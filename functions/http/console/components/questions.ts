import { html } from "hono/html";
import type { Answers, Question } from "../../../../contracts/purchasing/request.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { type Job, SENT_BACK_QUESTION_ID } from "../../../../lib/purchasing/request/state.ts";
import type { FormValues } from "../form.ts";
import { renderTextArea } from "./fields.ts";

const CHOICE_PREFIX = "chosen:";
const FREE_TEXT_PREFIX = "written:";

/** Reads the answers in `form`. Free text overrides a radio button, which can't be deselected. */
export const parseAnswers = (form: FormValues): Answers =>
  Object.fromEntries(
    [CHOICE_PREFIX, FREE_TEXT_PREFIX].flatMap((prefix) =>
      Object.entries(form).flatMap(([name, value]) =>
        name.startsWith(prefix) && value ? [[name.slice(prefix.length), value]] : [],
      ),
    ),
  );

function renderQuestionFields({ id, text, choices = [] }: Question, form: FormValues): Html {
  const freeText = form[FREE_TEXT_PREFIX + id];
  const radios = choices.map(
    ({ answer, label }) =>
      html`<label class="choice">
        <input
          type="radio"
          name="${CHOICE_PREFIX + id}"
          value="${answer}"
          ${form[CHOICE_PREFIX + id] === answer && "checked"}
        />
        ${label}
      </label>`,
  );
  return html`<fieldset>
    <legend><span class="typed">${text}</span></legend>
    ${radios}
    ${renderTextArea(radios.length > 0 ? "Or in your own words" : "Your answer", FREE_TEXT_PREFIX + id, freeText, { rows: 1, required: radios.length === 0 })}
  </fieldset>`;
}

/** Shows the job's open questions, as a form if `canAnswer` and otherwise read-only. */
export function renderQuestionsCard(
  { id, questions, requester, inputs }: Job,
  canAnswer: boolean,
  form: FormValues,
  workspace: Workspace,
): Html | undefined {
  if (questions.length === 0) return undefined;
  const sendBackInput =
    questions[0]?.id === SENT_BACK_QUESTION_ID &&
    inputs.findLast(({ type }) => type === "sent-back");
  const title = sendBackInput
    ? `Sent back by ${getPersonName(sendBackInput.by, workspace)}`
    : "Before it can go on";
  if (!canAnswer) {
    return html`<section class="card verdict review">
      <h2>${title} <small>waiting for ${getPersonName(requester, workspace)}</small></h2>
      ${questions.map(({ text }) => html`<p><span class="typed">${text}</span></p>`)}
    </section>`;
  }
  return html`<form
    class="card fields verdict review"
    method="post"
    action="/requests/${id}/answers"
  >
    <h2>${title}</h2>
    ${questions.map((question) => renderQuestionFields(question, form))}
    <p class="inline">
      <button>Send answer</button>
      <a class="button quiet" href="/requests/${id}/edit">Change the lines instead</a>
    </p>
  </form>`;
}

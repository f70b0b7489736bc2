import { html } from "hono/html";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import {
  canReassign,
  findReassignableStep,
  findReassignmentProblem,
} from "../../../../lib/purchasing/request/reassignment.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import type { FormValues } from "../form.ts";
import { renderOptions, renderTextArea } from "./fields.ts";

/** Renders the form with which the procurement lead reassigns the pending approval step. */
export function renderReassignmentCard(
  job: Job,
  form: FormValues,
  caller: Caller,
): Html | undefined {
  const { person, workspace } = caller;
  const step = findReassignableStep(job, caller);
  if (!step || !canReassign(person, job, caller)) return undefined;
  const assigneeOptions = workspace.people
    .filter(({ id }) => !findReassignmentProblem(id, step, person, job, caller))
    .map(({ id, name }) => [id, name] as const);
  return html`<details class="card" ${form.to && "open"}>
    <summary>Reassign step ${step}</summary>
    <form class="fields" method="post" action="/requests/${job.id}/reassign">
      <input type="hidden" name="revision" value="${job.revision}" />
      <input type="hidden" name="step" value="${step}" />
      <label
        >Hand it to
        <select name="to" required>
          ${renderOptions([["", "Choose"], ...assigneeOptions], form.to)}
        </select></label
      >
      ${renderTextArea("Why it is reassigned", "why", form.to && form.why, { required: true })}
      <p class="actions"><button>Reassign</button></p>
    </form>
  </details>`;
}

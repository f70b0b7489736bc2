import { html } from "hono/html";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { buildJobTitle } from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";

/** Shows the request's reason, single-source justification, source file and id. */
export function renderFactsCard(job: Job): Html {
  const { reason, singleSource } = job.request ?? job.ask;
  const [firstInput] = job.inputs;
  const facts = [
    // A short `reason` is already shown as the title.
    ["What it is for", reason !== buildJobTitle(job) && reason],
    ["Why a single source", singleSource],
    [
      "Read from",
      firstInput?.type === "submitted" &&
        firstInput.file &&
        html`<a href="/requests/${job.id}/file">${firstInput.file.name}</a>`,
    ],
    ["Request number", job.id],
  ].filter(([, value]) => Boolean(value));
  return html`<dl class="card facts">
    ${facts.map(
      ([label, value]) =>
        html`<dt>${label}</dt>
          <dd><span class="typed">${value}</span></dd>`,
    )}
  </dl>`;
}

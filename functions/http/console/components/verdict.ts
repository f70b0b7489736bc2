import { html } from "hono/html";
import { FINDING_SEVERITY, type Verdict } from "../../../../contracts/purchasing/draft.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { OUTCOME_LABELS } from "../../../../lib/purchasing/request/format.ts";

/** Shows the policy's outcome and its findings verbatim. */
export const renderVerdictCard = ({ outcome, findings }: Verdict): Html =>
  html`<section class="card verdict ${outcome}">
    <h2>${OUTCOME_LABELS[outcome]}</h2>
    ${findings.map(({ code, message }) => html`<p><code class="${FINDING_SEVERITY[code]}">${code}</code> ${message}</p>`)}
  </section>`;

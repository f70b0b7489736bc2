import { html } from "hono/html";
import type { Challenge } from "../../../../contracts/agents/contrarian.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { formatChallenge } from "../../../../lib/purchasing/request/format.ts";

/** Renders the contrarian agent's opinion: a card for an objection, otherwise a single line. */
export function renderChallengeCard(challenge: Challenge): Html {
  const [heading, ...points] = formatChallenge(challenge);
  if (points.length === 0) return html`<p><small>${heading}</small></p>`;
  return html`<section class="card">
    <h2>${heading}</h2>
    ${points.map((point) => html`<p>${point}</p>`)}
    <small>This is advice. It changes neither the verdict nor who signs.</small>
  </section>`;
}

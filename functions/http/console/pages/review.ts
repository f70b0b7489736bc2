// Shows a sampled request as it was when it finished, with its review or the review form.
import { html } from "hono/html";
import type { Review, SampledJob } from "../../../../contracts/job/reviews.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import { getReviewDenialReason } from "../../../../lib/application/oversight/reviews.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { buildRequestView } from "../../../../lib/purchasing/request/view.ts";
import { renderBadge } from "../components/badge.ts";
import { renderChangesCard } from "../components/changes.ts";
import { renderCommentsCard } from "../components/comments.ts";
import { renderDraftCard } from "../components/draft.ts";
import { renderFactsCard } from "../components/facts.ts";
import { renderTextArea } from "../components/fields.ts";
import { renderOriginalTextCard, renderUnpricedLinesCard } from "../components/requested-items.ts";
import { renderVerdictCard } from "../components/verdict.ts";
import type { FormState, FormValues } from "../form.ts";
import { renderLayout } from "./layout.ts";
import { buildReviewPath, formatSampleSummary, renderReviewResult } from "./reviews.ts";

const renderCheckbox = (name: string, label: string, description: string, form: FormValues): Html =>
  html`<label class="choice">
    <input type="checkbox" name="${name}" ${name in form && "checked"} />
    <span>${label} <small>${description}</small></span>
  </label>`;

function renderReviewCard(sample: SampledJob | Review, form: FormValues, caller: Caller): Html {
  const denialReason = getReviewDenialReason(caller.person, sample);
  if ("result" in sample || denialReason) {
    return html`<section class="card">
      <h2>Review</h2>
      ${"result" in sample ? renderReviewResult(sample, caller) : html`<p>${denialReason}</p>`}
    </section>`;
  }
  return html`<form class="card fields" method="post" action="${buildReviewPath(sample)}">
    <h2>Was the draft right, and within policy?</h2>
    ${renderTextArea("Comment, needed for a fail", "comment", form.comment)}
    ${renderCheckbox("policyEscape", "Policy escape", "It broke the policy, and the verdict did not say so.", form)}
    ${renderCheckbox("seriousIncident", "Serious incident", "Money was lost, or a wrong order went out.", form)}
    <div class="actions">
      <button name="result" value="pass">Pass</button>
      <button class="danger" name="result" value="fail">Fail</button>
    </div>
  </form>`;
}

export function renderSampleReviewPage(
  sample: SampledJob | Review,
  job: Job,
  { form, errorMessage }: FormState,
  caller: Caller,
): Html {
  const { workspace } = caller;
  const view = buildRequestView(job, caller);
  return renderLayout(
    {
      title: `Review: ${view.title}`,
      path: buildReviewPath(sample),
      section: "/reviews",
      caller,
      errorMessage,
    },
    html`<div class="heading">
        <div>
          <p class="eyebrow">${formatSampleSummary(sample, caller)}</p>
          <h1>${view.title} ${renderBadge(sample.stage)}</h1>
        </div>
        <a class="button quiet" href="/requests/${job.id}">Open the request</a>
      </div>
      <div class="columns">
        <div>
          ${renderOriginalTextCard(job)}
          ${renderUnpricedLinesCard({ ...job, drafts: undefined }, workspace)}
          ${view.verdict && renderVerdictCard(view.verdict)} ${renderChangesCard(job, workspace)}
          ${view.drafts.map((draft) => renderDraftCard(draft, view, workspace))}
          ${renderCommentsCard(job, workspace)}
        </div>
        <div>${renderReviewCard(sample, form, caller)} ${renderFactsCard(job)}</div>
      </div>`,
  );
}

// The page on which a request is viewed, answered and signed.
import { html } from "hono/html";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { needsBuyerReview } from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { buildRequestView } from "../../../../lib/purchasing/request/view.ts";
import type { Delivery } from "../../../../lib/stores/deliveries.ts";
import { listAllowedActions } from "../actions.ts";
import { renderApprovalChainCard } from "../components/approval-chain.ts";
import { renderBudgetCard } from "../components/budget.ts";
import { renderChallengeCard } from "../components/challenge.ts";
import { isAmending, renderChangesCard } from "../components/changes.ts";
import { renderCommentsCard } from "../components/comments.ts";
import { renderDecisionCard } from "../components/decision.ts";
import { renderFailedDeliveries } from "../components/deliveries.ts";
import { renderDraftCard } from "../components/draft.ts";
import { renderFactsCard } from "../components/facts.ts";
import { renderNewSupplierCards } from "../components/new-suppliers.ts";
import { renderErpRefusalsCard, renderOrdersCard } from "../components/orders.ts";
import { renderQuestionsCard } from "../components/questions.ts";
import { renderQuotesCard } from "../components/quotes.ts";
import { renderReassignmentCard } from "../components/reassignment.ts";
import { renderRecoveryCard } from "../components/recovery.ts";
import { renderRequestHeader } from "../components/request-header.ts";
import { renderOriginalTextCard, renderUnpricedLinesCard } from "../components/requested-items.ts";
import { renderRiskCards } from "../components/risk.ts";
import { renderSanctionsHitsCard } from "../components/sanctions-hits.ts";
import { renderVerdictCard } from "../components/verdict.ts";
import type { FormState } from "../form.ts";
import { renderLayout } from "./layout.ts";

/** Reloading hinders reading and keyboard use, so it backs off and stops after this long. */
const AUTO_REFRESH_WINDOW_SECONDS = 60;

function computeRefreshSeconds({ inputs }: Job, { now }: Caller): number | undefined {
  const elapsedSeconds = (Date.parse(now) - Date.parse(inputs.at(-1)?.at ?? now)) / 1000;
  return elapsedSeconds < AUTO_REFRESH_WINDOW_SECONDS
    ? Math.max(1, Math.floor(elapsedSeconds / 4))
    : undefined;
}

export function renderRequestPage(
  job: Job,
  deliveries: Delivery[],
  { form, errorMessage }: FormState,
  caller: Caller,
): Html {
  const { workspace } = caller;
  const view = buildRequestView(job, caller);
  const actions = listAllowedActions(caller, job);
  const path = `/requests/${job.id}`;
  const isWorking = view.status === "working";
  const actionCards = [
    renderRecoveryCard(job, form, caller),
    renderDecisionCard(view, actions, form),
  ];
  const refreshSeconds =
    isWorking && !errorMessage ? computeRefreshSeconds(job, caller) : undefined;
  return renderLayout(
    { title: view.title, path, caller, errorMessage, refreshSeconds },
    html`${renderRequestHeader(job, path, caller)}
      ${isWorking && html`<p class="note" role="status">The agents are at work on it. <a href="${path}">Look again</a></p>`}
      ${isAmending(job) && html`<p class="note">This is an amendment. The orders stand as they were placed until it is signed, and also if it is rejected.</p>`}
      ${renderFailedDeliveries(deliveries, workspace)}
      <div class="columns">
        <div>
          ${renderErpRefusalsCard(job)} ${renderRiskCards(job, workspace)}
          ${renderQuestionsCard(job, actions.has("answer"), form, workspace)}
          ${view.verdict && renderVerdictCard(view.verdict)}
          ${renderSanctionsHitsCard(job, form, caller)}
          ${view.challenge && renderChallengeCard(view.challenge)}
          ${renderNewSupplierCards(job, form, caller)} ${renderChangesCard(job, workspace)}
          ${renderUnpricedLinesCard(job, workspace)}
          ${view.drafts.map((draft) => renderDraftCard(draft, view, workspace))}
          ${renderQuotesCard(view, workspace)} ${renderOriginalTextCard(job)}
          ${renderCommentsCard(job, workspace)}
        </div>
        <div>
          ${needsBuyerReview(job) ? actionCards.toReversed() : actionCards}
          ${renderOrdersCard(job, form, caller)} ${renderApprovalChainCard(job, caller)}
          ${renderReassignmentCard(job, form, caller)} ${renderBudgetCard(view.budget, workspace)}
          ${renderFactsCard(job)}
        </div>
      </div>`,
  );
}

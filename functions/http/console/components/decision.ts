// The decision form of a request: approval, buyer review, or withdrawal of an amendment.
import { html } from "hono/html";
import { getNextStepNumber, type RequestView } from "../../../../contracts/api/views.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { listWaivedFindings } from "../../../../lib/purchasing/approval/verdict.ts";
import type { RequestAction } from "../actions.ts";
import type { FormValues } from "../form.ts";
import { renderTextArea } from "./fields.ts";

const SEND_BACK_BUTTON = html`<button
  class="quiet"
  name="decision"
  value="send-back"
  formnovalidate
>
  Send back
</button>`;

/** A buyer review signs nothing, so its form has no `seal` field. */
const renderBuyerReviewFields = (
  { toVet: unreviewedSuppliers }: RequestView,
  { comment }: FormValues,
): Html =>
  html`<h2>
      ${unreviewedSuppliers.length > 0 ? "Go on with the new supplier?" : "Is the draft what was asked for?"}
    </h2>
    <small>Continue sends it to its approvers, and signs nothing. Stop rejects it.</small>
    ${renderTextArea("Why?", "comment", comment, { required: true })}
    <p class="actions">
      <button class="wide" name="decision" value="approve">Continue</button>
      ${SEND_BACK_BUTTON}
      <button class="danger" name="decision" value="reject">Stop</button>
    </p>`;

const renderWithdrawalFields = ({ comment }: FormValues): Html =>
  html`<h2>Changed your mind?</h2>
    ${renderTextArea("Comment", "comment", comment)}
    <p class="actions">
      <button class="danger" name="decision" value="reject">Take the amendment back</button>
    </p>`;

function renderApprovalFields(
  { seal, approvers, verdict }: RequestView,
  canApprove: boolean,
  form: FormValues,
): Html {
  const waivedCodes =
    canApprove && verdict ? listWaivedFindings(verdict).map(({ code }) => code) : [];
  const step = getNextStepNumber({ approvers });
  return html`<h2>Your decision</h2>
    <input type="hidden" name="seal" value="${seal}" />
    ${canApprove && html`<input type="hidden" name="step" value="${step}" />`}
    ${renderTextArea(
      waivedCodes.length > 0
        ? `Comment, needed to approve over ${[...new Set(waivedCodes)].join(" and ")}`
        : "Comment",
      "comment",
      form.comment,
      { required: waivedCodes.length > 0 },
    )}
    <p class="actions">
      ${canApprove && html`<button class="wide" name="decision" value="approve">Approve</button>`}
      ${SEND_BACK_BUTTON}
      <button class="danger" name="decision" value="reject" formnovalidate>Reject</button>
    </p>`;
}

function renderDecisionFields(
  view: RequestView,
  actions: Set<RequestAction>,
  form: FormValues,
): Html {
  if (!actions.has("send-back")) return renderWithdrawalFields(form);
  const canApprove = actions.has("approve");
  return canApprove && view.toVet.length + view.toConfirm.length > 0
    ? renderBuyerReviewFields(view, form)
    : renderApprovalFields(view, canApprove, form);
}

/** The form posts the displayed `revision`, `seal` and `step`, so it cannot sign any others. */
export const renderDecisionCard = (
  view: RequestView,
  actions: Set<RequestAction>,
  form: FormValues,
): Html | false =>
  actions.has("reject") &&
  html`<form class="card fields" method="post" action="/requests/${view.id}/decisions">
    ${renderDecisionFields(view, actions, form)}
    <input type="hidden" name="revision" value="${view.revision}" />
  </form>`;

// Pages for a workspace change: its preview, its pending approval and its published version.
import { html } from "hono/html";
import type {
  ChangeResult,
  ChangeView,
  FileDiff,
  PublishOptions,
  WorkspaceEvent,
} from "../../../../contracts/workspace/workspace-changes.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { formatNameAlternatives } from "../../../../lib/purchasing/request/format.ts";
import {
  formatCanaryEffect,
  formatUnverifiedAgents,
} from "../../../../lib/purchasing/workspace/format.ts";
import {
  canProposeChanges,
  canSignChanges,
} from "../../../../lib/purchasing/workspace/permissions.ts";
import { renderBadge } from "../components/badge.ts";
import { renderDifferenceCards } from "../components/differences.ts";
import { renderHiddenInputs, renderTextArea } from "../components/fields.ts";
import { formatDateTime } from "../dates.ts";
import type { FormState, FormValues } from "../form.ts";
import { type LayoutOptions, renderLayout } from "./layout.ts";
import { formatByline } from "./workspace.ts";

const MAX_REASON_LENGTH = 1000;

interface ChangePageContent extends PublishOptions {
  eyebrow: string;
  state?: Html;
  reason?: string;
  differences: FileDiff[];
  aside: Html;
}

function renderTermsCard(
  { share, promotes, verified }: PublishOptions,
  { workspace }: Caller,
): Html | false {
  const lines = [
    share && formatCanaryEffect({ share, effect: "starts" }),
    promotes && `It gives the change of canary ${promotes} to every request.`,
    verified &&
      `Its publisher reports that verify passed on ${formatDateTime(verified.at, workspace)}. That is their word: the run was not witnessed.`,
  ].filter(Boolean);
  return (
    lines.length > 0 &&
    html`<div class="card">
      ${lines.map((line) => html`<p>${line}</p>`)}
      ${Boolean(share ?? promotes) && html`<a href="/rollout">Compare the canary with the rest</a>`}
    </div>`
  );
}

const renderChangeLayout = (
  layoutOptions: LayoutOptions & { caller: Caller },
  { eyebrow, state, reason, differences, aside, ...terms }: ChangePageContent,
): Html =>
  renderLayout(
    { ...layoutOptions, section: "/workspace" },
    html`<div class="heading">
        <div>
          <p class="eyebrow">${eyebrow}</p>
          <h1>${layoutOptions.title} ${state}</h1>
          ${reason && html`<p><span class="typed">${reason}</span></p>`}
        </div>
      </div>
      <div class="columns">
        <div>
          ${differences.length > 0 ? renderDifferenceCards(differences) : html`<p class="card empty">No row or setting differs.</p>`}
        </div>
        <div>${renderTermsCard(terms, layoutOptions.caller)} ${aside}</div>
      </div>`,
  );

/** `editForm` is the form that produced the change. It is posted again with a reason to publish. */
export function renderChangePreviewPage(
  { status, signers = [], differences, canary, unverified }: ChangeResult,
  editForm: FormValues,
  caller: Caller,
): Html {
  const isImmediate = status === "published";
  const blocker =
    status === "unchanged"
      ? "There is nothing to publish."
      : unverified && formatUnverifiedAgents(unverified);
  const aside = blocker
    ? html`<p class="card">${blocker} <a href="/workspace">Back to the workspace</a></p>`
    : html`<form class="card fields" method="post" action="/workspace/publish">
        ${renderHiddenInputs(editForm)}
        <p>
          ${isImmediate ? "This is in force as soon as you publish it." : `Nothing changes until ${formatNameAlternatives(signers, caller.workspace)} signs this.`}
          ${canary && formatCanaryEffect(canary)}
        </p>
        ${renderTextArea("Reason", "reason", undefined, { maxLength: MAX_REASON_LENGTH, required: true })}
        <button>${isImmediate ? "Publish" : "Send for signing"}</button>
      </form>`;
  return renderChangeLayout(
    { title: "What would change", path: "/workspace", caller },
    { eyebrow: "Workspace", differences, aside },
  );
}

function renderDecisionCard(
  view: ChangeView,
  form: FormValues,
  { person, workspace }: Caller,
): Html {
  const { change, by, signers, obstacle: blocker, ending } = view;
  if (ending) {
    return html`<div class="card">
      <p>${formatByline(ending, workspace)}</p>
      ${ending.comment && html`<p><span class="typed">${ending.comment}</span></p>`}
      ${ending.kind === "published" && html`<a href="/workspace/versions/${ending.seq}">Version ${ending.seq}</a>`}
    </div>`;
  }
  const isAuthor = by === person.id;
  return html`<form class="card fields" method="post" action="/workspace/changes/${change}">
    <p>
      <span class="typed"
        >${blocker ?? `Nothing changes until ${formatNameAlternatives(signers, workspace)} signs this.`}</span
      >
    </p>
    ${
      (isAuthor || canSignChanges(person)) &&
      html`${renderTextArea("Comment", "reason", form.reason, { maxLength: MAX_REASON_LENGTH })}
        <div class="actions">
          ${signers.includes(person.id) && html`<button name="decision" value="published">Sign and publish</button>`}
          <button class="danger" name="decision" value="declined">
            ${isAuthor ? "Withdraw" : "Decline"}
          </button>
        </div>`
    }
  </form>`;
}

const BADGE_BY_STATUS = {
  pending: renderBadge("awaiting-approval"),
  published: renderBadge("approved", "Published"),
  declined: renderBadge("rejected", "Declined"),
};

export const renderChangePage = (
  view: ChangeView,
  { form, errorMessage }: FormState,
  caller: Caller,
): Html =>
  renderChangeLayout(
    {
      title: `Change ${view.change}`,
      path: `/workspace/changes/${view.change}`,
      caller,
      errorMessage,
    },
    {
      ...view,
      eyebrow: `${getPersonName(view.by, caller.workspace)} · ${formatDateTime(view.at, caller.workspace)}`,
      state: BADGE_BY_STATUS[view.status],
      aside: renderDecisionCard(view, form, caller),
    },
  );

export function renderVersionPage(
  version: WorkspaceEvent & { differences: FileDiff[] },
  currentVersion: number,
  caller: Caller,
  errorMessage?: string,
): Html {
  const { seq, comment, share } = version;
  const isCurrent = seq === currentVersion;
  const restoreForm = html`<form class="card fields" method="post" action="/workspace/review">
    ${renderHiddenInputs({ restore: String(seq), base: String(currentVersion) })}
    <p>Restoring puts every file back as it was in this version. It is a change like any other.</p>
    <button class="quiet">Restore this version</button>
  </form>`;
  return renderChangeLayout(
    { title: `Version ${seq}`, path: `/workspace/versions/${seq}`, caller, errorMessage },
    {
      ...version,
      eyebrow: formatByline(version, caller.workspace),
      state: share
        ? renderBadge("new", "Canary")
        : isCurrent
          ? renderBadge("approved", "In force")
          : undefined,
      aside: html`${comment && html`<p class="card">The signer's comment: <span class="typed">${comment}</span></p>`}
      ${!isCurrent && !share && canProposeChanges(caller.person) && restoreForm}`,
    },
  );
}

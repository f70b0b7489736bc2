import { html } from "hono/html";
import type { SupplierAgentView, SwitchView } from "../../../../contracts/api/views.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { hasRole } from "../../../../lib/purchasing/request/permissions.ts";
import { FAILURES_TO_DELIST } from "../../../../lib/purchasing/supplier/track-record.ts";
import { renderBadge } from "../components/badge.ts";
import { formatDateTime } from "../dates.ts";
import type { FormState, FormValues } from "../form.ts";
import { renderHeading, renderLayout } from "./layout.ts";

const TITLE_BY_TARGET_KIND = { system: "Everything", agent: "One agent", edge: "One link" };

function formatTargetLabel(target: string): string {
  const [, from, to] = target.split(":");
  return to ? `${from} to ${to}` : (from ?? "the whole system");
}

interface SwitchControl {
  /** The path that the form posts to. */
  action: string;
  target: string;
  label: string;
  /** The label of the button that releases the switch. Set only while it is stopped. */
  releaseLabel?: string;
}

function renderSwitchForm(
  { action, target, label, releaseLabel }: SwitchControl,
  form: FormValues,
): Html {
  const [verb, position, className] = releaseLabel
    ? [releaseLabel, "released", ""]
    : ["Stop", "stopped", "danger"];
  return html`<form class="inline" method="post" action="${action}">
    <input type="hidden" name="target" value="${target}" />
    <input
      name="reason"
      placeholder="Reason"
      aria-label="Reason to ${verb.toLowerCase()} ${label}"
      maxlength="2000"
      value="${form.target === target && form.reason}"
    />
    <button class="${className}" name="position" value="${position}" aria-label="${verb} ${label}">
      ${verb}
    </button>
  </form>`;
}

function renderSwitchRow(view: SwitchView, form: FormValues, { person, workspace }: Caller): Html {
  const { target, stopped, by, at, reason } = view;
  const [label, releaseLabel] = [formatTargetLabel(target), stopped ? "Release" : undefined];
  const lastChange = by &&
    at && [getPersonName(by, workspace), formatDateTime(at, workspace), reason];
  return html`<li>
    <div>
      <b>${label}</b> ${renderBadge(stopped ? "stopped" : "running")}
      ${lastChange && html`<small>${lastChange.filter(Boolean).join(" · ")}</small>`}
    </div>
    ${hasRole(person, "owner") && renderSwitchForm({ action: "/switches", target, label, releaseLabel }, form)}
  </li>`;
}

function renderSupplierAgentRow(
  agent: SupplierAgentView,
  form: FormValues,
  { person }: Caller,
): Html {
  const { supplier: target, supplierName: label, address, status, asked, valid } = agent;
  const releaseLabel = status === "listed" ? undefined : "Restore";
  const responseSummary = asked > 0 ? `${valid} of ${asked} answers valid` : "not asked yet";
  return html`<li>
    <div><b>${label}</b> ${renderBadge(status)} <small>${address} · ${responseSummary}</small></div>
    ${hasRole(person, "owner") && renderSwitchForm({ action: "/switches/suppliers", target, label, releaseLabel }, form)}
  </li>`;
}

const renderSupplierAgentList = (
  agents: SupplierAgentView[],
  form: FormValues,
  caller: Caller,
): Html | false =>
  agents.length > 0 &&
  html`<h2>
      Suppliers' agents
      <small>de-listed after ${FAILURES_TO_DELIST} invalid answers in a row</small>
    </h2>
    <ul class="card rows pairs">
      ${agents.map((agent) => renderSupplierAgentRow(agent, form, caller))}
    </ul>`;

export const renderSwitchesPage = (
  switchViews: SwitchView[],
  agents: SupplierAgentView[],
  { form, errorMessage }: FormState,
  caller: Caller,
): Html =>
  renderLayout(
    { title: "Switches", path: "/switches", caller, errorMessage },
    html`${renderHeading("Switches")}
      <p class="lead">
        An owner can stop any of these, from each request's next step on. Releasing a switch wakes
        the requests that waited for it.
      </p>
      ${Object.entries(TITLE_BY_TARGET_KIND).map(
        ([kind, title]) =>
          html`<h2>${title}</h2>
            <ul class="card rows pairs">
              ${switchViews.filter(({ target }) => target.startsWith(kind)).map((view) => renderSwitchRow(view, form, caller))}
            </ul>`,
      )}
      ${renderSupplierAgentList(agents, form, caller)}`,
  );

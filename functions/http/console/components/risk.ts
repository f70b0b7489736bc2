// Renders supplier risk reports.
import { html } from "hono/html";
import type { SupplierFact, SupplierRiskReport } from "../../../../contracts/agents/research.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import {
  getDraftSupplierName,
  listSuppliersToReview,
} from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { formatDateTime } from "../dates.ts";
import { renderBadge } from "./badge.ts";

const renderRiskBadge = ({ risk }: SupplierRiskReport): Html =>
  renderBadge(risk ? `${risk}-risk` : "risk-unknown");

const renderFact = ({ statement, source, at, trust }: SupplierFact, workspace: Workspace): Html =>
  html`<p>
    <span class="typed">${statement}</span>
    <small>${source} · ${trust} trust · ${formatDateTime(at, workspace)}</small>
  </p>`;

const renderRiskFindings = (
  { facts, parents = [] }: SupplierRiskReport,
  workspace: Workspace,
): Html =>
  html`${facts.map((supplierFact) => renderFact(supplierFact, workspace))}
  ${parents.length > 0 && html`<p>Owned by ${parents.join("; ")}</p>`}`;

/** The section starts collapsed only if the supplier is approved or preferred, and `risk` is low. */
export function renderSupplierEvidence(report: SupplierRiskReport, workspace: Workspace): Html {
  const { standing: supplierStatus, risk } = report;
  const isTrusted =
    (supplierStatus === "approved" || supplierStatus === "preferred") && risk === "low";
  return html`<details class="evidence" ${!isTrusted && "open"}>
    <summary>Supplier evidence: ${supplierStatus} ${renderRiskBadge(report)}</summary>
    ${renderRiskFindings(report, workspace)}
  </details>`;
}

/** Renders the report on each supplier that awaits buyer review. */
export const renderRiskCards = (job: Job, workspace: Workspace): Html[] =>
  listSuppliersToReview(job).map(
    (report) =>
      html`<section class="card verdict block">
        <h2>
          New supplier: ${getDraftSupplierName(report.supplier, job)} ${renderRiskBadge(report)}
        </h2>
        ${renderRiskFindings(report, workspace)}
      </section>`,
  );

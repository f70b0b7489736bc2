// Forms for adding a new supplier: a buyer enters its details, and a second person signs them.
import { html } from "hono/html";
import type { ProposedSupplier } from "../../../../contracts/api/views.ts";
import type { SupplierDetailsBody } from "../../../../contracts/job/inputs.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { formatNameAlternatives } from "../../../../lib/purchasing/request/format.ts";
import {
  canDescribeSupplier,
  findSupplierDescription,
  listNewSuppliers,
  listProposedSuppliers,
} from "../../../../lib/purchasing/request/new-suppliers.ts";
import { getDraftSupplierName } from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { getWorkspaceIndex } from "../../../../lib/purchasing/workspace/workspace-index.ts";
import type { FormValues } from "../form.ts";
import { renderTextArea } from "./fields.ts";
import { renderSupplierEvidence } from "./risk.ts";

const SUPPLIER_FIELDS = Object.entries({
  id: "Short id",
  country: "Country, in two letters",
  currency: "Currency",
  email: "E-mail address for orders",
  vatNumber: "VAT number",
  lei: "LEI",
  website: "Website",
}) as [keyof SupplierDetailsBody["details"], string][];

/** Returns the non-empty supplier fields of `form`. */
export const pickSupplierDetails = (form: FormValues): FormValues =>
  Object.fromEntries(
    SUPPLIER_FIELDS.flatMap(([field]) => (form[field] ? [[field, form[field]]] : [])),
  );

function renderDetailsForm(
  supplier: string,
  job: Job,
  form: FormValues,
  { workspace }: Caller,
): Html {
  const enteredDetails = findSupplierDescription(supplier, job)?.details;
  const hasSubmitError = form.supplier === supplier && !form.seal;
  const values = hasSubmitError
    ? form
    : (enteredDetails ?? getWorkspaceIndex(workspace).findSupplier(supplier));
  return html`<details ${hasSubmitError && "open"}>
    <summary>${enteredDetails ? "Change its details" : "Fill in its details"}</summary>
    <form class="fields" method="post" action="/requests/${job.id}/suppliers">
      <input type="hidden" name="supplier" value="${supplier}" />
      ${SUPPLIER_FIELDS.map(([field, label]) => html`<label>${label} <input name="${field}" value="${values?.[field]}" ${(field === "id" || field === "country") && "required"} /></label>`)}
      <p class="actions"><button>Research and send for signing</button></p>
    </form>
  </details>`;
}

function renderProposal(
  proposal: ProposedSupplier,
  job: Job,
  form: FormValues,
  { person, workspace }: Caller,
): Html {
  const { supplier, by, details, report, seal, signers } = proposal;
  return html`<dl class="facts">
      ${SUPPLIER_FIELDS.map(
        ([field, label]) =>
          details[field] &&
          html`<dt>${label}</dt>
            <dd><span class="typed">${details[field]}</span></dd>`,
      )}
    </dl>
    ${renderSupplierEvidence(report, workspace)}
    <p>
      ${getPersonName(by, workspace)} entered this. It is saved once
      ${formatNameAlternatives(signers, workspace) || "someone else with the finance or owner role"}
      signs.
    </p>
    ${
      signers.includes(person.id) &&
      html`<form class="fields" method="post" action="/requests/${job.id}/suppliers/approve">
        <input type="hidden" name="supplier" value="${supplier}" />
        <input type="hidden" name="seal" value="${seal}" />
        ${renderTextArea("Why this supplier will do", "why", form.supplier === supplier ? form.why : undefined, { maxLength: 1000, required: true })}
        <p class="actions"><button>Sign and save the supplier</button></p>
      </form>`
    }`;
}

/** Renders a card for each new supplier that has a proposal or that `caller` may describe. */
export function renderNewSupplierCards(job: Job, form: FormValues, caller: Caller): Html[] {
  const proposals = listProposedSuppliers(job, caller);
  const isBuyer = canDescribeSupplier(caller.person, job);
  return listNewSuppliers(job, caller).flatMap((supplier) => {
    const proposal = proposals.find((candidate) => candidate.supplier === supplier);
    if (!proposal && !isBuyer) return [];
    return html`<section class="card">
      <h2>Add ${getDraftSupplierName(supplier, job)} to the suppliers</h2>
      ${proposal && renderProposal(proposal, job, form, caller)}
      ${isBuyer && renderDetailsForm(supplier, job, form, caller)}
    </section>`;
  });
}

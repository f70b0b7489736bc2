import { html } from "hono/html";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import {
  describeStep,
  getPersonName,
  listStepCandidates,
  type Signer,
} from "../../../../lib/purchasing/approval/approval-chain.ts";
import {
  getApprovalChain,
  listCurrentSigners,
} from "../../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../../lib/purchasing/request/state.ts";
import { formatDateTime } from "../dates.ts";

const OR_LIST_FORMAT = new Intl.ListFormat("en-GB", { type: "disjunction" });

/** Lists each approval step with who signed or may sign it, and whom a deputy represents. */
export function renderApprovalChainCard(job: Job, caller: Caller): Html | undefined {
  if (job.steps.length === 0) return undefined;
  const { workspace, today } = caller;
  const chain = { ...getApprovalChain(job), stage: "asked" as const };
  const waitingOn = listCurrentSigners(job, caller);
  const formatSigner = (signer: Signer): string =>
    getPersonName(signer.person, workspace) +
    (signer.for ? ` (for ${getPersonName(signer.for, workspace)})` : "");

  const steps = job.steps.map((step, index) => {
    const role = `as ${describeStep(step)}`;
    const signature = job.signatures.find(({ steps }) => steps.includes(index + 1));
    if (signature) {
      const isCoveredByEarlierStep = signature.steps[0] !== index + 1;
      const reassignedBy = !isCoveredByEarlierStep && signature.reassignedBy;
      return html`<li class="signed">
        Signed by
        ${formatSigner({ person: signature.by, for: signature.for })}${reassignedBy && `, reassigned by ${getPersonName(reassignedBy, workspace)}`}
        <small
          >${role} ·
          ${isCoveredByEarlierStep ? "nobody else could" : formatDateTime(signature.at, workspace)}</small
        >
      </li>`;
    }
    const isCurrent = index === chain.signedBy.length && waitingOn.length > 0;
    const people = isCurrent ? waitingOn : listStepCandidates(index, chain, workspace, today);
    return html`<li aria-current="${isCurrent ? "step" : "false"}">
      ${OR_LIST_FORMAT.format(people.map(formatSigner)) || "Nobody"}
      <small>${role}${isCurrent && ` · ${job.stage === "asked" ? "waiting" : job.stage}`}</small>
    </li>`;
  });
  return html`<section class="card">
    <h2>Signatures</h2>
    <ol class="chain">
      ${steps}
    </ol>
  </section>`;
}

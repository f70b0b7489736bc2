import { html } from "hono/html";
import type { JobInput } from "../../../../contracts/job/inputs.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { type Job, SENT_BACK_QUESTION_ID } from "../../../../lib/purchasing/request/state.ts";
import { formatMoney } from "../../../../lib/values/money.ts";
import { formatDateTime } from "../dates.ts";

const ACTION_TEXT_BY_INPUT_TYPE: Record<JobInput["type"], string> = {
  submitted: "submitted it",
  answered: "answered",
  edited: "edited it",
  "quote-entered": "entered a quote",
  vetted: "let it go on to its approvers",
  "supplier-described": "entered a new supplier's details",
  "hit-cleared": "called a sanctions hit a namesake",
  reassigned: "reassigned",
  approved: "approved it",
  "sent-back": "sent it back",
  rejected: "rejected it",
  cancelled: "cancelled it",
  rechecked: "had it checked again",
  resumed: "let it go on",
  amended: "asked for an amendment",
  closed: "closed an order",
};

/** Describes who did what, for example `First Buyer approved it`. */
export function describeInputAction(input: JobInput, workspace: Workspace): string {
  const onBehalfSuffix =
    "for" in input && input.for ? ` for ${getPersonName(input.for, workspace)}` : "";
  const reassignmentSuffix =
    input.type === "reassigned"
      ? ` step ${input.step} to ${getPersonName(input.to, workspace)}`
      : "";
  return `${getPersonName(input.by, workspace)} ${ACTION_TEXT_BY_INPUT_TYPE[input.type]}${onBehalfSuffix}${reassignmentSuffix}`;
}

/** Returns the text that the user entered with `input`, if any. */
export function getInputText(input: JobInput): string | undefined {
  if (input.type === "answered") return Object.values(input.answers).join("\n");
  if (input.type === "supplier-described") return input.details.name;
  if (input.type === "closed")
    return `${input.number}, at ${formatMoney(input.net, input.currency)}`;
  return "comment" in input ? input.comment : undefined;
}

const ALWAYS_LISTED_TYPES: JobInput["type"][] = ["edited", "quote-entered", "amended", "rejected"];

/** Lists users' comments from all revisions, and who changed or ended the request. */
export function renderCommentsCard(
  { inputs, ending }: Job,
  workspace: Workspace,
): Html | undefined {
  const listedInputs = inputs.filter((input) => {
    // Answers to intake's questions are omitted, because the lines already reflect them.
    if (input.type === "answered") return SENT_BACK_QUESTION_ID in input.answers;
    return getInputText(input) ?? (ALWAYS_LISTED_TYPES.includes(input.type) || input === ending);
  });
  if (listedInputs.length === 0) return undefined;
  return html`<section class="card">
    <h2>Comments</h2>
    ${listedInputs.map(
      (input) =>
        html`<p>
          <small
            >${describeInputAction(input, workspace)} ·
            ${formatDateTime(input.at, workspace)}</small
          >
          <span class="typed">${getInputText(input)}</span>
        </p>`,
    )}
  </section>`;
}

// Determines who is notified of what in a job's current state. Each notification is delivered once.
import { computeDigest } from "../../contracts/digest.ts";
import type { JobInput } from "../../contracts/job/inputs.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { getPersonName } from "../purchasing/approval/approval-chain.ts";
import { canClearHit } from "../purchasing/request/false-positives.ts";
import { listProposedSuppliers } from "../purchasing/request/new-suppliers.ts";
import { listRoleMembers } from "../purchasing/request/permissions.ts";
import { isInShadow } from "../purchasing/request/rollout-stage.ts";
import {
  type CurrentContext,
  getApprovalChain,
  getJobStatus,
  isBlocked,
  listCurrentSigners,
  listErpRefusals,
} from "../purchasing/request/selectors.ts";
import type { Job } from "../purchasing/request/state.ts";

export interface Notification {
  /** The deduplication key. It changes only when there is something new to report. */
  id: string;
  kind: "sign" | "answer" | "blocked" | "help" | "ended" | "refused" | "unsent" | "second";
  person: string;
  /**
   * For `unsent`: which order did not reach its supplier, and why.
   * For `second`: what needs a second person.
   */
  detail?: string;
}

/** Holds that clear automatically, and that an owner has set or has been alerted to. */
const SELF_CLEARING_HOLD_CODES = [
  "throttled",
  "switched-off",
  "breaker-open",
  "non-compliant",
  "spend-reserved",
  "spendPerDay",
  "spendPerPersonPerDay",
];

/**
 * Notifies the people who can give the second approval for a new supplier,
 * or for clearing an exact sanctions match.
 */
function listSecondApprovalNotifications(job: Job, context: CurrentContext): Notification[] {
  const { workspace } = context;
  const buildNotifications = (people: string[], key: string, detail: string): Notification[] =>
    people.map((person) => ({ id: `second/${key}`, kind: "second", person, detail }));
  const supplierNotifications = listProposedSuppliers(job, context).flatMap(
    ({ by, details, signers: people }) =>
      buildNotifications(
        people,
        computeDigest(details),
        `${getPersonName(by, workspace)} asks to add ${details.name} to the suppliers. Read its report, and sign if it will do.`,
      ),
  );
  const hitNotifications = (job.screening?.hits ?? []).flatMap((hit) => {
    const [firstClearance] = hit.clearances;
    if (!firstClearance) return [];
    const people = workspace.people.filter((person) => canClearHit(person, hit, job));
    return buildNotifications(
      people.map(({ id }) => id),
      hit.key,
      `${getPersonName(firstClearance.by, workspace)} says that ${hit.screened} is only a namesake of ${hit.name}, who is on a sanctions list. It stays blocked unless you agree.`,
    );
  });
  return [...supplierNotifications, ...hitNotifications];
}

/** Lists the notifications that the job's current state calls for. A shadow job has none. */
export const listNotifications = (job: Job, context: CurrentContext): Notification[] =>
  isInShadow(job, context.workspace)
    ? []
    : [...listStatusNotifications(job, context), ...listSecondApprovalNotifications(job, context)];

function listStatusNotifications(job: Job, context: CurrentContext): Notification[] {
  const { requester, hold, ending, verdict } = job;
  const buyers = listRoleMembers("buyer", context.workspace);
  const buildNotifications = (
    people: string[],
    kind: Notification["kind"],
    key: string | number = job.inputs.length,
  ): Notification[] => people.map((person) => ({ id: `${kind}/${key}`, kind, person }));

  if (hold)
    return SELF_CLEARING_HOLD_CODES.includes(hold.code)
      ? []
      : buildNotifications(buyers, "help", `${job.inputs.length}/${hold.code}/${job.stage}`);
  if (job.finished && listErpRefusals(job).length > 0)
    return buildNotifications([...new Set([...buyers, requester])], "refused");
  if (job.finished)
    return ending && ending.by !== requester ? buildNotifications([requester], "ended") : [];
  if (getJobStatus(job) === "needs-input") return buildNotifications([requester], "answer");
  if (isBlocked(job)) {
    const needsSourcing = verdict?.findings.some(({ code }) => code === "needs-sourcing");
    return [
      ...buildNotifications([requester], "blocked"),
      ...(needsSourcing ? buildNotifications(buyers, "help") : []),
    ];
  }
  const people = listCurrentSigners(job, context).map(({ person }) => person);
  const stepKey = `${job.revision}/${getApprovalChain(job).signedBy.length + 1}/${job.stage}`;
  return buildNotifications(
    people,
    "sign",
    job.handovers.length > 0 ? `${stepKey}/${job.handovers.length}` : stepKey,
  );
}

/** Labels of the input types that end an approval step for the signers who were notified. */
const CLOSING_INPUT_LABELS: Partial<Record<JobInput["type"], string>> = {
  approved: "Approved",
  rejected: "Rejected",
  "sent-back": "Sent back",
  edited: "Edited",
  cancelled: "Cancelled",
  reassigned: "Reassigned",
  "hit-cleared": "A sanctions hit was cleared",
  "supplier-described": "A supplier's details were entered",
};

/** Describes the first of `inputs` that ends an approval step, or returns `undefined` if none does. */
export function formatClosingText(
  inputs: readonly JobInput[],
  workspace: Workspace,
): string | undefined {
  const input = inputs.find(({ type }) => CLOSING_INPUT_LABELS[type]);
  if (!input) return undefined;
  const comment = "comment" in input && input.comment ? `: ${input.comment}` : ".";
  return `${CLOSING_INPUT_LABELS[input.type]} by ${getPersonName(input.by, workspace)}${comment}`;
}

// Publishes a workspace edit, either immediately or after a second person has signed it.
import { HttpError } from "../../../contracts/api/http-error.ts";
import { InvalidInputError, parseInput } from "../../../contracts/invalid-input.ts";
import { type Person, Supplier } from "../../../contracts/workspace/tables.ts";
import {
  type ChangeResult,
  type PublishOptions,
  ReasonBody,
  type WorkspaceLogEntry,
} from "../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { getPeopleById } from "../../purchasing/approval/approval-chain.ts";
import { mapModelPromptPairs } from "../../purchasing/workspace/pairings.ts";
import {
  canProposeChanges,
  hasProposerAndSigner,
  type Identity,
  listChangeSigners,
  needsNoSignature,
} from "../../purchasing/workspace/permissions.ts";
import { buildRowKey, TABLES } from "../../purchasing/workspace/tables.ts";
import { logger } from "../../runtime/observability.ts";
import { retryOnConflict } from "../../stores/table.ts";
import {
  appendLogEntry,
  getNextLogSeq,
  type NewLogEntry,
  readLogEntries,
} from "../../stores/workspace-log.ts";
import { storeSnapshot } from "../../stores/workspace.ts";
import { normalizeName } from "../../values/names.ts";
import type { Caller } from "../caller.ts";
import { planPublication, storePlannedSnapshots, type WorkspaceChange } from "./canary.ts";
import { createRowEdit, type WorkspaceEdit } from "./edits.ts";
import { wakeJobsWithNewSigners } from "./signer-changes.ts";
import {
  listUnverifiedAgents,
  rejectMismatchedReport,
  requireVerifiedAgents,
} from "./verification.ts";
import { findLogEntry, readWorkspaceHead, toTallies, type WorkspaceHead } from "./versions.ts";

/** Every call reads the list of pending changes, so the list must stay short. */
const MAX_PENDING_PER_PERSON = 50;

/** Looks up the caller in the head workspace, which may be newer than the caller's own copy. */
export function requireCurrentPerson({ workspace }: WorkspaceHead, { person }: Caller): Person {
  const currentPerson = getPeopleById(workspace).get(person.id);
  if (currentPerson?.email === person.email) return currentPerson;
  throw new HttpError(403, `${person.email} is not in people.csv.`);
}

export function requireProposer(person: Person): void {
  if (!canProposeChanges(person))
    throw new HttpError(403, "Only buyers, finance, leads and owners may change the workspace.");
}

/** Returns who may sign the change. Throws if nobody can, or if nobody could sign a later change. */
export function requireSigners(
  proposer: Identity,
  current: Workspace,
  proposed: Workspace,
): string[] {
  if (!hasProposerAndSigner(proposed) && hasProposerAndSigner(current)) {
    throw new InvalidInputError(
      "After this change, nobody could sign another. Keep someone with the finance or owner role, " +
        "and a second person who is a buyer, a lead, finance or an owner.",
    );
  }
  const signers = listChangeSigners(proposer, current, proposed);
  if (signers.length > 0) return signers;
  throw new HttpError(
    409,
    "This needs a second person with the finance or owner role, and there is none. " +
      "If you have that role, ask a buyer to propose it, and sign it yourself.",
  );
}

/** A rollback skips absences, canaries and undone versions, so each rollback goes further back. */
async function computeUndoableVersion(
  lastLogEntry: WorkspaceLogEntry,
  terms?: PublishOptions,
): Promise<number> {
  if (!terms || terms.share) return lastLogEntry.undoable;
  if (terms.undoes !== lastLogEntry.undoable) return getNextLogSeq(lastLogEntry);
  return (await findLogEntry(lastLogEntry.undoable - 1))?.undoable ?? 0;
}

/** Publishes `change` as a new version. Every change made by a person goes through this function. */
export async function publishChange(
  head: WorkspaceHead,
  change: WorkspaceChange,
  record: Omit<NewLogEntry, "kind" | "files">,
): Promise<ChangeResult> {
  const { proposed, differences, terms } = change;
  const plan = await planPublication(head, change);
  await requireVerifiedAgents(head, change);
  const entry = await appendLogEntry(head.last, {
    ...record,
    ...terms,
    ...(await storePlannedSnapshots(head.last, plan, record.at)),
    kind: "published",
    undoable: await computeUndoableVersion(head.last, terms),
    pairings: [...mapModelPromptPairs(proposed.settings).keys()],
    files: toTallies(differences),
  });
  await wakeJobsWithNewSigners(entry).catch((error: unknown) =>
    logger.warn("Failed to wake jobs with new signers; the sweep will wake them", { error }),
  );
  return { status: "published", version: entry.version, differences, canary: plan.canary };
}

async function evaluateEdit(
  caller: Caller,
  edit: WorkspaceEdit,
  head: WorkspaceHead,
): Promise<ChangeResult & { proposed: Workspace }> {
  const person = requireCurrentPerson(head, caller);
  requireProposer(person);
  const editResult = { ...(await edit.applyToHead(head)), version: head.last.version };
  if (editResult.differences.length === 0) return { ...editResult, status: "unchanged" };
  const { terms } = edit;
  rejectMismatchedReport({ ...editResult, terms });
  const { canary } = await planPublication(head, { ...editResult, terms });
  const result = { ...editResult, canary };
  if (terms?.share && terms.share === head.last.canary?.share)
    return { ...result, status: "unchanged", differences: [] };
  if (needsNoSignature(person, result.differences)) return { ...result, status: "published" };
  return {
    ...result,
    status: "pending",
    signers: requireSigners(person, head.workspace, result.proposed),
  };
}

/** Returns the outcome that `proposeEdit` would return, without storing anything. */
export async function previewEdit(caller: Caller, edit: WorkspaceEdit): Promise<ChangeResult> {
  const head = await readWorkspaceHead();
  const { proposed, ...outcome } = await evaluateEdit(caller, edit, head);
  const unverified = await listUnverifiedAgents(head, { proposed, terms: edit.terms });
  return unverified.length > 0 ? { ...outcome, unverified } : outcome;
}

/** Publishes `edit`, or queues it for a second person's signature. A retry changes nothing. */
export function proposeEdit(
  caller: Caller,
  edit: WorkspaceEdit,
  statedReason?: string,
): Promise<ChangeResult> {
  const { person, now: at } = caller;
  const { terms = {} } = edit;
  const { reason = edit.summary } = parseInput(ReasonBody, { reason: statedReason }, "The change");
  return retryOnConflict(async () => {
    const head = await readWorkspaceHead();
    const { proposed: workspace, ...outcome } = await evaluateEdit(caller, edit, head);
    const { status, differences } = outcome;
    const record = { by: person.id, at, reason };
    if (status === "unchanged") return outcome;
    const change = { proposed: workspace, differences, terms };
    if (status === "published") return publishChange(head, change, record);

    await requireVerifiedAgents(head, change);
    const proposed = await storeSnapshot(workspace);
    const callerProposals = (await readLogEntries(head.last.pending)).filter(
      ({ by }) => by === person.id,
    );
    const duplicate = callerProposals.find(
      (entry) =>
        entry.proposed === proposed &&
        entry.share === terms.share &&
        entry.promotes === terms.promotes,
    );
    if (!duplicate && callerProposals.length >= MAX_PENDING_PER_PERSON)
      throw new HttpError(
        409,
        `${callerProposals.length} changes of yours wait already. Have some signed, or withdraw them.`,
      );
    const files = toTallies(differences);
    const { seq } =
      duplicate ??
      (await appendLogEntry(head.last, {
        ...record,
        ...terms,
        kind: "proposed",
        proposed,
        email: person.email,
        files,
      }));
    return { ...outcome, change: String(seq) };
  });
}

/** Proposes a supplier's complete row, which is added or replaces the row with the same id. */
export function proposeSupplier(
  caller: Caller,
  row: unknown,
  reason: string,
): Promise<ChangeResult> {
  const values = parseInput(Supplier, row, "The supplier");
  const existingSupplier = caller.workspace.suppliers.find(
    ({ id }) => normalizeName(id) === normalizeName(values.id),
  );
  const key = existingSupplier && buildRowKey(TABLES.suppliers, existingSupplier);
  return proposeEdit(caller, createRowEdit({ table: "suppliers", key, values }), reason);
}

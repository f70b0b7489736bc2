// Workspace changes that await a second person's signature.
import { HttpError } from "../../../contracts/api/http-error.ts";
import { InvalidInputError, parseInput } from "../../../contracts/invalid-input.ts";
import {
  type ChangeResult,
  type ChangeView,
  PublishOptions,
  ReasonBody,
  WorkspaceEvent,
  type WorkspaceLogEntry,
} from "../../../contracts/workspace/workspace-changes.ts";
import { getPersonName } from "../../purchasing/approval/approval-chain.ts";
import { formatNameAlternatives } from "../../purchasing/request/format.ts";
import { mergeWorkspaces } from "../../purchasing/workspace/merge.ts";
import {
  canSignChanges,
  type Identity,
  isSamePerson,
} from "../../purchasing/workspace/permissions.ts";
import { retryOnConflict } from "../../stores/table.ts";
import {
  appendLogEntry,
  iterateLogEntriesAfter,
  readLogEntries,
  requireLastLogEntry,
} from "../../stores/workspace-log.ts";
import { readSnapshot } from "../../stores/workspace.ts";
import type { Caller } from "../caller.ts";
import { planPublication, type WorkspaceChange } from "./canary.ts";
import { publishChange, requireCurrentPerson, requireSigners } from "./changes.ts";
import {
  compareWorkspaces,
  findLogEntry,
  readWorkspaceHead,
  requireWorkspaceReader,
  type WorkspaceHead,
} from "./versions.ts";

const getProposer = ({ by, email }: WorkspaceLogEntry): Identity => ({ id: by, email });

async function requireProposal(change: string): Promise<WorkspaceLogEntry & { proposed: string }> {
  const entry = await findLogEntry(change);
  if (entry?.kind === "proposed" && entry.proposed) return { ...entry, proposed: entry.proposed };
  throw new HttpError(404, `There is no change ${change}.`);
}

async function findDecisionEntry(
  { seq }: WorkspaceLogEntry,
  { last }: WorkspaceHead,
): Promise<WorkspaceLogEntry | undefined> {
  if (last.pending.includes(seq)) return undefined;
  for await (const entry of iterateLogEntriesAfter(seq)) if (entry.change === seq) return entry;
  return undefined;
}

/** Merges `proposal` into the current workspace, and returns the change and its eligible signers. */
async function mergeProposal(
  proposal: WorkspaceLogEntry & { proposed: string },
  head: WorkspaceHead,
): Promise<WorkspaceChange & { signers: string[] }> {
  const { workspace: current } = head;
  const [base, requested] = await Promise.all([
    readSnapshot(proposal.bundle),
    readSnapshot(proposal.proposed),
  ]);
  const createOutdatedError = (detail: string): HttpError =>
    new HttpError(
      409,
      `The workspace has changed since this was proposed, so it must be proposed again.\n${detail}`,
    );
  try {
    const { workspace: proposed, conflicts } = await mergeWorkspaces({
      base,
      proposed: requested,
      current,
    });
    if (conflicts.length > 0)
      throw createOutdatedError(`Someone else has changed ${conflicts.slice(0, 10).join(", ")}.`);
    const signers = requireSigners(getProposer(proposal), current, proposed);
    const differences = await compareWorkspaces(current, proposed);
    const change = { proposed, differences, terms: PublishOptions.parse(proposal) };
    await planPublication(head, change);
    return { ...change, signers };
  } catch (error) {
    throw error instanceof InvalidInputError ? createOutdatedError(error.message) : error;
  }
}

/** Lists the changes that await a second person, oldest first. */
export async function listPendingChanges(caller: Caller): Promise<WorkspaceEvent[]> {
  requireWorkspaceReader(caller);
  return (await readLogEntries((await requireLastLogEntry()).pending)).map((entry) =>
    WorkspaceEvent.parse(entry),
  );
}

/** Returns a change with its differences, and either its signers, its decision or its blocker. */
export async function getChangeView(caller: Caller, change: string): Promise<ChangeView> {
  requireWorkspaceReader(caller);
  const [proposal, head] = [await requireProposal(change), await readWorkspaceHead()];
  const { seq, by, at, reason } = proposal;
  const view = {
    ...PublishOptions.parse(proposal),
    change: String(seq),
    by,
    at,
    reason,
    status: "pending" as const,
    signers: [],
  };
  const diffOriginalProposal = async (): Promise<ChangeView["differences"]> =>
    compareWorkspaces(await readSnapshot(proposal.bundle), await readSnapshot(proposal.proposed));

  const decisionEntry = await findDecisionEntry(proposal, head);
  if (decisionEntry) {
    const status = decisionEntry.kind === "published" ? "published" : "declined";
    return {
      ...view,
      status,
      differences: await diffOriginalProposal(),
      ending: WorkspaceEvent.parse(decisionEntry),
    };
  }
  try {
    const { signers, differences } = await mergeProposal(proposal, head);
    return { ...view, signers, differences };
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    return { ...view, differences: await diffOriginalProposal(), obstacle: error.message };
  }
}

/** Signs a change, which publishes it, or declines it. The proposer may also decline it. */
export function decideChange(
  caller: Caller,
  change: string,
  kind: "published" | "declined",
  body: unknown,
): Promise<ChangeResult> {
  requireWorkspaceReader(caller);
  const { reason: comment } = parseInput(ReasonBody, body, "The body");
  return retryOnConflict(async () => {
    const [proposal, head] = [await requireProposal(change), await readWorkspaceHead()];
    const { last, workspace } = head;
    const person = requireCurrentPerson(head, caller);
    const isProposer = isSamePerson(person, getProposer(proposal));
    const outcome = { status: kind, version: last.version, differences: [] };

    const decisionEntry = await findDecisionEntry(proposal, head);
    if (decisionEntry?.kind === kind && decisionEntry.decidedBy === person.id) return outcome;
    if (isProposer ? kind === "published" : !canSignChanges(person))
      throw new HttpError(
        403,
        "This is for a second person, with the finance or owner role, to decide.",
      );
    if (decisionEntry) {
      const verb = decisionEntry.kind === "published" ? "signed" : "declined";
      throw new HttpError(
        409,
        `${getPersonName(decisionEntry.decidedBy ?? "", workspace)} has ${verb} this change already.`,
      );
    }

    const { seq, by, reason, files } = proposal;
    const record = { change: seq, by, reason, at: caller.now, decidedBy: person.id, comment };
    if (kind === "declined")
      return appendLogEntry(last, { ...record, kind, files }).then(() => outcome);
    const { signers, ...mergedChange } = await mergeProposal(proposal, head);
    if (signers.includes(person.id)) return publishChange(head, mergedChange, record);
    throw new HttpError(
      403,
      `This change gives you more to sign for, so it is for ${formatNameAlternatives(signers, workspace)} to sign.`,
    );
  });
}

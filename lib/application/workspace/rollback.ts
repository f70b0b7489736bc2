// Promotes a canary, or rolls back. Only ending a canary bypasses the rules for a change, because
// it leaves every job on the workspace that is already current.
import { HttpError } from "../../../contracts/api/http-error.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import {
  type ChangeResult,
  EntryNumber,
  RestoreBody,
} from "../../../contracts/workspace/workspace-changes.ts";
import { mergeWorkspaces } from "../../purchasing/workspace/merge.ts";
import { retryOnConflict } from "../../stores/table.ts";
import { appendLogEntry, requireLastLogEntry } from "../../stores/workspace-log.ts";
import { readSnapshot } from "../../stores/workspace.ts";
import type { Caller } from "../caller.ts";
import { createNoCanaryError } from "./canary.ts";
import { previewEdit, proposeEdit, requireCurrentPerson, requireProposer } from "./changes.ts";
import type { WorkspaceEdit } from "./edits.ts";
import { compareWorkspaces, readWorkspaceHead, requirePublishedVersion } from "./versions.ts";

/** Creates an edit that applies the canary's change to every job. `canary` is its start version. */
export function createPromotionEdit(canary: unknown): WorkspaceEdit {
  const version = parseInput(EntryNumber, canary, "The canary");
  return {
    summary: `Promoted the canary of version ${version}`,
    terms: { promotes: version },
    async applyToHead({ last, workspace }) {
      if (last.canary?.version === version) {
        const proposed = await readSnapshot(last.canary.bundle);
        return { proposed, differences: await compareWorkspaces(workspace, proposed) };
      }
      const isRepeat = last.kind === "published" && last.promotes === version;
      if (!isRepeat) throw createNoCanaryError(version);
      return { proposed: workspace, differences: [] };
    },
  };
}

/** Creates an edit that reverts one version's change. Absences set since then are preserved. */
const createUndoEdit = (version: number): WorkspaceEdit => ({
  summary: `Rolled back version ${version}`,
  terms: { undoes: version },
  async applyToHead({ workspace: current }) {
    const { bundle, replaced = bundle } = await requirePublishedVersion(version);
    const [base, earlierWorkspace] = await Promise.all([
      readSnapshot(bundle),
      readSnapshot(replaced),
    ]);
    const { workspace: proposed, conflicts } = await mergeWorkspaces({
      base,
      proposed: earlierWorkspace,
      current,
    });
    if (conflicts.length > 0)
      throw new HttpError(409, `Someone has changed ${conflicts.slice(0, 10).join(", ")} since.`);
    return { proposed, differences: await compareWorkspaces(current, proposed) };
  },
});

function stopCanary(
  caller: Caller,
  version: number,
  isPreview: boolean,
  reason = `Ended the canary of version ${version}`,
): Promise<ChangeResult> {
  return retryOnConflict(async () => {
    const head = await readWorkspaceHead();
    const { last, workspace } = head;
    const person = requireCurrentPerson(head, caller);
    requireProposer(person);
    if (last.canary?.version !== version)
      return { status: "unchanged", version: last.version, differences: [] };
    const { bundle, share } = last.canary;
    const differences = await compareWorkspaces(await readSnapshot(bundle), workspace);
    const record = { by: person.id, at: caller.now, reason, files: [], bundle: last.bundle };
    const entry = isPreview
      ? last
      : await appendLogEntry(last, { ...record, kind: "published", canary: undefined });
    const canary = { share, effect: "ends" as const };
    return { status: "published", version: entry.version, differences, canary };
  });
}

/**
 * Ends the canary or, if there is none, undoes the last change, both as of version `base`. A retry
 * with the same `base` therefore goes no further back.
 */
export async function revertWorkspace(
  caller: Caller,
  body: unknown,
  isPreview = false,
): Promise<ChangeResult> {
  requireProposer(caller.person);
  const { base, reason } = parseInput(RestoreBody, body, "The body");
  const { canary, undoable } = await (base ? requirePublishedVersion(base) : requireLastLogEntry());
  if (canary) return stopCanary(caller, canary.version, isPreview, reason);
  if (!undoable) throw new HttpError(409, "There is no change left to roll back.");
  const edit = createUndoEdit(undoable);
  return isPreview ? previewEdit(caller, edit) : proposeEdit(caller, edit, reason);
}

// Plans the effect of a publication on the baseline workspace and the canary workspace.
import { randomUUID } from "node:crypto";
import { HttpError } from "../../../contracts/api/http-error.ts";
import type { Canary } from "../../../contracts/workspace/canary.ts";
import type {
  ChangeResult,
  FileDiff,
  PublishOptions,
  WorkspaceLogEntry,
} from "../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import {
  hasEffectiveDifference,
  mergeIntoCanary,
  requireCanaryEligible,
  requireNoCanaryOverlap,
} from "../../purchasing/workspace/canary.ts";
import { diffWorkspaces } from "../../purchasing/workspace/difference.ts";
import { getNextLogSeq } from "../../stores/workspace-log.ts";
import { readSnapshot, storeSnapshot } from "../../stores/workspace.ts";
import type { WorkspaceHead } from "./versions.ts";

export interface WorkspaceChange {
  proposed: Workspace;
  differences: FileDiff[];
  /** Undefined for an absence. */
  terms?: PublishOptions;
}

interface PublicationPlan {
  /** Undefined if the baseline workspace does not change. */
  baselineWorkspace?: Workspace;
  /** Defined if a canary runs after the publication. */
  canaryWorkspace?: Workspace;
  canary?: ChangeResult["canary"];
}

export const createNoCanaryError = (version: number): HttpError =>
  new HttpError(409, `No canary of version ${version} is running, so there is none to promote.`);

/**
 * A change applies to both workspaces or is rejected,
 * unless it is the canary's own change. Stores nothing.
 */
export async function planPublication(
  { last: { canary }, workspace }: WorkspaceHead,
  { proposed, differences, terms: { share, promotes } = {} }: WorkspaceChange,
): Promise<PublicationPlan> {
  if (promotes && promotes !== canary?.version) throw createNoCanaryError(promotes);
  if (share) {
    requireCanaryEligible(differences);
    if (canary && hasEffectiveDifference(await readSnapshot(canary.bundle), proposed))
      throw new HttpError(409, "Another canary is running. Promote it or roll it back first.");
    return { canaryWorkspace: proposed, canary: { share, effect: "starts" } };
  }
  if (!canary) return { baselineWorkspace: proposed };
  const current = await readSnapshot(canary.bundle);
  if (!promotes) requireNoCanaryOverlap(differences, diffWorkspaces(workspace, current));
  const canaryWorkspace = await mergeIntoCanary({ base: workspace, proposed, current });
  return hasEffectiveDifference(proposed, canaryWorkspace)
    ? {
        baselineWorkspace: proposed,
        canaryWorkspace,
        canary: { share: canary.share, effect: "continues" },
      }
    : { baselineWorkspace: proposed, canary: { share: canary.share, effect: "ends" } };
}

/** Stores the plan's workspace snapshots, and returns the fields for the log entry. */
export async function storePlannedSnapshots(
  lastLogEntry: WorkspaceLogEntry,
  { baselineWorkspace, canaryWorkspace, canary }: PublicationPlan,
  at: string,
): Promise<{ bundle: string; canary: Canary | undefined }> {
  const canaryStart = lastLogEntry.canary ?? {
    version: getNextLogSeq(lastLogEntry),
    at,
    salt: randomUUID(),
  };
  return {
    bundle: baselineWorkspace ? await storeSnapshot(baselineWorkspace) : lastLogEntry.bundle,
    canary: canaryWorkspace &&
      canary && {
        ...canaryStart,
        share: canary.share,
        bundle: await storeSnapshot(canaryWorkspace),
      },
  };
}

// A custom resource handler that publishes the workspace that a deployment uploaded to S3. The
// deployer controls the whole stack, so it requires no second signature and no `verify` report.
import * as z from "zod";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import {
  DEPLOYMENT_AUTHOR,
  type WorkspaceLogEntry,
} from "../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import {
  planPublication,
  storePlannedSnapshots,
} from "../../../lib/application/workspace/canary.ts";
import { compareWorkspaces, toTallies } from "../../../lib/application/workspace/versions.ts";
import { mergeWorkspaces } from "../../../lib/purchasing/workspace/merge.ts";
import { mapModelPromptPairs } from "../../../lib/purchasing/workspace/pairings.ts";
import { readObjectText } from "../../../lib/stores/objects.ts";
import { retryOnConflict } from "../../../lib/stores/table.ts";
import {
  appendLogEntry,
  findLastLogEntry,
  getNextLogSeq,
  readLogEntries,
} from "../../../lib/stores/workspace-log.ts";
import { readSnapshot, storeSnapshot } from "../../../lib/stores/workspace.ts";

const DeploymentEvent = z.object({
  RequestType: z.enum(["Create", "Update", "Delete"]),
  ResourceProperties: z.object({
    Bucket: z.string(),
    Key: z.string(),
    /** Without `Replace`, only the first version is published, so a deployment overwrites nothing. */
    Replace: z.literal("true").optional(),
  }),
});

/**
 * Merges the deployed directory's changes over the changes that people have published. If the merge
 * is invalid, returns `deployedSnapshotId`.
 */
async function mergeDeployedChanges(
  deployedSnapshotId: string,
  lastLogEntry: WorkspaceLogEntry,
): Promise<string> {
  const [{ proposed: previousSnapshotId = lastLogEntry.bundle } = {}] = await readLogEntries([
    lastLogEntry.deployed,
  ]);
  if (previousSnapshotId === lastLogEntry.bundle) return deployedSnapshotId;
  try {
    const { workspace } = await mergeWorkspaces({
      base: await readSnapshot(previousSnapshotId),
      proposed: await readSnapshot(deployedSnapshotId),
      current: await readSnapshot(lastLogEntry.bundle),
    });
    return await storeSnapshot(workspace);
  } catch (error) {
    if (error instanceof InvalidInputError) return deployedSnapshotId;
    throw error;
  }
}

/** Builds the log fields for replacing the current workspace. An incompatible canary is ended. */
async function buildReplacementFields(
  lastLogEntry: WorkspaceLogEntry,
  proposed: Workspace,
  at: string,
): Promise<Pick<WorkspaceLogEntry, "reason" | "files" | "undoable" | "canary">> {
  const workspace = await readSnapshot(lastLogEntry.bundle);
  const differences = await compareWorkspaces(workspace, proposed);
  const plan = await planPublication(
    { last: lastLogEntry, workspace },
    { proposed, differences },
  ).catch((error: unknown) => {
    if (error instanceof HttpError) return undefined;
    throw error;
  });
  const canary =
    plan?.canaryWorkspace && (await storePlannedSnapshots(lastLogEntry, plan, at)).canary;
  return {
    reason: `The workspace folder changed${lastLogEntry.canary && !canary ? ", which ended the canary" : ""}`,
    files: toTallies(differences),
    undoable: differences.length > 0 ? getNextLogSeq(lastLogEntry) : lastLogEntry.undoable,
    canary,
  };
}

export async function publishDeployedWorkspace(event: unknown): Promise<object> {
  const { RequestType, ResourceProperties } = DeploymentEvent.parse(event);
  const { Bucket, Key, Replace } = ResourceProperties;
  if (RequestType === "Delete") return {};
  await retryOnConflict(async () => {
    const lastLogEntry = await findLastLogEntry();
    if (lastLogEntry && !Replace) return;
    const deployedSnapshotId = await storeSnapshot(
      JSON.parse(await readObjectText(Key, Bucket)) as Workspace,
    );
    const bundle = lastLogEntry
      ? await mergeDeployedChanges(deployedSnapshotId, lastLogEntry)
      : deployedSnapshotId;
    const [workspace, at] = [await readSnapshot(bundle), new Date().toISOString()];
    await appendLogEntry(lastLogEntry, {
      kind: "published",
      bundle,
      proposed: deployedSnapshotId,
      by: DEPLOYMENT_AUTHOR,
      at,
      pairings: [...mapModelPromptPairs(workspace.settings).keys()],
      reason: "The first version",
      files: [],
      canary: undefined,
      ...(lastLogEntry && (await buildReplacementFields(lastLogEntry, workspace, at))),
    });
  });
  return {};
}

// Defines what a canary can change, and merges other changes into a running canary.
import { HttpError } from "../../../contracts/api/http-error.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { FileDiff } from "../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { SETTINGS_FILE } from "../../parsing/workspace/workspace.ts";
import { diffWorkspaces } from "./difference.ts";
import { type MergeSides, mergeWorkspaces } from "./merge.ts";
import { TABLES } from "./tables.ts";

/**
 * Other settings are read from the current workspace, or determine who signs. They cannot be
 * assigned at random, because anyone can cancel a request and resubmit it for a new assignment.
 */
const CANARY_SETTING_PATTERN = /^(limits|models)\./;

const hasRows = ({ rows }: FileDiff): boolean => rows.length > 0;

/** Whether the workspaces differ in a way that affects jobs. Order and comments are ignored. */
export const hasEffectiveDifference = (left: Workspace, right: Workspace): boolean =>
  diffWorkspaces(left, right).some(hasRows);

/** Throws unless all of `change` can apply to a subset of jobs. */
export function requireCanaryEligible(change: readonly FileDiff[]): void {
  const globalChanges = change.flatMap(({ file, rows }) => {
    if (file === SETTINGS_FILE)
      return rows.map(({ name }) => name).filter((name) => !CANARY_SETTING_PATTERN.test(name));
    return file === TABLES.catalogue.file ? [] : file;
  });
  if (globalChanges.length > 0) {
    throw new InvalidInputError(
      "A canary can try the catalogue, limits and models. " +
        `These apply to every job, so publish them by themselves: ${globalChanges.slice(0, 10).join(", ")}`,
    );
  }
  if (!change.some(hasRows))
    throw new InvalidInputError("No row or setting differs for a canary to try.");
}

const createCanaryConflictError = (detail: string): HttpError =>
  new HttpError(
    409,
    `A canary is running, and this can't go into it too. Promote it or roll it back first.\n${detail}`,
  );

/** Throws if `change` touches a row that `canary` changes. Only a promotion can activate those. */
export function requireNoCanaryOverlap(
  change: readonly FileDiff[],
  canary: readonly FileDiff[],
): void {
  const collectRowNames = (fileDifferences: readonly FileDiff[]): Set<string> =>
    new Set(
      fileDifferences.flatMap(({ file, rows }) => rows.map(({ name }) => `${name} in ${file}`)),
    );
  const sharedRows = [...collectRowNames(change).intersection(collectRowNames(canary))];
  if (sharedRows.length > 0)
    throw createCanaryConflictError(`Both change ${sharedRows.slice(0, 10).join(", ")}.`);
}

/** Merges another change into the canary, which is `sides.current`. Throws on a conflict. */
export async function mergeIntoCanary(sides: MergeSides<Workspace>): Promise<Workspace> {
  const { workspace, conflicts } = await mergeWorkspaces(sides).catch((error: unknown) => {
    throw error instanceof InvalidInputError ? createCanaryConflictError(error.message) : error;
  });
  if (conflicts.length > 0)
    throw createCanaryConflictError(`Both change ${conflicts.slice(0, 10).join(", ")}.`);
  return workspace;
}

// Loads the active workspace snapshot, and selects the snapshot that a job runs on.
import { type Canary, isInCanary } from "../../contracts/workspace/canary.ts";
import { createCurrentContext, type CurrentContext } from "../purchasing/request/selectors.ts";
import { requireLastLogEntry } from "../stores/workspace-log.ts";
import { readSnapshot, withLatestRates } from "../stores/workspace.ts";

/** The id of the active workspace snapshot, and the canary if one is running. */
export interface ActiveSnapshots {
  bundle: string;
  canary?: Canary;
}

/** The context never uses the canary: people, budgets and suppliers are the same for all jobs. */
export async function loadCurrentContext(): Promise<CurrentContext & ActiveSnapshots> {
  const { canary, ...latestEntry } = await requireLastLogEntry();
  const bundle = await withLatestRates(latestEntry.bundle);
  return {
    bundle,
    canary,
    ...createCurrentContext(new Date().toISOString(), await readSnapshot(bundle)),
  };
}

/** Returns the id of the snapshot on which job `id` starts or is judged again. */
export const selectSnapshotId = async (
  id: string,
  { bundle, canary }: ActiveSnapshots,
): Promise<string> => (canary && isInCanary(id, canary) ? withLatestRates(canary.bundle) : bundle);

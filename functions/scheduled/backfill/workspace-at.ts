import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { iterateLogEntriesAfter } from "../../../lib/stores/workspace-log.ts";
import { readSnapshot } from "../../../lib/stores/workspace.ts";

/** The workspace log is append-only, so each call reads only the entries that are not cached. */
const cachedEntries: { seq: number; at: string; bundle: string }[] = [];

/** Returns the workspace that was current at `timestamp`, without exchange rates. */
export async function loadWorkspaceAt(timestamp: string): Promise<Workspace> {
  for await (const { seq, at, bundle } of iterateLogEntriesAfter(cachedEntries.at(-1)?.seq ?? 0))
    cachedEntries.push({ seq, at, bundle });
  const entry = cachedEntries.findLast(({ at }) => at <= timestamp) ?? cachedEntries[0];
  if (!entry) throw new Error(`The workspace log has no entry for ${timestamp}`);
  return readSnapshot(entry.bundle);
}

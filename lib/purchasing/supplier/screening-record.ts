import type { PolicyTask } from "../../../contracts/agents/policy.ts";
import type { DraftOrder } from "../../../contracts/purchasing/draft.ts";
import type { ScreeningResult } from "../../../contracts/purchasing/screening.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { getWorkspaceIndex } from "../workspace/workspace-index.ts";
import { listSanctionsHits } from "./suppliers.ts";

/** The limit per screened name. Further hits appear as these are cleared. */
const MAX_OPEN_HITS = 10;

/** Records which names were screened, against which list versions, and the resulting hits. */
export function buildScreeningResult(
  suppliers: DraftOrder[],
  { reports }: PolicyTask,
  currentWorkspace: Workspace,
): ScreeningResult {
  const screenedParties = suppliers.flatMap((draft) => {
    const parents = reports.find(({ supplier }) => supplier === draft.supplier)?.parents ?? [];
    return [undefined, ...parents].map((parent) => ({ draft, parent }));
  });
  return {
    lists: currentWorkspace.lists.map(({ name, day, fetchedAt, entries = [], object }) => ({
      name,
      day,
      fetchedAt,
      entries: entries.length,
      object,
    })),
    names: screenedParties.map(
      ({ draft, parent }) =>
        parent ??
        getWorkspaceIndex(currentWorkspace).findSupplier(draft.supplier)?.name ??
        draft.supplierName,
    ),
    hits: screenedParties.flatMap(({ draft, parent }) => {
      const { open: openHits = [], cleared: clearedHits = [] } = Object.groupBy(
        listSanctionsHits(draft, currentWorkspace, parent),
        (hit) => (hit.isCleared ? "cleared" : "open"),
      );
      return [...openHits.slice(0, MAX_OPEN_HITS), ...clearedHits];
    }),
  };
}

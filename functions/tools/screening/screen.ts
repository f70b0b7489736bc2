import type { ScreenNamesOutput } from "../../../contracts/agents/research-tools.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { describeStaleLists, findOpenHit } from "../../../lib/purchasing/supplier/suppliers.ts";

/** Returns each name's best hit on the workspace's lists, excluding hits that a person has cleared. */
export function screenNames(names: readonly string[], workspace: Workspace): ScreenNamesOutput {
  const hits = names.flatMap((screenedName) => {
    const hit = findOpenHit({ supplier: screenedName, supplierName: screenedName }, workspace);
    if (!hit) return [];
    const { result, list, id, name, why } = hit;
    return [{ screened: screenedName, result, list, id, name, why }];
  });
  return {
    lists: workspace.lists.map(({ name }) => name),
    stale: describeStaleLists(workspace),
    hits,
  };
}

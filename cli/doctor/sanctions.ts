import {
  getStaleAgeDays,
  isOfficialList,
  OFFICIAL_LISTS,
} from "../../contracts/workspace/lists.ts";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import { type Finding, reportFailure, reportPass } from "./finding.ts";

/**
 * Fails unless an official list is configured and current. A custom list is no substitute, and a
 * stale list version lacks recent additions.
 */
export function checkSanctions({ workspace, now }: CurrentContext, isDeployed: boolean): Finding[] {
  const officialLists = workspace.lists.filter(({ name }) => isOfficialList(name));
  if (officialLists.length === 0)
    return [
      reportFailure(
        "Suppliers are screened against no official sanctions list.",
        `Add those that bind you to sanctions in countersign.yaml: ${OFFICIAL_LISTS.join(", ")}.`,
      ),
    ];
  const advice = isDeployed
    ? "The stack looks every 15 minutes. If this stays, the log of its lists function says why."
    : "Run countersign lists update --workspace DIR.";
  return officialLists.map((list) => {
    const { name, day, size } = list;
    if (!day) return reportFailure(`The list ${name} has not been downloaded.`, advice);
    const ageDays = getStaleAgeDays(list, now.slice(0, 10));
    return ageDays
      ? reportFailure(`The list ${name} is ${ageDays} days old.`, advice)
      : reportPass(`The list ${name} is from ${day}. Entries: ${size}.`);
  });
}

import { InvalidInputError, parseInput } from "../../../contracts/invalid-input.ts";
import { Absence, type ChangeResult } from "../../../contracts/workspace/workspace-changes.ts";
import { createEntryLookup } from "../../parsing/files/references.ts";
import { retryOnConflict } from "../../stores/table.ts";
import type { Caller } from "../caller.ts";
import { publishChange, requireCurrentPerson } from "./changes.ts";
import { compareWorkspaces, readWorkspaceHead } from "./versions.ts";

/** Sets or clears the caller's absence. It can change only their own dates and deputy. */
export function setAbsence(caller: Caller, body: unknown): Promise<ChangeResult> {
  const { deputy: deputyName, from, until } = parseInput(Absence, body, "The absence");
  const isAway = Boolean(deputyName ?? from ?? until);
  const [awayFrom, awayUntil] = isAway ? [from ?? caller.today, until] : [];
  if (until && (until < caller.today || until < (from ?? until)))
    throw new InvalidInputError("The last day away can't be in the past, or before the first.");
  return retryOnConflict(async () => {
    const head = await readWorkspaceHead();
    const { workspace, last } = head;
    const person = requireCurrentPerson(head, caller);
    const [deputy, secondMatch] = createEntryLookup(workspace.people)(
      deputyName ?? person.deputy ?? "",
    );
    if (isAway && (!deputy || secondMatch || deputy.id === person.id))
      throw new InvalidInputError("Name one other person in people.csv as your deputy.");

    const updatedPerson = { ...person, deputy: deputy?.id, awayFrom, awayUntil };
    const proposed = {
      ...workspace,
      people: workspace.people.map((candidate) =>
        candidate === person ? updatedPerson : candidate,
      ),
    };
    const differences = await compareWorkspaces(workspace, proposed);
    if (differences.length === 0)
      return { status: "unchanged", version: last.version, differences };
    const reason = isAway ? `Away, with ${deputy?.name} as deputy` : "No longer away";
    return publishChange(
      head,
      { proposed, differences },
      { by: person.id, at: caller.now, reason },
    );
  });
}

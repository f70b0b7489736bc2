// Three-way merge of a proposed change into a workspace that has changed since the proposal.
import { toCanonicalJson } from "../../../contracts/digest.ts";
import { type Person, TABLE_NAMES } from "../../../contracts/workspace/tables.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import type { RowFields } from "../../parsing/files/write-table.ts";
import { readWorkspace, SETTINGS_FILE } from "../../parsing/workspace/workspace.ts";
import { formatRowName, indexRowsByKey, isSameRow, isSameTable, TABLES } from "./tables.ts";

export interface MergeSides<T> {
  /** The version that the change was based on. */
  base: T;
  proposed: T;
  current: T;
}

const pickAbsenceFields = ({ deputy, awayFrom, awayUntil }: Person): Partial<Person> => ({
  deputy,
  awayFrom,
  awayUntil,
});

/** People set their own absence, which must not let them block a change to their own row. */
function withCurrentAbsences({
  base,
  proposed,
  current,
}: MergeSides<Person[]>): MergeSides<Person[]> {
  const mapAbsencesById = (people: Person[]): Map<string, Partial<Person>> =>
    new Map(people.map((person) => [person.id, pickAbsenceFields(person)]));
  const [baseAbsences, proposedAbsences, currentAbsences] = [
    mapAbsencesById(base),
    mapAbsencesById(proposed),
    mapAbsencesById(current),
  ];
  const isChangedByProposal = (id: string): boolean =>
    proposedAbsences.has(id) &&
    toCanonicalJson(proposedAbsences.get(id)) !== toCanonicalJson(baseAbsences.get(id));
  const applyCurrentAbsence = (person: Person): Person => ({
    ...person,
    ...currentAbsences.get(person.id),
  });
  // If both sides set an absence, the signed change takes precedence.
  return {
    base: base.map(applyCurrentAbsence),
    proposed: proposed.map((person) =>
      isChangedByProposal(person.id) ? person : applyCurrentAbsence(person),
    ),
    current,
  };
}

/**
 * Merges the change into the current workspace and validates the result. `conflicts` names
 * everything that both sides changed; the proposal's value is used there. Throws
 * `InvalidInputError` if the merged workspace is invalid.
 */
export async function mergeWorkspaces(
  sides: MergeSides<Workspace>,
): Promise<{ workspace: Workspace; conflicts: string[] }> {
  const conflicts: string[] = [];
  const mapSides = <T>(selectPart: (workspace: Workspace) => T): MergeSides<T> => ({
    base: selectPart(sides.base),
    proposed: selectPart(sides.proposed),
    current: selectPart(sides.current),
  });

  function mergeValue<T>(
    { base, proposed, current }: MergeSides<T>,
    describeConflict: () => string,
    isSame = (left: T, right: T): boolean => toCanonicalJson(left) === toCanonicalJson(right),
  ): T {
    if (isSame(base, proposed)) return current;
    if (!isSame(base, current) && !isSame(proposed, current)) conflicts.push(describeConflict());
    return proposed;
  }

  const tables = TABLE_NAMES.map((name) => {
    const table = TABLES[name];
    const rows: MergeSides<RowFields[]> =
      name === "people"
        ? withCurrentAbsences(mapSides(({ people }) => people))
        : mapSides((side) => side[name]);
    if (isSameTable(table, rows.base, rows.proposed)) return [name, rows.current];
    if (isSameTable(table, rows.base, rows.current)) return [name, rows.proposed];
    const [base, proposed, current] = [
      indexRowsByKey(table, rows.base),
      indexRowsByKey(table, rows.proposed),
      indexRowsByKey(table, rows.current),
    ];
    const mergedRows = [...new Set([...current.keys(), ...proposed.keys()])].map((key) => {
      const row = { base: base.get(key), proposed: proposed.get(key), current: current.get(key) };
      const describeRow = (): string =>
        `${formatRowName(table, row.current ?? row.proposed ?? {})} in ${table.file}`;
      return mergeValue(row, describeRow, (left, right) => isSameRow(table, left, right));
    });
    return [name, mergedRows.filter(Boolean)];
  });

  const listNames = new Set(
    [...sides.current.lists, ...sides.proposed.lists].map(({ name }) => name),
  );
  const workspace = await readWorkspace(async () => undefined, {
    ...sides.current,
    ...Object.fromEntries(tables),
    yaml: mergeValue(
      mapSides(({ yaml }) => yaml),
      () => SETTINGS_FILE,
    ),
    ecb: mergeValue(
      mapSides(({ ecb }) => ecb),
      () => "the ECB's rates",
    ),
    lists: [...listNames].flatMap(
      (name) =>
        mergeValue(
          mapSides(({ lists }) => lists.find((list) => list.name === name)),
          () => name,
        ) ?? [],
    ),
  });
  return { workspace, conflicts };
}

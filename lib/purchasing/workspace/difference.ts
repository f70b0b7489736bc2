// Computes the differences between two workspaces, for review before a change takes effect.
import { toCanonicalJson } from "../../../contracts/digest.ts";
import { formatFieldPath } from "../../../contracts/invalid-input.ts";
import { isOfficialList } from "../../../contracts/workspace/lists.ts";
import { TABLE_NAMES } from "../../../contracts/workspace/tables.ts";
import type { FileDiff, RowDiff } from "../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { toFieldLabel } from "../../parsing/files/header.ts";
import { formatFieldValue, type RowFields } from "../../parsing/files/write-table.ts";
import { SETTINGS_FILE } from "../../parsing/workspace/workspace.ts";
import {
  formatRowName,
  indexRowsByKey,
  isSameTable,
  listChangedColumns,
  type RowLayout,
  SANCTIONS_LIST_LAYOUT,
  TABLES,
  toSanctionsListRows,
} from "./tables.ts";

function diffRows(
  layout: RowLayout,
  before: readonly RowFields[],
  after: readonly RowFields[],
): RowDiff[] {
  const [oldRows, newRows] = [indexRowsByKey(layout, before), indexRowsByKey(layout, after)];
  return [...new Set([...oldRows.keys(), ...newRows.keys()])].flatMap((key) => {
    const [oldRow, newRow] = [oldRows.get(key), newRows.get(key)];
    const fields = listChangedColumns(layout, oldRow, newRow).map(({ field }) => ({
      field: toFieldLabel(field),
      before: formatFieldValue(oldRow?.[field]) || undefined,
      after: formatFieldValue(newRow?.[field]) || undefined,
    }));
    if (fields.length === 0) return [];
    const kind = oldRow && newRow ? "changed" : newRow ? "added" : "removed";
    return [{ kind, name: formatRowName(layout, newRow ?? oldRow ?? {}), fields }];
  });
}

function buildFileDifference(file: string, rows: RowDiff[]): FileDiff {
  const { added = [], changed = [], removed = [] } = Object.groupBy(rows, ({ kind }) => kind);
  return {
    file,
    added: added.length,
    changed: changed.length,
    removed: removed.length,
    rows: [...removed, ...changed, ...added],
  };
}

const SETTINGS_LAYOUT: RowLayout = { columns: [{ field: "value" }], identity: ["name"] };

/** Flattens parsed settings to one row per value, so that no YAML syntax can hide a change. */
function flattenSettings(value: unknown, path: PropertyKey[] = []): RowFields[] {
  if (value === undefined) return [];
  if (typeof value !== "object" || value === null)
    return [
      {
        name: formatFieldPath(path),
        value: typeof value === "string" ? value : JSON.stringify(value),
      },
    ];
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return children.flatMap(([key, child]) => flattenSettings(child, [...path, key]));
}

/** Lists the sanctions lists that are workspace files, excluding those that the stack downloads. */
export const listSanctionsFiles = ({ lists }: Workspace): string[] =>
  lists.map(({ name }) => name).filter((name) => !isOfficialList(name));

/** Returns one entry per changed file. A list that may differ must have its entries loaded. */
export function diffWorkspaces(before: Workspace, after: Workspace): FileDiff[] {
  const settings = diffRows(
    SETTINGS_LAYOUT,
    flattenSettings(before.settings),
    flattenSettings(after.settings),
  );
  const tables = TABLE_NAMES.flatMap((name) => {
    const [table, oldRows, newRows] = [TABLES[name], before[name], after[name]];
    return isSameTable(table, oldRows, newRows)
      ? []
      : buildFileDifference(table.file, diffRows(table, oldRows, newRows));
  });
  const lists = [...new Set([before, after].flatMap(listSanctionsFiles))].flatMap((file) => {
    const [oldEntries, newEntries] = [before, after].map(
      ({ lists }) => lists.find(({ name }) => name === file)?.entries,
    );
    if (toCanonicalJson(oldEntries) === toCanonicalJson(newEntries)) return [];
    return buildFileDifference(
      file,
      diffRows(
        SANCTIONS_LIST_LAYOUT,
        toSanctionsListRows(oldEntries),
        toSanctionsListRows(newEntries),
      ),
    );
  });
  return [
    ...(before.yaml === after.yaml ? [] : [buildFileDifference(SETTINGS_FILE, settings)]),
    ...tables,
    ...lists,
  ];
}

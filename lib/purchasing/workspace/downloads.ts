// Exports the workspace as files. Each download has a version stamp that survives being saved
// again, so an upload cannot revert changes that others made in the meantime.
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { TABLE_NAMES, type TableName } from "../../../contracts/workspace/tables.ts";
import type { SanctionsList, Workspace } from "../../../contracts/workspace/workspace.ts";
import type { InputFile } from "../../parsing/files/file.ts";
import { getCellText } from "../../parsing/files/sheet.ts";
import { readTableHeader } from "../../parsing/files/table.ts";
import { writeTable } from "../../parsing/files/write-table.ts";
import { decodeYamlText } from "../../parsing/workspace/settings.ts";
import { SETTINGS_FILE, WORKSPACE_FILE_NAMES } from "../../parsing/workspace/workspace.ts";
import { listSanctionsFiles } from "./difference.ts";
import { SANCTIONS_LIST_LAYOUT, TABLES, toSanctionsListRows } from "./tables.ts";

const formatVersionStamp = (version: number): string => `note: from version ${version}`;
const HEADING_STAMP_PATTERN = /^note: from version (\d+)$/;
const YAML_STAMP_PATTERN = /^# note: from version (\d+)\n/m;

export const listWorkspaceFiles = (workspace: Workspace): string[] => [
  ...TABLE_NAMES.map((name) => TABLES[name].file),
  SETTINGS_FILE,
  ...listSanctionsFiles(workspace),
];

/** Returns a file's canonical name: `catalogue.csv` for `Catalog.xlsx`. */
export const toCanonicalFileName = (file: string): string =>
  Object.values<readonly string[]>(WORKSPACE_FILE_NAMES).find((names) =>
    names.includes(file.toLowerCase()),
  )?.[0] ?? file;

export const findTableByFileName = (file: string): TableName | undefined =>
  TABLE_NAMES.find((name) => TABLES[name].file === file);

/** Whether the list is a table that the company maintains, rather than in a publisher's format. */
export const isCompanyList = ({ name, entries }: SanctionsList): boolean =>
  entries?.[0]?.list.toLowerCase() === name.replace(/.*[\\/]/, "").toLowerCase();

/**
 * Returns the text of `file`, or `undefined` if it cannot be exported. A sanctions list must have
 * its entries loaded.
 */
export function serializeWorkspaceFile(
  workspace: Workspace,
  file: string,
  version?: number,
): string | undefined {
  const note = version ? formatVersionStamp(version) : undefined;
  if (file === SETTINGS_FILE) return (note ? `# ${note}\n` : "") + workspace.yaml;
  const options = { locale: workspace.settings.company.locale, note };
  const table = findTableByFileName(file);
  if (table) return writeTable(TABLES[table].columns, workspace[table], options);
  const list = workspace.lists.find(({ name }) => name === file);
  return list && isCompanyList(list)
    ? writeTable(SANCTIONS_LIST_LAYOUT.columns, toSanctionsListRows(list.entries), options)
    : undefined;
}

/** Returns the `version` in the file's stamp, if it has one, and the `file` to parse. */
export async function extractVersionStamp(
  file: InputFile,
): Promise<{ file: InputFile; version?: string }> {
  if (file.name === SETTINGS_FILE) {
    const yaml = decodeYamlText(file);
    const bytes = Buffer.from(yaml.replace(YAML_STAMP_PATTERN, ""));
    return { file: { ...file, bytes }, version: YAML_STAMP_PATTERN.exec(yaml)?.[1] };
  }
  const table = findTableByFileName(file.name);
  try {
    const header = await readTableHeader(
      file,
      (table ? TABLES[table] : SANCTIONS_LIST_LAYOUT).columns,
    );
    const [version] = (header?.cells ?? []).flatMap(
      (cell) => HEADING_STAMP_PATTERN.exec(getCellText(cell))?.[1] ?? [],
    );
    return { file, version };
  } catch (error) {
    // The parser reports the problem later.
    if (error instanceof InvalidInputError) return { file };
    throw error;
  }
}

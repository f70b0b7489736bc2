// Workspace edits. Each derives a new workspace from the current one, and refuses to overwrite
// changes that others have made since its base version.
import { HttpError } from "../../../contracts/api/http-error.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { isOfficialList } from "../../../contracts/workspace/lists.ts";
import type { TableName } from "../../../contracts/workspace/tables.ts";
import type { FileDiff, PublishOptions } from "../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import type { InputFile } from "../../parsing/files/file.ts";
import { readWorkspace } from "../../parsing/workspace/workspace.ts";
import {
  extractVersionStamp,
  listWorkspaceFiles,
  toCanonicalFileName,
} from "../../purchasing/workspace/downloads.ts";
import {
  indexRowsByKey,
  isSameRow,
  parseTableRow,
  TABLES,
} from "../../purchasing/workspace/tables.ts";
import { requireLastLogEntry } from "../../stores/workspace-log.ts";
import { readSnapshot } from "../../stores/workspace.ts";
import { compareWorkspaces, requirePublishedVersion, type WorkspaceHead } from "./versions.ts";

/** A version number as the client sent it, not yet validated. */
type RawVersion = string | number;

export interface WorkspaceEdit {
  /** The default reason, used if the caller states none. */
  summary: string;
  terms?: PublishOptions;
  applyToHead(head: WorkspaceHead): Promise<{ proposed: Workspace; differences: FileDiff[] }>;
}

const readWorkspaceVersion = async (version: RawVersion): Promise<Workspace> =>
  readSnapshot((await requirePublishedVersion(version)).bundle);

const applyFiles = (files: readonly InputFile[], workspace: Workspace): Promise<Workspace> =>
  readWorkspace(async (name) => files.find((file) => file.name === name), workspace);

/** Creates an edit of whole files. It fails if a file that it changes has changed since its base. */
function createFileEdit(
  summary: string,
  getBaseVersion: (file: string) => RawVersion | undefined,
  buildWorkspace: (current: Workspace) => Promise<Workspace>,
): WorkspaceEdit {
  return {
    summary,
    async applyToHead({ last, workspace }) {
      const proposed = await buildWorkspace(workspace);
      const differences = await compareWorkspaces(workspace, proposed);
      for (const { file } of differences) {
        const base = getBaseVersion(file) ?? last.version;
        if (Number(base) === last.version) continue;
        const changesSinceBase = await compareWorkspaces(
          await readWorkspaceVersion(base),
          workspace,
        );
        if (changesSinceBase.some((difference) => difference.file === file)) {
          throw new HttpError(
            409,
            `${file} has changed since version ${base}, which your change is based on. ` +
              `Nothing was published. Start again from version ${last.version}.`,
          );
        }
      }
      return { proposed, differences };
    },
  };
}

export interface WorkspaceUpload extends InputFile {
  /** Defaults to the version stamped in the file, and otherwise to the current version. */
  base?: RawVersion;
}

/** Creates an edit that replaces the uploaded files, and leaves the other files unchanged. */
export async function createUploadEdit(
  uploads: readonly WorkspaceUpload[],
  assumedBase?: RawVersion,
): Promise<WorkspaceEdit> {
  const defaultBase = assumedBase ?? (await requireLastLogEntry()).version;
  const baseByFile = new Map<string, RawVersion>();
  const files: InputFile[] = [];
  for (const { name, bytes, base } of uploads) {
    const { file, version } = await extractVersionStamp({ name: toCanonicalFileName(name), bytes });
    if (baseByFile.has(file.name))
      throw new InvalidInputError(`${file.name} is sent twice. Send one`);
    baseByFile.set(file.name, base ?? version ?? defaultBase);
    files.push(file);
  }
  return createFileEdit(
    `Uploaded ${[...baseByFile.keys()].join(", ")}`,
    (file) => baseByFile.get(file),
    async (current) => {
      const proposed = await applyFiles(files, current);
      const knownFiles = listWorkspaceFiles(proposed);
      const unknownFile = files.find(({ name }) => !knownFiles.includes(name));
      if (unknownFile)
        throw new HttpError(
          404,
          `There is no ${unknownFile.name} in the workspace. It has: ${knownFiles.join(", ")}.`,
        );
      return proposed;
    },
  );
}

/**
 * Creates an edit that restores `version`,
 * except for the official lists and rates, which stay current.
 */
export const createRestoreEdit = (version: RawVersion, base?: RawVersion): WorkspaceEdit =>
  createFileEdit(
    `Restored version ${version}`,
    () => base,
    async ({ lists, ecb }) => {
      const earlierWorkspace = await readWorkspaceVersion(version);
      const officialLists = lists.filter(({ name }) => isOfficialList(name));
      return applyFiles([], {
        ...earlierWorkspace,
        lists: [...officialLists, ...earlierWorkspace.lists],
        ecb: ecb ?? earlierWorkspace.ecb,
      });
    },
  );

export interface RowEdit {
  table: TableName;
  /** The key of the row to change or remove. If it is omitted, a row is added. */
  key?: string;
  /** All of the row's fields. If they are omitted, the row is removed. */
  values?: object;
  /** The version in which the user saw the row. Other rows may have changed since. */
  base?: RawVersion;
}

/** Creates an edit that adds, changes or removes one row. */
export const createRowEdit = ({ table: name, key, values, base }: RowEdit): WorkspaceEdit => ({
  summary: `Edited ${TABLES[name].file}`,
  async applyToHead({ workspace }) {
    const table = TABLES[name];
    const rows = indexRowsByKey(table, workspace[name]);
    const row = values && parseTableRow(name, values);
    if (key !== undefined) {
      const baseRows = base
        ? indexRowsByKey(table, (await readWorkspaceVersion(base))[name])
        : rows;
      const isRepeat = isSameRow(table, rows.get(key), row);
      if (!isRepeat && !(rows.has(key) && isSameRow(table, rows.get(key), baseRows.get(key))))
        throw new HttpError(
          409,
          "Someone has changed this row since you opened it. Open it again.",
        );
    }
    // Adding a row that already exists, as on a double click, is a no-op.
    const duplicateKey =
      row && rows.keys().find((rowKey) => isSameRow(table, rows.get(rowKey), row));
    if (row) rows.set(key ?? duplicateKey ?? "new", row);
    else rows.delete(key ?? "");

    const proposed = await applyFiles([], { ...workspace, [name]: [...rows.values()] });
    return { proposed, differences: await compareWorkspaces(workspace, proposed) };
  },
});

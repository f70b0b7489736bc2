// Reads the official lists and rates that `countersign lists update` saved in a workspace.
import * as z from "zod";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import {
  type Feed,
  getFeedPath,
  getStaleAgeDays,
  type ListVersion,
  SavedListVersion,
} from "../../../contracts/workspace/lists.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { decodeFileText, type FileOpener, type InputFile } from "./file.ts";

const UPDATE_HINT = "Run countersign lists update --workspace DIR";

/** Parses a saved list version. Throws `InvalidInputError` if it is invalid or incomplete. */
export function parseListVersion<Entry>(
  file: InputFile,
  entrySchema: z.ZodType<Entry>,
): ListVersion<Entry> & { entries: Entry[] } {
  const schema = SavedListVersion.extend({ entries: z.array(entrySchema) }).refine(
    ({ size, entries }) => size === entries.length,
  );
  try {
    const { format: _, ...listVersion } = schema.parse(JSON.parse(decodeFileText(file)));
    return listVersion;
  } catch {
    throw new InvalidInputError(
      `${file.name} is damaged, or is another kind of file. ${UPDATE_HINT}`,
    );
  }
}

/** Loads the saved version of `feed`. The file is optional, as a deployed stack downloads its own. */
export async function loadSavedListVersion<Entry>(
  feed: Feed,
  entrySchema: z.ZodType<Entry>,
  openFile: FileOpener,
): Promise<ListVersion<Entry>> {
  const file = await openFile(getFeedPath(feed));
  if (!file) return { name: feed };
  const listVersion = parseListVersion(file, entrySchema);
  if (listVersion.name === feed) return listVersion;
  throw new InvalidInputError(`${file.name} holds the list ${listVersion.name}. ${UPDATE_HINT}`);
}

/** Returns `workspace` as a job would see it on `today`, using only the saved lists and rates. */
export function resolveWorkspaceForDate(today: string, workspace: Workspace): Workspace {
  const { settings, lists, ecb } = workspace;
  const missingList = lists.find(({ entries }) => !entries);
  if (missingList) {
    throw new InvalidInputError(
      `The sanctions list ${missingList.name} has not been downloaded yet. ${UPDATE_HINT}`,
    );
  }
  return {
    ...workspace,
    settings: {
      ...settings,
      euroRates: ecb && !getStaleAgeDays(ecb, today) ? ecb.entries : undefined,
    },
    lists: lists.map((list) => ({ ...list, staleDays: getStaleAgeDays(list, today) })),
  };
}

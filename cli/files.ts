import { mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { InvalidInputError } from "../contracts/invalid-input.ts";
import type { Workspace } from "../contracts/workspace/workspace.ts";
import {
  assertSizeLimit,
  type FileOpener,
  type InputFile,
  MEGABYTE,
} from "../lib/parsing/files/file.ts";
import { readWorkspace } from "../lib/parsing/workspace/workspace.ts";

/** Fits the largest official sanctions list. Each file type has its own, lower limit. */
const MAX_FILE_BYTES = 200 * MEGABYTE;

const MESSAGES_BY_ERROR_CODE: Record<string, string> = {
  ENOENT: "does not exist",
  ENOTDIR: "is not a folder, or not in one",
  EISDIR: "is a folder, where a file is needed",
  EACCES: "can't be read: permission denied",
  EBUSY: "is locked by another program. Close it there",
};

function toReadError(path: string, error: unknown): InvalidInputError {
  if (error instanceof InvalidInputError) return error;
  const { code = "", message } = error as NodeJS.ErrnoException;
  return new InvalidInputError(
    `${path} ${MESSAGES_BY_ERROR_CODE[code] ?? `can't be read: ${message}`}`,
  );
}

/** Reads the file at `path`, or throws an `InvalidInputError` that states the cause. */
export async function readInputFile(path: string): Promise<InputFile> {
  try {
    assertSizeLimit(path, (await stat(path)).size, MAX_FILE_BYTES);
    return { name: path, bytes: await readFile(path) };
  } catch (error) {
    throw toReadError(path, error);
  }
}

/** Writes `content` to `path`, creating parent directories. With the `wx` flag it never overwrites. */
export async function saveFile(
  path: string,
  content: string | Uint8Array,
  flag: "w" | "wx",
): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content, { flag });
  } catch (error) {
    throw new InvalidInputError(`${path} can't be written: ${(error as Error).message}`);
  }
}

/**
 * Returns a case-insensitive opener for files in `directory`,
 * so that it reads the same on every OS.
 */
export const createFileOpener =
  (directory: string): FileOpener =>
  async (name) => {
    const path = resolve(directory, name);
    const entries = await readdir(dirname(path)).catch((): string[] => []);
    const matchingEntries = entries.filter(
      (entry) => entry.toLowerCase() === basename(path).toLowerCase(),
    );
    const entry = matchingEntries.includes(basename(path)) ? basename(path) : matchingEntries[0];
    if (!entry) return undefined;
    const { bytes } = await readInputFile(join(dirname(path), entry));
    return { name: join(dirname(name), entry), bytes };
  };

/**
 * Returns an opener for the files in `directory`,
 * or throws an `InvalidInputError` if it is unreadable.
 */
export async function openWorkspace(directory: string): Promise<FileOpener> {
  await readdir(directory).catch((error: unknown) => {
    throw toReadError(`The workspace ${directory}`, error);
  });
  return createFileOpener(directory);
}

/**
 * Loads the workspace in `directory`, or throws an `InvalidInputError` that names
 * each invalid file and row.
 */
export const loadWorkspace = async (directory: string): Promise<Workspace> =>
  readWorkspace(await openWorkspace(directory));

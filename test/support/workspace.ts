import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "@jest/globals";
import { createFileOpener } from "../../cli/files.ts";
import { readWorkspace } from "../../lib/parsing/workspace/workspace.ts";

export const ROOT = join(import.meta.dirname, "../..");
export const EXAMPLE_DIRECTORY = join(ROOT, "examples", "workspace");

/** Maps a file name to its new text, or to a function that transforms the example's text. */
export type WorkspaceChanges = Record<string, string | ((text: string) => string)>;

export const appendLine = (line: string) => (text: string) => `${text}${line}\n`;

async function applyFileChange(name: string, change: WorkspaceChanges[string]) {
  return typeof change === "string"
    ? change
    : change(await readFile(join(EXAMPLE_DIRECTORY, name), "utf8"));
}

/** Loads the example workspace with `changes` applied. */
export const loadExampleWorkspace = (changes: WorkspaceChanges = {}) =>
  readWorkspace(async (name) =>
    name in changes
      ? { name, bytes: Buffer.from(await applyFileChange(name, changes[name])) }
      : createFileOpener(EXAMPLE_DIRECTORY)(name),
  );

const temporaryDirectories: string[] = [];
afterAll(() =>
  Promise.all(
    temporaryDirectories.map((directory) =>
      rm(directory, { recursive: true, force: true, maxRetries: 3 }),
    ),
  ),
);

/** Creates an empty directory, which is removed after the file's tests. */
export async function createTempDirectory() {
  temporaryDirectories.push(await mkdtemp(join(tmpdir(), "countersign-")));
  return temporaryDirectories.at(-1) as string;
}

/** Copies the example workspace to a temporary directory, with `changes` applied. */
export async function createWorkspaceDirectory(changes: WorkspaceChanges = {}) {
  const directory = await createTempDirectory();
  await cp(EXAMPLE_DIRECTORY, directory, { recursive: true });
  for (const [name, change] of Object.entries(changes))
    await writeFile(join(directory, name), await applyFileChange(name, change));
  return directory;
}

// State that the CLI persists between runs, in files that only the current user can read.
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { InvalidInputError } from "../../contracts/invalid-input.ts";

function getConfigPath(name: string): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  return join(XDG_CONFIG_HOME || APPDATA || join(homedir(), ".config"), "countersign", name);
}

/** Returns the config name of the entry `key` for the stack at `origin`. */
export const buildConfigName = (origin: string, key: string): string =>
  join(encodeURIComponent(origin), key);

export const readConfig = (name: string): Promise<string | undefined> =>
  readFile(getConfigPath(name), "utf8").catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return undefined;
    throw new InvalidInputError(`${getConfigPath(name)} can't be read (${error.code}).`);
  });

export async function writeConfig(name: string, text: string): Promise<void> {
  const path = getConfigPath(name);
  // Write a new file and rename it: `mode` applies only on creation, and the rename is atomic.
  const temporaryPath = `${path}.${process.pid}`;
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(temporaryPath, text, { mode: 0o600 });
    await rename(temporaryPath, path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InvalidInputError(
      `${path} can't be written (${code}). Set XDG_CONFIG_HOME to another folder.`,
    );
  }
}

export const deleteConfig = (name: string): Promise<void> =>
  rm(getConfigPath(name), { force: true });

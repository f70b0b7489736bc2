// The package's root and cache directories. No dependencies: this loads before they are installed.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const isInstalled = root.split(sep).includes("node_modules");

/** An installed package's own directory may be read-only. */
export const cache = isInstalled
  ? join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "countersign")
  : join(root, ".cache");

/** The contents of `file`, or an empty string if it does not exist. */
export const readOptionalFile = (file) => (existsSync(file) ? readFileSync(file, "utf8") : "");

/** Spawn options for npm. Its stdout goes to stderr, because stdout belongs to the command. */
export const npmSpawnOptions = { stdio: ["ignore", 2, 2], shell: process.platform === "win32" };

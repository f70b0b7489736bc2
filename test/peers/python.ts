// Creates a Python environment for each third-party tool, in .cache on first use.
import { execFile, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { computeDigest } from "../../contracts/digest.ts";
import { ROOT } from "../support/workspace.ts";

const execFileAsync = promisify(execFile);

export const INSTALL_TIMEOUT_MS = 600_000;

/** Maps a conda-forge package name to its PyPI name, where they differ. */
const PYPI_NAMES = { "antlr-python-runtime": "antlr4-python3-runtime" };

/** Returns the path of a Python that has `packages`. Throws if they can't be installed. */
export async function ensurePythonEnvironment(...packages: string[]) {
  const directory = join(ROOT, ".cache", `python-${computeDigest(packages).slice(0, 8)}`);
  const [python, markerPath] = [join(directory, "bin", "python"), join(directory, "installed")];
  if (existsSync(markerPath)) return python;
  await rm(directory, { recursive: true, force: true });
  if (spawnSync("micromamba", ["--version"]).status === 0) {
    const channelArgs = ["--override-channels", "-c", "conda-forge"];
    await execFileAsync("micromamba", [
      "create",
      "-qy",
      "-p",
      directory,
      ...channelArgs,
      ...packages,
    ]);
  } else {
    await execFileAsync("python3", ["-m", "venv", directory]);
    const pypiPackages = packages.map((name) => PYPI_NAMES[name] ?? name);
    await execFileAsync(python, ["-m", "pip", "install", "-q", ...pypiPackages]);
  }
  await writeFile(markerPath, "");
  return python;
}

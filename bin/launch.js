// Runs `node ARGS` in a clone, after installing packages if package-lock.json has changed.
import "../infra/package/check-node-version.cjs";
import { execFileSync, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { cache, npmSpawnOptions, readOptionalFile, root } from "../infra/package/paths.js";

function installPackages() {
  const lock = readOptionalFile(join(root, "package-lock.json"));
  const installedLockFile = join(root, "node_modules", ".installed-lock.json");
  if (readOptionalFile(installedLockFile) === lock) return;
  console.error("Installing packages…");
  const flags = ["--include=dev", "--no-save", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", ["install", ...flags], { ...npmSpawnOptions, cwd: root });
  writeFileSync(installedLockFile, lock);
}

/** Runs `node ...args`, forwards signals to it, and exits with its status. */
function runNode(args) {
  const env = { NODE_COMPILE_CACHE: join(cache, "compiled"), ...process.env };
  // Jest needs VM modules to load ESM, and Node warns about them once in every worker.
  const usesVmModules = args.includes("--experimental-vm-modules");
  const flags = usesVmModules ? ["--disable-warning=ExperimentalWarning"] : [];
  const child = spawn(process.execPath, [...flags, ...args], { env, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}

installPackages();
if (process.argv[2] === "bin/countersign.ts") {
  // A second process would add a fifth to a short command's run time.
  process.argv.splice(1, 1);
  await import("./cli.js");
} else {
  runNode(process.argv.slice(2));
}

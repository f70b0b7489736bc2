// Node strips no types under node_modules, so an installed package compiles each file on first load.
// - A `prepare` script can't do it: npm leaves a broken link when it installs such a package globally
//   from git, and `--ignore-scripts` skips it.
// - `module.stripTypeScriptTypes` prints an ExperimentalWarning, and is slower than this cache.
import { hash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire, registerHooks } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cache, isInstalled, readOptionalFile, root } from "./paths.js";

const PACKAGE_URL = new URL("../..", import.meta.url).href;
const CACHE_DIRECTORY = join(cache, "stripped");

function writeCacheFile(file, code) {
  const temporaryFile = `${file}.${randomUUID()}`;
  try {
    mkdirSync(CACHE_DIRECTORY, { recursive: true });
    writeFileSync(temporaryFile, code);
    renameSync(temporaryFile, file);
  } catch {
    // If CACHE_DIRECTORY is not writable, the next run compiles the source again.
  }
}

function compileFile(path) {
  const source = readFileSync(path, "utf8");
  const cacheFile = join(CACHE_DIRECTORY, hash("sha256", source));
  const cachedCode = readOptionalFile(cacheFile);
  if (cachedCode) return cachedCode;
  const { transformSync } = createRequire(import.meta.url)("esbuild");
  const tsconfigRaw = { compilerOptions: { verbatimModuleSyntax: true } };
  const { code } = transformSync(source, { loader: "ts", sourcefile: path, tsconfigRaw });
  writeCacheFile(cacheFile, code);
  return code;
}

if (isInstalled) {
  registerHooks({
    load: (url, context, next) =>
      url.startsWith(PACKAGE_URL) && url.endsWith(".ts")
        ? { format: "module", source: compileFile(fileURLToPath(url)), shortCircuit: true }
        : next(url, context),
  });
}

/** The arguments with which a child Node process runs `file` in bin/, installed or not. */
export const buildNodeArguments = (file) => ["--import", import.meta.url, join(root, "bin", file)];

// Synthesizes the CDK app, and caches the cloud assembly by a hash of the sources and the context.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { glob, mkdir, readFile, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import cdk from "../../cdk.json" with { type: "json" };
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import { cache, root as ROOT } from "../../infra/package/paths.js";
import { buildNodeArguments } from "../../infra/package/strip-types.js";
import { EXIT_USAGE_ERROR } from "../command-error.ts";

const ASSEMBLIES_DIRECTORY = join(cache, "assemblies");
const SOURCE_GLOBS = [
  "{contracts,functions,lib}/**/*.ts",
  "infra/*.ts",
  "cli/synthesize-app.ts",
  "cdk.json",
  "package{,-lock}.json",
];

/** Old assemblies are retained, because a running local runtime may still load a function from one. */
const RETENTION_MS = 24 * 3_600_000;

async function hashSources(context: string): Promise<string> {
  const files = (await Array.fromAsync(glob(SOURCE_GLOBS, { cwd: ROOT }))).toSorted();
  const contents = await Promise.all(files.map((file) => readFile(join(ROOT, file))));
  return contents
    .reduce(
      (hash, content) => hash.update(content),
      createHash("sha256").update([ROOT, context, ...files].join()),
    )
    .digest("hex");
}

async function removeExpiredAssemblies(): Promise<void> {
  for await (const directory of glob(join(ASSEMBLIES_DIRECTORY, "*"))) {
    const { mtimeMs } = await stat(directory).catch(() => ({ mtimeMs: Infinity }));
    if (mtimeMs < Date.now() - RETENTION_MS) await rm(directory, { recursive: true, force: true });
  }
}

/** Returns the directory with the template and the bundles, as `cdk synth` writes it. */
export async function synthesizeAssembly(contextOverrides: object = {}): Promise<string> {
  const context = JSON.stringify({ ...cdk.context, ...contextOverrides });
  const directory = join(ASSEMBLIES_DIRECTORY, (await hashSources(context)).slice(0, 16));
  if (existsSync(directory)) return directory;

  console.error("Synthesizing the stack…");
  await mkdir(ASSEMBLIES_DIRECTORY, { recursive: true });
  await removeExpiredAssemblies();
  const temporaryDirectory = `${directory}.${process.pid}`;
  const { PATH, HOME, XDG_CACHE_HOME } = process.env;
  const env = {
    PATH,
    HOME,
    XDG_CACHE_HOME,
    CDK_OUTDIR: temporaryDirectory,
    CDK_CONTEXT_JSON: context,
    AWS_EC2_METADATA_DISABLED: "true",
  };
  await promisify(execFile)(process.execPath, buildNodeArguments("app.ts"), {
    cwd: ASSEMBLIES_DIRECTORY,
    env,
  }).catch(async (error: { code: unknown; stderr: string }) => {
    await rm(temporaryDirectory, { recursive: true, force: true });
    if (error.code !== EXIT_USAGE_ERROR) throw error;
    throw new InvalidInputError(error.stderr.replaceAll(/^Bundling asset .*\n/gm, "").trim());
  });
  // The rename fails if another process finished first, and that assembly is identical.
  await rename(temporaryDirectory, directory).catch(() =>
    rm(temporaryDirectory, { recursive: true }),
  );
  return directory;
}

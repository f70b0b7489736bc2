// Bundles the product into one module, either unmodified or with one guard removed.
import { readFile, symlink } from "node:fs/promises";
import { join, relative } from "node:path";
import { build as bundle } from "esbuild";
import { createTempDirectory, ROOT } from "../../support/workspace.ts";

export type Product = typeof import("./product.ts");

/** Search-and-replace pairs, keyed by source file path. */
export type Mutation = Record<string, [search: string, replacement: string][]>;

/** Any whitespace in `source` matches any whitespace, because the formatter may move line breaks. */
const buildPattern = (source: string) =>
  new RegExp(source.split(/\s+/).map(RegExp.escape).join("\\s*"), "g");

function applyMutation(source: string, file: string, edits: Mutation[string]) {
  return edits.reduce((text, [search, replacement]) => {
    const matchCount = text.match(buildPattern(search))?.length ?? 0;
    if (matchCount !== 1)
      throw new Error(
        `mutations.yaml: expected 1 match of “${search}” in ${file}, found ${matchCount}`,
      );
    return text.replace(buildPattern(search), () => replacement);
  }, source);
}

/** Throws unless each edit of `mutation` matches exactly once, in a file that is part of the bundle. */
export async function buildProduct(mutation: Mutation = {}): Promise<Product> {
  const directory = await createTempDirectory();
  await symlink(join(ROOT, "node_modules"), join(directory, "node_modules"), "junction");
  const outfile = join(directory, "product.mjs");
  const unappliedFiles = new Set(Object.keys(mutation));
  async function loadMutatedFile({ path }: { path: string }) {
    const file = relative(ROOT, path).replaceAll("\\", "/");
    if (!unappliedFiles.delete(file)) return undefined;
    const contents = applyMutation(await readFile(path, "utf8"), file, mutation[file]);
    return { contents, loader: "ts" as const };
  }
  await bundle({
    entryPoints: [join(import.meta.dirname, "product.ts")],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    logLevel: "silent",
    plugins: [
      { name: "mutate", setup: (plugin) => plugin.onLoad({ filter: /\.ts$/ }, loadMutatedFile) },
    ],
  });
  if (unappliedFiles.size > 0)
    throw new Error(`mutations.yaml: the bundle does not include ${[...unappliedFiles].join()}`);
  return import(outfile);
}

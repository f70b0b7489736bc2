import { cpSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { AssetHashType, DockerImage } from "aws-cdk-lib";
import { Code } from "aws-cdk-lib/aws-lambda";
import { buildSync, type Metafile } from "esbuild";
import { FONT_LICENCES, FONTS } from "../contracts/purchasing/documents.ts";

const FUNCTIONS_DIRECTORY = join(import.meta.dirname, "../functions");

/** CommonJS dependencies call `require`, which an ES module lacks. */
const REQUIRE_SHIM = `import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);`;

const TYPESETTER_PATH = "../lib/documents/typesetter.ts";

/**
 * Copies the files that the typesetter reads from disk: the fonts to their package paths, and
 * fontkit's Unicode table next to the bundled code.
 */
function copyFonts(outdir: string): void {
  const { resolve } = createRequire(import.meta.url);
  for (const file of [...Object.values(FONTS), ...FONT_LICENCES])
    cpSync(resolve(file), join(outdir, "node_modules", file));
  const table = createRequire(resolve("fontkit")).resolve("unicode-properties/data.trie");
  cpSync(table, join(outdir, "data.trie"));
}

/** Writes `index.mjs` and its lazily loaded chunks to `outdir`, and returns esbuild's metafile. */
export function buildHandler(entry: string, outdir: string): Metafile {
  const { metafile } = buildSync({
    entryPoints: { index: entry },
    absWorkingDir: FUNCTIONS_DIRECTORY,
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    // Splitting keeps lazily imported modules out of the cold start.
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node26",
    mainFields: ["module", "main"],
    banner: { js: REQUIRE_SHIM },
    // Identifiers are not minified, so stack traces are readable without source maps.
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: "external",
    logLevel: "error",
    metafile: true,
  });
  if (TYPESETTER_PATH in metafile.inputs) copyFonts(outdir);
  return metafile;
}

/** Bundles the handler at `entry`, a path in `functions/`, with its imports. It never needs Docker. */
export const bundleHandlerCode = (entry: string): Code =>
  Code.fromAsset(FUNCTIONS_DIRECTORY, {
    assetHashType: AssetHashType.OUTPUT,
    bundling: {
      image: DockerImage.fromRegistry(entry),
      local: {
        tryBundle: (outdir) => Boolean(buildHandler(join(FUNCTIONS_DIRECTORY, entry), outdir)),
      },
    },
  });

import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { transform } from "esbuild";
import { ROOT } from "../support/workspace.ts";

const manifest = JSON.parse(await readFile(join(ROOT, "package.json"), "utf8"));

/** Runs `node ...args` with `process.versions.node` set to `version`. */
function runAsVersion(version: string, args: string[]) {
  const override = `Object.defineProperty(process.versions, "node", { value: "${version}" })`;
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ["--import", `data:text/javascript,${override}`, ...args],
    { cwd: ROOT, encoding: "utf8" },
  );
  return { status, stdout, stderr };
}

const getScriptArguments = (script: string) => script.split(" ").slice(1);

test.each([
  // With --help, a missing check fails this test without starting a server or another test run.
  ["npm start", [...getScriptArguments(manifest.scripts.start), "--help"]],
  ["npm test", [...getScriptArguments(manifest.scripts.test), "--help"]],
  ["the installed command", [manifest.bin.countersign, "--version"]],
  ["import", ["--input-type=module", "--eval", 'import { Countersign } from "countersign"']],
  ["require", ["--input-type=commonjs", "--eval", 'require("countersign")']],
])("%s on Node 25 prints one line and exits with status 1", (_, args) => {
  expect(runAsVersion("25.9.0", args)).toEqual({
    status: 1,
    stdout: "",
    stderr: "countersign requires Node 26 or later, but this is Node 25.9.0.\n",
  });
});

test.each(["26.0.0", "100.0.0"])("the command runs on Node %s with no warning", (version) => {
  expect(runAsVersion(version, [manifest.bin.countersign, "--version"])).toEqual({
    status: 0,
    stdout: `${manifest.version}\n`,
    stderr: "",
  });
});

test.each([
  "bin/cli.js",
  "bin/launch.js",
  "infra/index.cjs",
  "infra/package/check-node-version.cjs",
  "infra/package/paths.js",
])("%s uses no syntax newer than Node 16's", async (file) => {
  const source = await readFile(join(ROOT, file), "utf8");
  const compileFor = async (target: string) => (await transform(source, { target })).code;
  expect(await compileFor("node16")).toBe(await compileFor("esnext"));
});

// Tests the package as users install it, from a tarball and from git, isolated from the checkout.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { cp, glob, mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterEach, beforeAll, expect, test } from "@jest/globals";
import { build } from "esbuild";
import { createClient } from "../support/client.ts";
import { createTempDirectory, ROOT } from "../support/workspace.ts";

const TIMEOUT_MS = 3 * 60_000;
const INSTALL_ARGS = ["install", "--no-audit", "--no-fund", "--prefer-offline"];
const CDK_PATH = join(ROOT, "node_modules", "aws-cdk", "bin", "cdk");
const TSC_PATH = join(ROOT, "node_modules", "typescript", "bin", "tsc");

const CONSUMER_APP_SOURCE = `
import { App, CfnOutput, Stack } from "aws-cdk-lib";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import { Countersign } from "countersign";

const stack = new Stack(new App(), "Ops");
const { url } = new Countersign(stack, "Purchasing", { workspace: "ours", vpc: new Vpc(stack, "Vpc") });
new CfnOutput(stack, "Where", { value: url });
// @ts-expect-error It needs a workspace.
export const createWithoutWorkspace = () => new Countersign(stack, "Other", {});
`;

let homeDirectory: string;
let env: NodeJS.ProcessEnv;
const resolvePath = (...parts: string[]) => join(homeDirectory, ...parts);
const runCommand = async (cwd: string, command: string, ...args: string[]) =>
  (await promisify(execFile)(command, args, { cwd, env })).stdout;
const readJson = async (...parts: string[]) =>
  JSON.parse(await readFile(resolvePath(...parts), "utf8"));

/** Lists each file and directory with its modification time. */
async function listModificationTimes(directory: string) {
  const paths = await Array.fromAsync(glob(["*", ".*", "!(node_modules)/**"], { cwd: directory }));
  return Promise.all(
    [".", ...paths.toSorted()].map(async (path) => [
      path,
      (await stat(join(directory, path))).mtimeMs,
    ]),
  );
}

let server: ChildProcess | undefined;
afterEach(() => void server?.kill());

async function startServer() {
  const child = spawn("countersign", ["start", "--port", "0", "--json"], {
    cwd: homeDirectory,
    env,
  });
  server = child;
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  for await (const line of createInterface(child.stdout)) return createClient(JSON.parse(line).url);
  throw new Error(`countersign start exited before printing its URL: ${stderr}`);
}

beforeAll(async () => {
  homeDirectory = await createTempDirectory();
  env = {
    ...process.env,
    PATH: resolvePath("global", "bin") + delimiter + process.env.PATH,
    XDG_CACHE_HOME: resolvePath("cache"),
  };
  // Commit a copy of the working tree, so that uncommitted changes are tested too.
  const sourceDirectory = resolvePath("source");
  const files = await runCommand(ROOT, "git", "ls-files", "-z", "-co", "--exclude-standard");
  for (const file of files.split("\0").filter(Boolean))
    await cp(join(ROOT, file), join(sourceDirectory, file));
  await runCommand(sourceDirectory, "git", "init");
  await runCommand(sourceDirectory, "git", "add", ".");
  await runCommand(
    sourceDirectory,
    "git",
    "-c",
    "user.name=T",
    "-c",
    "user.email=t@example.com",
    "commit",
    "-qm.",
  );

  await mkdir(resolvePath("team"));
  await writeFile(resolvePath("team", "package.json"), "{}");
  const tarball = (
    await runCommand(sourceDirectory, "npm", "pack", "--pack-destination", homeDirectory)
  ).trim();
  await Promise.all([
    runCommand(resolvePath("team"), "npm", ...INSTALL_ARGS, resolvePath(tarball)),
    runCommand(
      homeDirectory,
      "npm",
      ...INSTALL_ARGS,
      "-g",
      "--prefix",
      resolvePath("global"),
      `git+${pathToFileURL(sourceDirectory).href}`,
    ),
  ]);
}, TIMEOUT_MS);

test("the shipped code imports only declared dependencies", async () => {
  const { metafile } = await build({
    absWorkingDir: resolvePath("team", "node_modules", "countersign"),
    entryPoints: ["bin", "cli", "functions", "infra", "lib", "examples"].map(
      (directory) => `${directory}/**/*.ts`,
    ),
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    outdir: resolvePath("unused"),
    write: false,
    metafile: true,
  });
  const importedPackages = Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports.filter(({ external }) => external))
    .flatMap(({ path }) => /^(@[\w.-]+\/)?[\w-][\w.-]*(?=\/|$)/.exec(path)?.[0] ?? []);
  const manifest = await readJson("source", "package.json");
  const declaredDependencies = { ...manifest.dependencies, ...manifest.peerDependencies };
  expect(importedPackages).toContain("zod");
  expect(importedPackages.filter((name) => !(name in declaredDependencies))).toEqual([]);
  await expect(stat(resolvePath("team", "node_modules", "jest"))).rejects.toThrow("ENOENT");
});

test(
  "installed globally from git: init, check, start to an order, and a synth",
  async () => {
    const installDirectory = resolvePath("global", "lib", "node_modules", "countersign");
    const initialTimes = await listModificationTimes(installDirectory);
    await runCommand(homeDirectory, "countersign", "init", "company");
    const companyDirectory = resolvePath("company");
    expect(
      await runCommand(
        companyDirectory,
        "countersign",
        "check",
        "request.json",
        "--workspace",
        ".",
      ),
    ).toContain("378.00");

    const stack = await startServer();
    const id = await stack.createPendingRequest();
    await stack.approveAllSteps(id);
    await stack.waitForStatus(id, "ordered");
    const [{ number }] = await stack.listOrders(id);
    const headers = { Authorization: `Bearer ${await stack.getToken("buyer-1")}` };
    const pdf = await fetch(`${stack.url}/v1/orders/${number}/pdf`, { headers });
    expect(await pdf.text()).toMatch(/^%PDF/);

    await runCommand(companyDirectory, process.execPath, CDK_PATH, "synth", "--quiet");
    const { Outputs, Resources } = await readJson(
      "company",
      "cdk.out",
      "Countersign.template.json",
    );
    expect(Outputs).toHaveProperty("Console");
    expect(Resources).toHaveProperty("WorkspacePublication05C2DF62");
    expect(await listModificationTimes(installDirectory)).toEqual(initialTimes);
  },
  TIMEOUT_MS,
);

test(
  "installed as a dependency from a tarball: the command, and the construct in a typed app",
  async () => {
    const teamDirectory = resolvePath("team");
    const command = join(teamDirectory, "node_modules", ".bin", "countersign");
    await runCommand(teamDirectory, command, "init", "ours");
    expect(
      await runCommand(teamDirectory, command, "check", "ours/request.json", "--workspace", "ours"),
    ).toContain("378.00");
    await expect(
      runCommand(teamDirectory, command, "check", "absent.json", "--workspace", "ours"),
    ).rejects.toMatchObject({
      code: 2,
      stderr: "absent.json does not exist\n",
    });

    // The app compiles to CommonJS, like the one that `cdk init` generates.
    await writeFile(join(teamDirectory, "app.ts"), CONSUMER_APP_SOURCE);
    await runCommand(
      teamDirectory,
      process.execPath,
      TSC_PATH,
      "app.ts",
      "--strict",
      "--module",
      "nodenext",
      "--skipLibCheck",
    );
    await runCommand(
      teamDirectory,
      process.execPath,
      CDK_PATH,
      "synth",
      "--quiet",
      "--no-notices",
      "--app",
      "node app.js",
    );
    const { Outputs, Resources } = await readJson("team", "cdk.out", "Ops.template.json");
    expect(Object.values(Outputs)).toContainEqual({ Value: "Ops/countersign/" });
    expect(
      Object.values<any>(Resources).filter(({ Properties }) => Properties?.VpcConfig),
    ).toHaveLength(1);
  },
  TIMEOUT_MS,
);

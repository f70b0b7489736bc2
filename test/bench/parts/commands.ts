// Times every CLI command once, each as a separate process.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { synthesizeAssembly } from "../../../cli/local/assembly.ts";
import { writeDescriptionsFile, writeNamesFile, writeRequestFile } from "../company.ts";
import type { Figure } from "../figures.ts";
import { measureBothSizes, type SizedWorkspace, type Timings } from "../sizes.ts";
import { createTempDirectory, writeTempFile } from "../temp-files.ts";
import { CLI_PATH, measureDurationMs, runCli } from "../timing.ts";

const PEOPLE = ["requester", "buyer-1", "manager", "owner"];

const SKIP_REASONS = {
  import: "it waits for an ERP",
  "lists update": "it waits for downloads",
  resume: "it needs a stopped job",
  "cdk-app": "the CDK runs it",
};

/** Runs `countersign start` in a child process, and resolves when the stack is ready. */
async function spawnStack(workspaceDirectory: string, dataDirectory: string) {
  const args = [
    "start",
    "--json",
    "--port",
    "0",
    "--workspace",
    workspaceDirectory,
    "--data",
    dataDirectory,
  ];
  const child = spawn(process.execPath, [CLI_PATH, ...args], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.once("exit", () => child.kill());
  const exitPromise = once(child, "exit");
  const [line] = await Promise.race([once(child.stdout, "data"), exitPromise]);
  return { url: JSON.parse(line).url, stop: () => (child.kill(), exitPromise) };
}

/** Lists every leaf command in the help output, such as `check` and `audit key`. */
async function listCommands(...commandPath: string[]): Promise<string[]> {
  const { stdout } = await runCli([...commandPath, "--help"]);
  const [, commandsSection] = stdout.split("\nCommands:\n");
  if (!commandsSection) return [commandPath.join(" ")];
  const names: string[] = [];
  for (const [, name, usage] of commandsSection
    .split("\n\n")[0]
    .matchAll(/^ {2}(?!help )(\S+)( \[options)?/gm))
    names.push(
      ...(usage ? [[...commandPath, name].join(" ")] : await listCommands(...commandPath, name)),
    );
  return names;
}

async function measureCommands({
  directory: workspaceDirectory,
  lines: lineCount,
}: SizedWorkspace) {
  const times: Timings = {};
  const outputDirectory = createTempDirectory();
  /** Each person's login is stored in a separate configuration directory. */
  const createRunner =
    (person: string) =>
    async (name: string, ...args: string[]) => {
      const env = { XDG_CONFIG_HOME: join(outputDirectory, person) };
      const { ms, stdout } = await runCli([...name.split(" "), ...args], env);
      times[name] ??= ms;
      return stdout;
    };
  const [runAsRequester, runAsBuyer, , runAsOwner] = PEOPLE.map(createRunner);
  const workspaceArgs = ["--workspace", workspaceDirectory];
  const requestPath = writeRequestFile(lineCount);

  await runAsOwner("init", join(outputDirectory, "new"));
  await runAsOwner("check", requestPath, ...workspaceArgs, "--as", "requester");
  await runAsOwner(
    "match",
    writeDescriptionsFile(lineCount),
    "--catalogue",
    join(workspaceDirectory, "catalogue.csv"),
  );
  await runAsOwner(
    "screen",
    writeNamesFile(lineCount),
    "--list",
    join(workspaceDirectory, "blocked-parties.csv"),
  );
  await runAsOwner("doctor", ...workspaceArgs);
  await runAsOwner("design", ...workspaceArgs);
  await runAsOwner("verify", ...workspaceArgs, "--samples", "10");

  let stack: any;
  times.start = await measureDurationMs(
    async () => (stack = await spawnStack(workspaceDirectory, createTempDirectory())),
  );
  for (const person of PEOPLE)
    await createRunner(person)("login", "--url", stack.url, "--as", person);
  const submitRequest = async (...args: string[]) =>
    JSON.parse(await runAsRequester("submit", ...args, "--json"));
  const { id } = await submitRequest(requestPath);
  await runAsRequester("status", id);
  await runAsBuyer("list", "to-sign");
  const approveRequest = async (person: string) =>
    JSON.parse(
      await createRunner(person)("approve", id, "--revision", "1", "--comment", "Agreed", "--json"),
    );
  let approvalResult = await approveRequest("buyer-1");
  if (approvalResult.status !== "ordered") approvalResult = await approveRequest("manager");
  await runAsBuyer(
    "audit download",
    approvalResult.orders[0].number,
    "--out",
    join(outputDirectory, "order.zip"),
  );
  await runAsBuyer("audit export", id, "--out", join(outputDirectory, "history.json"));
  await runAsBuyer("audit verify", join(outputDirectory, "history.json"));
  await runAsBuyer("audit key");
  await runAsBuyer(
    "reject",
    (await submitRequest(requestPath)).id,
    "--revision",
    "1",
    "--comment",
    "No",
  );
  const incompleteRequest = await submitRequest("--text", "CHR-100");
  await runAsRequester("answer", incompleteRequest.id, `${incompleteRequest.questions[0].id}=2`);
  await runAsRequester("cancel", incompleteRequest.id);
  await runAsOwner("switch list");
  await runAsOwner("switch stop", "agent:quote", "--reason", "A drill");
  await runAsOwner("switch release", "agent:quote");

  // A buyer's change to the catalogue needs no second approver.
  const pullDirectory = join(outputDirectory, "pulled");
  await runAsBuyer("pull", pullDirectory);
  const catalogue = readFileSync(join(pullDirectory, "catalogue.csv"), "utf8");
  writeTempFile("catalogue.csv", catalogue.replace("\nS1,", "\nS1-B,"), pullDirectory);
  await runAsBuyer("publish", pullDirectory, "--reason", "A new code", "--canary", "50");
  await runAsBuyer("canary");
  await runAsBuyer("promote");
  await runAsBuyer("rollback");
  await runAsOwner("logout");
  await stack.stop();

  for (const [name, reason] of Object.entries(SKIP_REASONS)) times[name] = `not timed: ${reason}`;
  return times;
}

export async function measurePart(): Promise<Figure[]> {
  // Warm the caches, so that neither size includes stack synthesis or compiling the CLI.
  const [commands] = await Promise.all([listCommands(), synthesizeAssembly()]);
  const figures = await measureBothSizes(measureCommands);
  assert.deepEqual(new Set(figures.map(({ measure }) => measure)), new Set(commands));
  return figures;
}

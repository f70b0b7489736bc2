import { hash } from "node:crypto";
import { basename, join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";

const EXAMPLE_DIRECTORY = join(import.meta.dirname, "../../examples", "workspace");

interface StartOptions {
  workspace?: string;
  data?: string;
  port: number;
  json?: boolean;
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

/** Each workspace has its own data, so one company's orders never count against another's budgets. */
const getDefaultDataDirectory = (workspaceDirectory: string | undefined): string =>
  join(
    ".countersign",
    workspaceDirectory
      ? `${basename(resolve(workspaceDirectory))}-${hash("sha256", resolve(workspaceDirectory)).slice(0, 6)}`
      : "example",
  );

async function runStart({
  workspace: workspaceDirectory,
  data = getDefaultDataDirectory(workspaceDirectory),
  port,
  json,
}: StartOptions): Promise<void> {
  const { loadWorkspace } = await import("../files.ts");
  const loadedWorkspace = await loadWorkspace(workspaceDirectory ?? EXAMPLE_DIRECTORY);
  const context = await (
    await import("../local/local-context.ts")
  ).loadLocalContext(workspaceDirectory ?? EXAMPLE_DIRECTORY);
  const [assembly, { startRuntime }, { prepareExampleRequest }] = await Promise.all([
    import("../local/assembly.ts").then((module) => module.synthesizeAssembly(context)),
    import("../../infra/local/runtime.ts"),
    import("../local/example.ts"),
  ]);

  const workspace = workspaceDirectory
    ? loadedWorkspace
    : await (
        await import("../local/example-supplier.ts")
      ).withExampleSupplier(loadedWorkspace, data);
  const runtime = await startRuntime({ assembly, data, port, workspace });
  const { url } = runtime;
  void runtime.warmFunctions();
  const exampleText = workspaceDirectory
    ? undefined
    : await prepareExampleRequest(url, EXAMPLE_DIRECTORY, workspace);
  const greeting = [
    `countersign is running for ${workspace.settings.company.name} at ${url}`,
    `Its mail is at ${url}/local/inbox, and its data in ${data}. Ctrl-C stops it.`,
    ...(exampleText ? ["", exampleText] : []),
  ].join("\n");
  if (json) console.error(greeting);
  console.log(json ? JSON.stringify({ url }) : greeting);
}

export const startCommand = new Command("start")
  .description("run the whole stack on this machine, with no AWS account")
  .option(
    "--workspace <dir>",
    "the folder with countersign.yaml and the tables (default: the example)",
  )
  .option("--data <dir>", "where requests, orders and mail are kept (default: under .countersign)")
  .option("--port <number>", "on 127.0.0.1; 0 picks a free one", parsePort, 4280)
  .option("--json", 'print one line, {"url": …}, once ready')
  .addHelpText(
    "after",
    `
With no workspace it uses the example, runs an agent that quotes for its supplier cedar,
and submits an example request the first time.
Stopping it at any moment loses nothing. A changed workspace is published at the next start.

Example:
  npm start -- --workspace ./our-company --port 8080`,
  )
  .action(runStart);

// The `countersign` command: loads the requested subcommand, and maps errors to exit statuses.
import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { EXIT_USAGE_ERROR, exitOnCommandError } from "./command-error.ts";

/** Each name is a module in `commands/` whose only export is that `Command`. */
const SUBCOMMANDS = [
  "init",
  "start",
  "check",
  "match",
  "screen",
  "lists",
  "import",
  "login",
  "logout",
  "submit",
  "status",
  "list",
  "approve",
  "reject",
  "answer",
  "cancel",
  "resume",
  "switch",
  "audit",
  "pull",
  "publish",
  "canary",
  "promote",
  "rollback",
  "verify",
  "design",
  "doctor",
  "cdk-app",
];

/** npm runs scripts in the project root, but relative paths refer to the caller's directory. */
function restoreWorkingDirectory(): void {
  const {
    npm_package_name: packageName,
    INIT_CWD: callerDirectory,
    npm_lifecycle_event: npmScript = "",
  } = process.env;
  if (
    packageName === manifest.name &&
    callerDirectory &&
    ["start", "countersign"].includes(npmScript)
  )
    process.chdir(callerDirectory);
}

function copySettingsRecursively(command: Command, parent: Command): Command {
  command.copyInheritedSettings(parent);
  for (const child of command.commands) copySettingsRecursively(child, command);
  return command;
}

/** Loads only `subcommandName` if it exists, so that it does not pay for the others' imports. */
async function createProgram(subcommandName = ""): Promise<Command> {
  const program = new Command("countersign")
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError("Add --help to see how to call it.")
    .exitOverride();
  for (const name of SUBCOMMANDS.includes(subcommandName) ? [subcommandName] : SUBCOMMANDS) {
    const moduleExports: Record<string, Command> = await import(`./commands/${name}.ts`);
    for (const subcommand of Object.values(moduleExports))
      program.addCommand(copySettingsRecursively(subcommand, program));
  }
  return program;
}

export async function runProgram(): Promise<void> {
  restoreWorkingDirectory();
  const program = await createProgram(process.argv[2]);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) exitOnCommandError(error);
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE_ERROR;
  }
}

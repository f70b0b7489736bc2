import { join, resolve, sep } from "node:path";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import type { WorkspaceExport } from "../../contracts/workspace/workspace-changes.ts";
import type { InputFile } from "../../lib/parsing/files/file.ts";
import { WORKSPACE_FILE_NAMES } from "../../lib/parsing/workspace/workspace.ts";
import {
  type Checkout,
  isFileUnchanged,
  readCheckout,
  updateCheckout,
} from "../client/checkout.ts";
import { createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { connectToStack } from "../client/server.ts";
import { CommandError, EXIT_NEGATIVE_RESULT } from "../command-error.ts";
import { createFileOpener, saveFile } from "../files.ts";
import { printResult, sanitizeText } from "../output.ts";

interface PullOptions extends RemoteOptions {
  force?: boolean;
}

/** Returns the reason that writing the file would lose or conflict with local data, if it would. */
async function findWriteConflict(
  { name, bytes }: InputFile,
  directory: string,
  checkout: Checkout,
  force?: boolean,
): Promise<string | undefined> {
  const acceptedNames = Object.values<readonly string[]>(WORKSPACE_FILE_NAMES).find(
    ([canonicalName]) => canonicalName === name,
  ) ?? [name];
  const existingFiles = (await Promise.all(acceptedNames.map(createFileOpener(directory)))).filter(
    (file) => file !== undefined,
  );
  const alternateFile = existingFiles.find((file) => file.name !== join(name));
  if (alternateFile)
    return `${alternateFile.name} would stand beside ${name}. Move it out of the folder.`;
  const [localFile] = existingFiles;
  if (
    !localFile ||
    force ||
    isFileUnchanged(checkout, { ...localFile, name }) ||
    Buffer.compare(localFile.bytes, bytes) === 0
  )
    return undefined;
  return `${name} may hold changes that are not published. Publish them, or overwrite them with --force.`;
}

async function runPull(directory: string, options: PullOptions): Promise<void> {
  const server = await connectToStack(options);
  const { version, files: textsByName, omitted } = await server.get<WorkspaceExport>("/workspace");
  const files = Object.entries(textsByName).map(([name, text]) => ({
    name,
    bytes: Buffer.from(text),
  }));
  const outsideFile = files.find(
    ({ name }) => !resolve(directory, name).startsWith(resolve(directory) + sep),
  );
  if (outsideFile)
    throw new InvalidInputError(
      sanitizeText(
        `${outsideFile.name} lies outside the folder. Move it inside, and name it so in countersign.yaml.`,
      ),
    );

  const checkout = await readCheckout(directory, server.origin);
  const conflicts = await Promise.all(
    files.map((file) => findWriteConflict(file, directory, checkout, options.force)),
  );
  if (conflicts.some(Boolean))
    throw new CommandError(
      EXIT_NEGATIVE_RESULT,
      sanitizeText([...conflicts.filter(Boolean), "Nothing was written."].join("\n")),
    );
  for (const { name, bytes } of files) await saveFile(join(directory, name), bytes, "w");
  await updateCheckout(directory, checkout, files, version);

  const notes = omitted.map((name) => `${name} is in its publisher's format, and is not included.`);
  printResult(
    options,
    { version, files: Object.keys(textsByName), omitted },
    [`Version ${version} is in ${directory}.`, ...notes].join("\n"),
  );
}

export const pullCommand = createRemoteCommand("pull", "write the workspace in force to a folder")
  .argument("<dir>", "the folder, which is made if it is not there")
  .option("--force", "overwrite files that were changed since the last pull or publish")
  .action(runPull);

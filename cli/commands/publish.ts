import type { Page } from "../../contracts/api/views.ts";
import { InvalidInputError, parseInput } from "../../contracts/invalid-input.ts";
import { CanaryShare } from "../../contracts/workspace/canary.ts";
import {
  type ChangeResult,
  DEPLOYMENT_AUTHOR,
  type WorkspaceEvent,
} from "../../contracts/workspace/workspace-changes.ts";
import { decodeFileText, type InputFile } from "../../lib/parsing/files/file.ts";
import {
  readWorkspace,
  SETTINGS_FILE,
  WORKSPACE_FILE_NAMES,
} from "../../lib/parsing/workspace/workspace.ts";
import { listSanctionsFiles } from "../../lib/purchasing/workspace/difference.ts";
import { isCompanyList, toCanonicalFileName } from "../../lib/purchasing/workspace/downloads.ts";
import { isFileUnchanged, readCheckout, updateCheckout } from "../client/checkout.ts";
import { createRemoteCommand, parsePositiveInteger } from "../client/command.ts";
import { type ChangeOptions, printOutcome } from "../client/outcome.ts";
import { type ApiClient, connectToStack } from "../client/server.ts";
import { CommandError, EXIT_NEGATIVE_RESULT } from "../command-error.ts";
import { openWorkspace, readInputFile } from "../files.ts";
import { printResult, sanitizeText } from "../output.ts";

interface PublishOptions extends ChangeOptions {
  base?: number;
  canary?: number;
  verification?: string;
  secrets?: string;
}

/** Validates the whole workspace in `directory`, and returns its files under their canonical names. */
async function readWorkspaceFiles(directory: string): Promise<InputFile[]> {
  const openWorkspaceFile = await openWorkspace(directory);
  const workspace = await readWorkspace(openWorkspaceFile);
  const customListNames = workspace.lists.filter(isCompanyList).map(({ name }) => name);
  for (const name of listSanctionsFiles(workspace).filter(
    (name) => !customListNames.includes(name),
  ))
    console.error(sanitizeText(`${name} is in its publisher's format, and is not sent.`));
  const files = [...Object.values(WORKSPACE_FILE_NAMES).flat(), ...customListNames].map(
    async (name) => {
      const file = await openWorkspaceFile(name);
      return file ? [{ name: toCanonicalFileName(name), bytes: file.bytes }] : [];
    },
  );
  return (await Promise.all(files)).flat();
}

/**
 * Returns the version that a deployment last published, which is the base for a directory that was
 * never pulled. Version 1 always comes from a deployment.
 */
async function findLastDeployedVersion(server: ApiClient, cursor = ""): Promise<number> {
  const { items, next } = await server.get<Page<WorkspaceEvent>>(
    `/workspace/history?next=${cursor}`,
  );
  const deploymentEntry = items.find(
    ({ kind, by }) => kind === "published" && by === DEPLOYMENT_AUTHOR,
  );
  return deploymentEntry?.seq ?? (next ? findLastDeployedVersion(server, next) : 1);
}

/** Runs `verify` on `directory`, and returns its report as JSON. Throws unless it passes. */
async function requireVerification(
  directory: string,
  agents: string[],
  { secrets }: PublishOptions,
): Promise<string> {
  console.error(
    sanitizeText(`A model or prompt of ${agents.join(" and ")} is new, so verify runs first.`),
  );
  const { runVerification } = await import("../verify/verification.ts");
  const { formatVerificationReport } = await import("../verify/format-report.ts");
  const report = await runVerification({ workspace: directory, secrets, seed: "1" });
  console.error(formatVerificationReport(report));
  if (!report.passed) throw new CommandError(EXIT_NEGATIVE_RESULT, "Nothing was published.");
  return JSON.stringify(report);
}

async function runPublish(directory: string, options: PublishOptions): Promise<void> {
  const { reason, base, dryRun, canary, verification } = options;
  if (!reason && !dryRun)
    throw new InvalidInputError("Say why with --reason, or only look with --dry-run.");
  const allFiles = await readWorkspaceFiles(directory);
  const server = await connectToStack(options);
  const checkout = await readCheckout(directory, server.origin);
  const changedFiles = allFiles.filter((file) => !isFileUnchanged(checkout, file));
  if (changedFiles.length === 0)
    return printResult(
      options,
      { status: "unchanged", differences: [] },
      "There is nothing to publish.",
    );

  const form = new FormData();
  let deployedVersion: number | undefined;
  for (const { name, bytes } of changedFiles) {
    form.set(name, new Blob([new Uint8Array(bytes)]));
    form.set(
      `base:${name}`,
      String(
        base ??
          checkout.files[name]?.version ??
          (deployedVersion ??= await findLastDeployedVersion(server)),
      ),
    );
  }
  if (verification) form.set("verification", decodeFileText(await readInputFile(verification)));
  function postChange(isPreview: boolean): Promise<ChangeResult> {
    const query = new URLSearchParams({
      ...(reason && { reason }),
      ...(canary && { canary: String(canary) }),
      preview: String(isPreview),
    });
    return server.send("POST", `/workspace/changes?${query.toString()}`, form);
  }

  if (!dryRun && !verification && form.has(SETTINGS_FILE)) {
    const { unverified } = await postChange(true);
    if (unverified)
      form.set("verification", await requireVerification(directory, unverified, options));
  }
  const outcome = await postChange(Boolean(dryRun));
  // A pending change or a canary is not yet active for every job, so its files stay unpublished.
  if (!dryRun && !outcome.change && !canary)
    await updateCheckout(directory, checkout, changedFiles, outcome.version);
  printOutcome(outcome, server, options);
}

export const publishCommand = createRemoteCommand(
  "publish",
  "publish what has changed in a workspace folder",
)
  .argument("<dir>", "the folder")
  .option("--reason <text>", "why, for the history")
  .option("--dry-run", "show what would change, and change nothing")
  .option(
    "--base <version>",
    "what the files are based on (default: the last pull, publish or deployment)",
    parsePositiveInteger,
  )
  .option("--canary <percent>", "only for this share of new requests", (text) =>
    parseInput(CanaryShare, text.replace(/%$/, ""), "--canary"),
  )
  .option("--verification <file>", "a report of verify --json, so that it need not run again")
  .option("--secrets <file>", "the models' keys, for the verify that a new model or prompt needs")
  .action(runPublish);

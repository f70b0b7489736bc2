import { createPublicKey } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import type { DownloadLink } from "../../contracts/api/uploads.ts";
import { InvalidInputError, parseInput } from "../../contracts/invalid-input.ts";
import { AuditExport, type AuditKey } from "../../contracts/job/audit.ts";
import { decodeFileText, type InputFile } from "../../lib/parsing/files/file.ts";
import { type AuditResult, checkHistory } from "../audit/history.ts";
import { resolveOrigin } from "../client/address.ts";
import { createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { buildConfigName, readConfig } from "../client/config.ts";
import { fetchBytes } from "../client/http.ts";
import { buildRequestPath } from "../client/request.ts";
import { connectToStack } from "../client/server.ts";
import { EXIT_NEGATIVE_RESULT } from "../command-error.ts";
import { printResult, sanitizeText } from "../output.ts";

const loadInputFile = async (path: string): Promise<InputFile> =>
  (await import("../files.ts")).readInputFile(path);

function parseFile<T>(file: InputFile, formatName: string, parse: (text: string) => T): T {
  const text = decodeFileText(file);
  try {
    return parse(text);
  } catch {
    throw new InvalidInputError(`${file.name} is not ${formatName}.`);
  }
}

function readAuditExport(file: InputFile): AuditExport {
  const history: unknown = parseFile(file, "JSON", JSON.parse);
  parseInput(AuditExport, history, file.name);
  // Return the original, not zod's parsed copy: the check must cover every field in the file.
  return history as AuditExport;
}

const fetchAuditKey = async (options: RemoteOptions): Promise<AuditKey> =>
  (await connectToStack(options)).get("/audit/key");

/**
 * Returns the public key from `--key`, else the one that `login` stored, else the stack's. The key
 * is never taken from the export that it verifies.
 */
async function loadTrustedKey(options: RemoteOptions & { key?: string }): Promise<string> {
  if (options.key !== undefined)
    return parseFile(
      await loadInputFile(options.key),
      "a public key in PEM",
      (pem) => (createPublicKey(pem), pem),
    );
  const storedKey = await readConfig(
    buildConfigName(await resolveOrigin(options.url), "history-key.pem"),
  );
  return storedKey ?? (await fetchAuditKey(options)).publicKey;
}

function formatAuditResult({
  job,
  order,
  intact,
  records,
  until,
  finished,
  faults,
}: AuditResult): string {
  const subject = order
    ? `The evidence for ${sanitizeText(order)}`
    : `The history of ${sanitizeText(job)}`;
  if (!intact)
    return [
      `${subject} is NOT intact.`,
      ...faults.map(({ message }) => `  ${sanitizeText(message)}`),
    ].join("\n");
  const completionNote = finished
    ? "The request had finished."
    : "The request had not finished, so later records may exist.";
  return `${subject} is intact: ${records} records, signed up to ${until}.\n${completionNote}`;
}

/** Fails if `path` exists, because an earlier export is evidence and must not be overwritten. */
const writeNewFile = (path: string, content: string | Uint8Array): Promise<void> =>
  writeFile(path, content, { flag: "wx" }).catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "EEXIST" ? "exists already" : `can't be written (${code})`;
    throw new InvalidInputError(`${path} ${cause}. Choose another with --out.`);
  });

const downloadCommand = createRemoteCommand(
  "download",
  "save all of an order's evidence as a ZIP file",
)
  .argument("<number>", "the order")
  .requiredOption("--out <file>", "a new file to write it to")
  .action(async (order: string, { out, ...options }: RemoteOptions & { out: string }) => {
    const { url } = await (
      await connectToStack(options)
    ).get<DownloadLink>(`/orders/${encodeURIComponent(order)}/audit`);
    await writeNewFile(out, await fetchBytes(new URL(url)));
    printResult(options, { order, file: out }, `The evidence for ${order} is in ${out}.`);
  });

const exportCommand = createRemoteCommand(
  "export",
  "write a request's history, with its signature, as JSON",
)
  .argument("<id>", "the request")
  .option("--out <file>", "a new file to write it to (default: standard output)")
  .action(async (id: string, { out, ...options }: RemoteOptions & { out?: string }) => {
    const history = await (
      await connectToStack(options)
    ).get<AuditExport>(`${buildRequestPath(id)}/audit`);
    const json = JSON.stringify(history, null, 2);
    if (out === undefined) return console.log(json);
    await writeNewFile(out, `${json}\n`);
    const recordCount = history.records.length;
    printResult(
      options,
      { job: id, records: recordCount, file: out },
      `${recordCount} records are in ${out}.`,
    );
  });

const verifyCommand = createRemoteCommand(
  "verify",
  "check that an export or a download is whole and unchanged",
)
  .argument("<file>", "what `audit export` or `audit download` wrote")
  .option("--key <file>", "the public key to trust (default: that of the stack you logged in to)")
  .addHelpText("after", "\nExit status: 0 if it is intact, 1 if not, 2 if it could not be checked.")
  .action(async (path: string, options: RemoteOptions & { key?: string }) => {
    const file = await loadInputFile(path);
    const { checkOrderDownload, isZipFile } = await import("../audit/order.ts");
    const result = isZipFile(file)
      ? checkOrderDownload(file, await loadTrustedKey(options))
      : checkHistory(readAuditExport(file), await loadTrustedKey(options));
    printResult(options, result, formatAuditResult(result));
    if (!result.intact) process.exitCode = EXIT_NEGATIVE_RESULT;
  });

const keyCommand = createRemoteCommand(
  "key",
  "print the stack's public key, to keep for `verify --key`",
).action(async (options: RemoteOptions) => {
  const auditKey = await fetchAuditKey(options);
  printResult(options, auditKey, auditKey.publicKey.trimEnd());
});

export const auditCommand = new Command("audit")
  .description("export a request's signed history or an order's evidence, and verify it offline")
  .addCommand(exportCommand)
  .addCommand(downloadCommand)
  .addCommand(verifyCommand)
  .addCommand(keyCommand);

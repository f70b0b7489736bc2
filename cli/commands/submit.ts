import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import { computeSha256 } from "../../contracts/digest.ts";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import type { InputFile } from "../../lib/parsing/files/file.ts";
import { createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { withIdempotencyKey } from "../client/idempotency-key.ts";
import {
  fetchRequest,
  printRequest,
  type RequestWithText,
  waitUntilSettled,
} from "../client/request.ts";
import { submitFile } from "../client/send-file.ts";
import { connectToStack } from "../client/server.ts";
import { CommandError, EXIT_NEGATIVE_RESULT, EXIT_NO_RESPONSE } from "../command-error.ts";

interface SubmitOptions extends RemoteOptions {
  text?: string;
  idempotencyKey?: string;
  wait: boolean;
  costCentre?: string;
  neededBy?: string;
  reason?: string;
  singleSource?: string;
}

async function readSubmission(
  path: string | undefined,
  text: string | undefined,
): Promise<InputFile> {
  if (path === undefined && text !== undefined)
    return { name: "request.txt", bytes: Buffer.from(text) };
  if (path === undefined || text !== undefined)
    throw new InvalidInputError('Give either a file, or --text "2 office chairs".');
  if (path === "-") return { name: "request.txt", bytes: await buffer(process.stdin) };
  const { readInputFile } = await import("../files.ts");
  const { bytes } = await readInputFile(path).catch((error: InvalidInputError) => {
    throw new InvalidInputError(
      `${error.message}. If that is the request itself, put --text before it.`,
    );
  });
  return { name: basename(path), bytes };
}

async function runSubmit(path: string | undefined, options: SubmitOptions): Promise<void> {
  const { url, json, text, idempotencyKey, wait, ...defaults } = options;
  const file = await readSubmission(path, text);
  const server = await connectToStack(options);

  async function submitWithKey(key: string): Promise<RequestWithText> {
    const id = await submitFile(server, file, defaults, key);
    if (!wait) return fetchRequest(server, id);
    const request = await waitUntilSettled(server, id);
    if (request.status !== "working") return request;
    throw new CommandError(
      EXIT_NO_RESPONSE,
      `It is submitted, but has no draft yet. Run: countersign status ${id}`,
    );
  }
  const request = await (idempotencyKey
    ? submitWithKey(idempotencyKey)
    : withIdempotencyKey(server.origin, [computeSha256(file.bytes), defaults], submitWithKey));

  printRequest(request, server, options);
  if (!["working", "awaiting-approval", "ordered"].includes(request.status))
    process.exitCode = EXIT_NEGATIVE_RESULT;
}

export const submitCommand = createRemoteCommand(
  "submit",
  "send a request, wait for its draft and print it",
)
  .argument(
    "[file]",
    "JSON, a CSV or Excel table, text, an e-mail or a PDF quote; - is standard input",
  )
  .option("--text <words>", "the request in words, in place of a file")
  .option("--cost-centre <id>", "if the request names none (default: your own)")
  .option("--needed-by <date>", "if the request names none, such as 2027-03-01")
  .option("--reason <text>", "if the request gives none")
  .option("--single-source <text>", "why only one supplier was asked")
  .option("--idempotency-key <key>", "the same key always gives the same request")
  .option("--no-wait", "print the request at once, without waiting for its draft")
  .addHelpText(
    "after",
    `
If it breaks off, run it again: you get the same request, not a second one.
Exit status: 0 if it went to its approvers, 1 if it is held or has questions,
2 for a wrong call or unreadable input, 3 if no answer came.

Examples:
  countersign submit examples/workspace/requests/new-starters.json
  countersign submit --text "2 office chairs" --reason "New starters"`,
  )
  .action(runSubmit);

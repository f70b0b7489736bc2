// A decision applies to the revision that the user named or saw, never implicitly to the latest.
import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { getNextStepNumber } from "../../contracts/api/views.ts";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import type { Decision } from "../../contracts/job/inputs.ts";
import { CommandError, EXIT_NEGATIVE_RESULT } from "../command-error.ts";
import { sanitizeText } from "../output.ts";
import { createRemoteCommand, parsePositiveInteger, type RemoteOptions } from "./command.ts";
import { fetchRequest, formatRequest, postRequestAction, type RequestWithText } from "./request.ts";
import type { ApiClient } from "./server.ts";

export type DecisionOptions = RemoteOptions &
  Partial<Pick<Decision, "revision" | "comment" | "step">>;

/** Shows `draft`, and returns the user's reply to `question`. */
type Prompter = (draft: string, question: string) => Promise<string>;

export const createDecisionCommand = (name: string, description: string): Command =>
  createRemoteCommand(name, description)
    .argument("<id>", "the request")
    .option(
      "--revision <number>",
      "the revision you mean (default: show it, and ask)",
      parsePositiveInteger,
    )
    .option("--comment <text>", "why; the requester and the history get it");

const promptAtTerminal: Prompter = async (draft, question) => {
  if (!process.stdin.isTTY) {
    throw new InvalidInputError(
      "There is no terminal to ask at. Read the draft with `countersign status`, and name its --revision.",
    );
  }
  console.error(`${sanitizeText(draft)}\n`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D count as "no".
  const reply = await terminal.question(question).catch(() => "");
  terminal.close();
  return reply;
};

/** Sends `decision`, and returns the updated request. Without `revision`, it asks for confirmation. */
export async function sendDecision(
  server: ApiClient,
  id: string,
  decision: "approve" | "reject",
  { revision, comment, step }: DecisionOptions,
  promptUser = promptAtTerminal,
): Promise<RequestWithText> {
  if (revision)
    return postRequestAction(server, id, "decisions", { decision, revision, comment, step });

  const request = await fetchRequest(server, id);
  if (decision === "approve" && !request.seal)
    throw new CommandError(
      EXIT_NEGATIVE_RESULT,
      `The request is ${request.status}, so there is nothing to sign.`,
    );
  const question = `Do you ${decision} revision ${request.revision}? [y/N] `;
  if (!/^y(es)?$/i.test((await promptUser(formatRequest(request, server), question)).trim()))
    throw new CommandError(EXIT_NEGATIVE_RESULT, "Nothing was decided.");
  return postRequestAction(server, id, "decisions", {
    decision,
    comment,
    revision: request.revision,
    seal: request.seal,
    step: step ?? (request.seal && getNextStepNumber(request)),
  });
}

// Submits an example request, so that a first-time user has something to approve.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { formatNameAlternatives } from "../../lib/purchasing/request/format.ts";
import { buildRequestPath, type RequestWithText, waitUntilSettled } from "../client/request.ts";
import { connectToLocalRuntime } from "../client/server.ts";
import { CommandError } from "../command-error.ts";

/** The idempotency key is fixed, so only the first start creates a request. */
async function submitExample(url: string, directory: string): Promise<RequestWithText> {
  const server = await connectToLocalRuntime(url, "requester");
  const body = JSON.parse(await readFile(join(directory, "requests", "new-starters.json"), "utf8"));
  const headers = { "Idempotency-Key": "the example request" };
  const { id } = await server.send<{ id: string }>("POST", "/requests", body, headers);
  return waitUntilSettled(server, id);
}

/** Submits the example request. Returns its text and link, or undefined unless it awaits approval. */
export async function prepareExampleRequest(
  url: string,
  directory: string,
  workspace: Workspace,
): Promise<string | undefined> {
  // The user may have edited the example so that it is refused. That must not stop the stack.
  const view = await submitExample(url, directory).catch((error: unknown) => {
    if (!(error instanceof CommandError)) throw error;
  });
  if (view?.status !== "awaiting-approval") return undefined;
  const invitation = `Open this, and sign in as ${formatNameAlternatives(view.waitingOn, workspace)} to approve it:`;
  return `Example request: ${view.title}\n\n${view.text}\n\n${invitation}\n  ${url}${buildRequestPath(view.id)}`;
}

// Fetches, updates and prints a single request.
import { setTimeout } from "node:timers/promises";
import type { RequestView } from "../../contracts/api/views.ts";
import { toSingleLine } from "../../contracts/single-line.ts";
import { CommandError } from "../command-error.ts";
import { printResult } from "../output.ts";
import type { RemoteOptions } from "./command.ts";
import type { ApiClient } from "./server.ts";

/** The text and the fields come in one response, so the user sees what the approval digest covers. */
export type RequestWithText = RequestView & { text: string };

const POLL_TIMEOUT_MS = 120_000;
const INITIAL_POLL_INTERVAL_MS = 50;
const MAX_POLL_INTERVAL_MS = 2000;

export const buildRequestPath = (id: string): string => `/requests/${encodeURIComponent(id)}`;

export const fetchRequest = (server: ApiClient, id: string): Promise<RequestWithText> =>
  server.get(`${buildRequestPath(id)}?with=text`);

/** Polls until the request's status is not `working`, or for `POLL_TIMEOUT_MS`, and returns it. */
export async function waitUntilSettled(server: ApiClient, id: string): Promise<RequestWithText> {
  const deadline = Date.now() + POLL_TIMEOUT_MS;
  for (
    let intervalMs = INITIAL_POLL_INTERVAL_MS;
    ;
    intervalMs = Math.min(intervalMs * 1.3, MAX_POLL_INTERVAL_MS)
  ) {
    const request = await fetchRequest(server, id);
    if (request.status !== "working" || Date.now() > deadline) return request;
    await setTimeout(intervalMs);
  }
}

/** Posts `body` to the request's `action` route, and returns the request once it has settled. */
export async function postRequestAction(
  server: ApiClient,
  id: string,
  action: string,
  body: object,
): Promise<RequestWithText> {
  await server.send("POST", `${buildRequestPath(id)}/${action}`, body);
  return waitUntilSettled(server, id).catch((error: unknown) => {
    if (!(error instanceof CommandError)) throw error;
    throw new CommandError(
      error.exitCode,
      `That is recorded, but what followed is unknown. ${error.message}`,
    );
  });
}

function formatStatusLines({ id, status, reason, waitingOn, orders }: RequestWithText): string[] {
  return [
    `Status: ${status}${reason ? `. ${reason}` : ""}`,
    ...(waitingOn.length > 0 ? [`Waiting on: ${waitingOn.join(" or ")}`] : []),
    ...(status === "needs-input" ? [`To answer: countersign answer ${id} QUESTION=ANSWER`] : []),
    ...orders.map(({ number, supplier, status }) => `Order ${number} to ${supplier}: ${status}`),
  ];
}

export function formatRequest(request: RequestWithText, { origin }: ApiClient): string {
  const { id, revision, requester, title, text } = request;
  return [
    toSingleLine(`Request ${id}, revision ${revision}, from ${requester}: ${title}`),
    text,
    [...formatStatusLines(request), origin + buildRequestPath(id)].map(toSingleLine).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function printRequest(
  request: RequestWithText,
  server: ApiClient,
  options: RemoteOptions,
): void {
  const { text, ...view } = request;
  printResult(options, view, formatRequest(request, server));
}

// The HTTP transport to suppliers. The A2A SDK enforces no limits of its own.
import { type IncomingMessage, request as http } from "node:http";
import { request as https } from "node:https";
import { isSafeUrl } from "../../../contracts/workspace/safe-url.ts";
import { readBodyWithLimit } from "../../../lib/values/response-body.ts";
import { SupplierAgentError } from "./supplier-agent-error.ts";

/** Ten times the size of a quote with 1,000 lines. */
const MAX_RESPONSE_BYTES = 1_000_000;

async function sendRequest(request: Request, signal: AbortSignal): Promise<Response> {
  const url = new URL(request.url);
  if (!isSafeUrl(url))
    throw new SupplierAgentError("Its agent names an address that is not https.");
  const body = Buffer.from(await request.arrayBuffer());
  const options = { method: request.method, headers: Object.fromEntries(request.headers), signal };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const clientRequest =
      url.protocol === "https:"
        ? https(url, { ...options, minVersion: "TLSv1.3" }, resolve)
        : http(url, options, resolve);
    clientRequest.on("error", reject).end(body);
  });
  const bytes = await readBodyWithLimit(
    MAX_RESPONSE_BYTES,
    response,
    () => new SupplierAgentError("Its agent's reply is over 1 MB."),
  );
  if (response.statusCode !== 200)
    throw new SupplierAgentError(`Its agent answered with HTTP status ${response.statusCode}.`);
  return new Response(bytes, { headers: { "Content-Type": "application/json" } });
}

/**
 * Creates a `fetch` that requires TLS 1.3, follows no redirects, limits the response size, and
 * aborts with `signal`.
 */
export const createSupplierFetch =
  (signal: AbortSignal, headers: Record<string, string> = {}): typeof fetch =>
  async (input, init) => {
    const request = new Request(input, init);
    for (const [name, value] of Object.entries(headers)) request.headers.set(name, value);
    try {
      return await sendRequest(request, signal);
    } catch (error) {
      if (error instanceof SupplierAgentError) throw error;
      if (signal.aborted) throw new SupplierAgentError("Its agent did not answer in time.");
      throw new SupplierAgentError(
        `Its agent can't be reached (${(error as NodeJS.ErrnoException).code}).`,
      );
    }
  };

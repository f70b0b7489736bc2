import { once } from "node:events";
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { InvalidInputError } from "../../contracts/invalid-input.ts";

export type Listener = (request: IncomingMessage, response: ServerResponse) => unknown;

export interface LoopbackServer {
  url: string;
  /** Requests wait until `listener` is set. */
  setListener(listener: Listener): void;
  close(): void;
}

/**
 * Starts a server that only local programs and its own pages can use. A foreign `Host` header
 * indicates DNS rebinding, and a foreign `Origin` header a cross-origin request.
 */
export async function listenOnLoopback(port: number): Promise<LoopbackServer> {
  const listenerReady = Promise.withResolvers<Listener>();
  const handleRequest: RequestListener = (request, response) => {
    const { host = "", origin = `http://${host}` } = request.headers;
    if (
      allowedHosts.includes(host) &&
      allowedHosts.some((allowedHost) => origin === `http://${allowedHost}`)
    ) {
      void listenerReady.promise.then((listener) => listener(request, response));
      return;
    }
    const detail = "The local runtime answers only on its own address, and only to its own pages.";
    response.writeHead(403, { "Content-Type": "application/problem+json" });
    response.end(JSON.stringify({ type: "about:blank", status: 403, title: "Forbidden", detail }));
  };

  // Idle connections stay open, so that a client never reuses one just as it closes.
  const server = createServer({ keepAliveTimeout: 0 }, handleRequest).listen(port, "127.0.0.1");
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? "is in use" : `can't be used (${error.code})`;
    throw new InvalidInputError(
      `Port ${port} ${cause}. Choose another with --port, or 0 for any free one.`,
    );
  });
  const { port: boundPort } = server.address() as AddressInfo;
  const allowedHosts = [`127.0.0.1:${boundPort}`, `localhost:${boundPort}`];
  return {
    url: `http://${allowedHosts[0]}`,
    setListener: listenerReady.resolve,
    close() {
      server.close().closeAllConnections();
    },
  };
}

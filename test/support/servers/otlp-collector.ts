// An OTLP collector on loopback.
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll } from "@jest/globals";
import { listenOnLoopback } from "../../../infra/local/loopback.ts";

const flattenAttributes = (attributes: any[]) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Starts a collector for the enclosing file or block, and resets it after each test. */
export function useCollector() {
  let closeServer: () => void;
  const collector = {
    url: "",
    /** The HTTP status or failure to respond with. The request is recorded in every case. */
    responseMode: 200 as number | "hang" | "drop",
    requests: [] as { path?: string; headers: any; body: string }[],
    /** The sockets left open by `"hang"`. */
    hungSockets: [] as Socket[],
    listSpans: () =>
      collector.requests
        .flatMap(({ body }) => JSON.parse(body).resourceSpans)
        .flatMap(({ resource, scopeSpans }) =>
          scopeSpans[0].spans.map((span) => ({
            ...span,
            service: flattenAttributes(resource.attributes)["service.name"],
            attributes: flattenAttributes(span.attributes),
          })),
        ),
  };
  beforeAll(async () => {
    const server = await listenOnLoopback(0);
    server.setListener(async (request, response) => {
      collector.requests.push({
        path: request.url,
        headers: request.headers,
        body: await text(request),
      });
      if (collector.responseMode === "drop") request.socket.destroy();
      else if (collector.responseMode === "hang") collector.hungSockets.push(request.socket);
      else response.writeHead(collector.responseMode).end("{}");
    });
    collector.url = server.url;
    closeServer = () => server.close();
  });
  afterEach(
    () => void Object.assign(collector, { requests: [], hungSockets: [], responseMode: 200 }),
  );
  afterAll(() => closeServer());
  return collector;
}

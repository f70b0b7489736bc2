// The interface that the contract tests need from an ERP, and a proxy that injects faults.
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { afterAll } from "@jest/globals";

export interface ErpTestServer {
  /** The `erp` settings for connecting to this server. */
  settings: any;
  secret: object;
  /** Lists the purchases with `reference`, bypassing the adapter, as in "confirmed 464.94". */
  listPurchases(reference: string): Promise<string[]>;
  /** Patterns that identify the create and confirm requests. */
  writes: { create: RegExp; confirm: RegExp };
}

type RequestHandler = (request: Request) => Response | Promise<Response>;

const servers: any[] = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/** Starts a loopback server that runs until the file's tests end, and returns its URL. */
export async function startLoopbackServer(fetch: RequestHandler) {
  const server = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  servers.push(server);
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

export type InjectedFault = (forwardRequest: () => Promise<Response>) => Promise<Response>;

const createBadGatewayResponse = () => new Response("Bad gateway", { status: 502 });
export const dropRequest: InjectedFault = async () => createBadGatewayResponse();
export const dropResponse: InjectedFault = async (forwardRequest) => (
  await forwardRequest(),
  createBadGatewayResponse()
);

/** Creates a fault that delays a request, or only its response, until `release` is called. */
export function createDelayFault(phase: "request" | "response") {
  const [reached, released, done] = [0, 1, 2].map(() => Promise.withResolvers<void>());
  const fault: InjectedFault = async (forwardRequest) => {
    const response = phase === "response" ? await forwardRequest() : undefined;
    reached.resolve();
    await released.promise;
    return response ?? forwardRequest();
  };
  return {
    fault: (forwardRequest) => fault(forwardRequest).finally(done.resolve),
    reached: reached.promise,
    release: () => (released.resolve(), done.promise),
  };
}

/** Starts a proxy for `handler`. `injectFault` applies a fault to the next matching request. */
export async function startFaultProxy(handler: RequestHandler) {
  let pendingFault: { pattern: RegExp; fault: InjectedFault } | undefined;
  const url = await startLoopbackServer(async (request) => {
    const { method, headers } = request;
    const body = await request.text();
    const forwardRequest = async () =>
      handler(new Request(request.url, { method, headers, ...(body && { body }) }));
    if (!pendingFault?.pattern.test(`${method} ${request.url} ${body}`)) return forwardRequest();
    const { fault } = pendingFault;
    pendingFault = undefined;
    return fault(forwardRequest);
  });
  return {
    url,
    injectFault: (pattern: RegExp, fault: InjectedFault) => {
      pendingFault = { pattern, fault };
    },
  };
}

export type FaultInjectableErp = ErpTestServer & {
  injectFault(pattern: RegExp, fault: InjectedFault): void;
};

/** Every ERP under test has these records. Its tax "Odd" is 5%, whatever the settings say. */
export const ALDER = "Alder Office Supplies Ltd";
export const TAXES = { "VAT 22": 22, "VAT 23": 23, Odd: 5 };
export const ITEMS = ["CHR-100", "MISC"];

export const roundToCents = (value: number) => Math.round(value * 100 + 1e-7) / 100;

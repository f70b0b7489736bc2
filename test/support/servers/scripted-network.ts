// A resolver and a transport that open no socket, so a test connects nowhere even if a guard fails.
import { EventEmitter } from "node:events";
import { isIP } from "node:net";
import { addAbortSignal, Readable } from "node:stream";
import type { Network } from "../../../functions/tools/web/download.ts";

export const PUBLIC_ADDRESS = "93.184.216.34";

export interface ScriptedResponse {
  status?: number;
  headers?: Record<string, string>;
  body?: string | Buffer | Iterable<Buffer> | AsyncIterable<Buffer>;
}

export const createRedirect = (location: string): ScriptedResponse => ({
  status: 302,
  headers: { location },
});

/** `pages` is keyed by URL. A hostname that is not in `hosts` resolves to `PUBLIC_ADDRESS`. */
export function createScriptedNetwork(
  pages: Record<string, ScriptedResponse>,
  hosts: Record<string, () => string[]> = {},
) {
  const connectedAddresses: string[] = [];
  const resolve = async (hostname: string) =>
    (hosts[hostname]?.() ?? [PUBLIC_ADDRESS]).map((address) => ({
      address,
      family: isIP(address),
    }));

  function get(url: URL, { lookup, signal }: any) {
    const request = new EventEmitter();
    signal.addEventListener("abort", () => request.emit("error", signal.reason));
    function onLookup(error: Error | null, addresses: { address: string }[]) {
      if (error) return request.emit("error", error);
      connectedAddresses.push(...addresses.map(({ address }) => address));
      const { status = 200, headers = {}, body = "" } = pages[url.href] ?? { status: 404 };
      const stream = Readable.from(typeof body === "string" ? Buffer.from(body) : body);
      Object.assign(addAbortSignal(signal, stream), { statusCode: status, headers });
      return request.emit("response", stream);
    }
    // Like Node's sockets, this calls `lookup` only for hostnames, not for IP addresses.
    const host = url.hostname.replaceAll(/[[\]]/g, "");
    setImmediate(() =>
      isIP(host) ? onLookup(null, [{ address: host }]) : lookup(host, { all: true }, onLookup),
    );
    return request;
  }
  return { connectedAddresses, ...({ resolve, get } as Network) };
}

// An HTTPS download that can connect only to public internet addresses.
import type { LookupAddress } from "node:dns";
import { once } from "node:events";
import type { ClientRequest, IncomingMessage } from "node:http";
import type { RequestOptions } from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { MIMEType } from "node:util";
import ipaddr from "ipaddr.js";
import { readBodyWithLimit } from "../../../lib/values/response-body.ts";

const MAX_RESPONSE_BYTES = 2_000_000;
const MAX_REDIRECTS = 4;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const SUPPORTED_MEDIA_TYPES = ["text/html", "application/xhtml+xml", "text/plain"];
/** No global IPv6 address has been allocated outside this block. */
const GLOBAL_IPV6_RANGE = ipaddr.parseCIDR("2000::/3");

export interface Network {
  resolve(hostname: string): Promise<LookupAddress[]>;
  /** This has the semantics of `get` in `node:https`. */
  get(url: URL, options: RequestOptions): ClientRequest;
}

export interface Download {
  url: URL;
  type: MIMEType;
  bytes: Buffer;
}

function isPublicAddress({ address: initialUrl }: LookupAddress): boolean {
  const ip = ipaddr.parse(initialUrl);
  return ip.range() === "unicast" && (ip.kind() === "ipv4" || ip.match(GLOBAL_IPV6_RANGE));
}

/** The socket calls this lookup while connecting, so the validated address is the one that is used. */
const createPublicOnlyLookup =
  (network: Network): LookupFunction =>
  (hostname, _, onResolved) => {
    const publicAddresses = network.resolve(hostname).then((addresses) => {
      if (addresses.length > 0 && addresses.every(isPublicAddress)) return addresses;
      throw new Error(`${hostname} is not a public address.`);
    });
    publicAddresses.then(
      (addresses) => onResolved(null, addresses),
      (error: Error) => onResolved(error, []),
    );
  };

async function sendRequest(
  url: URL,
  network: Network,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  if (url.protocol !== "https:" || url.port || url.username || url.password)
    throw new Error("Only https addresses with no port or password are read.");
  // A socket skips the lookup for an IP literal, so that address would not be validated.
  if (isIP(url.hostname.replaceAll(/[[\]]/g, ""))) throw new Error("Only named hosts are read.");
  const options = {
    signal,
    lookup: createPublicOnlyLookup(network),
    // This makes the socket request all of a host's addresses, the form that `lookup` returns.
    autoSelectFamily: true,
    // This forces a dedicated connection and bypasses any proxy set in the environment.
    agent: false,
    headers: {
      Accept: SUPPORTED_MEDIA_TYPES.join(", "),
      "Accept-Encoding": "identity",
      "User-Agent": "countersign",
    },
  };
  // An error after the response starts is also emitted on its body. Without a listener on the
  // request, it would crash the process.
  const request = network.get(url, options).on("error", () => undefined);
  const [response] = await once(request, "response");
  return response as IncomingMessage;
}

/** Downloads text or HTML from a public HTTPS URL. Every redirect target is validated too. */
export async function downloadPage(
  initialUrl: string,
  network: Network,
  signal: AbortSignal,
): Promise<Download> {
  let url = new URL(initialUrl);
  for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
    const response = await sendRequest(url, network, signal);
    const { statusCode = 0, headers } = response;
    try {
      if (REDIRECT_STATUSES.has(statusCode) && headers.location) {
        url = new URL(headers.location, url);
        continue;
      }
      if (statusCode !== 200) throw new Error(`It answered HTTP ${statusCode}.`);
      const type = new MIMEType(headers["content-type"] ?? "text/html");
      if (!SUPPORTED_MEDIA_TYPES.includes(type.essence)) throw new Error("It is not text or HTML.");
      return { url, type, bytes: await readBodyWithLimit(MAX_RESPONSE_BYTES, response) };
    } finally {
      response.destroy();
    }
  }
  throw new Error(`It redirects more than ${MAX_REDIRECTS} times.`);
}

import { InvalidInputError } from "../../contracts/invalid-input.ts";
import { readConfig } from "./config.ts";

/** The default address of `countersign start`. */
const DEFAULT_LOCAL_URL = "http://127.0.0.1:4280";

export const isLoopback = (address: string): boolean =>
  ["127.0.0.1", "localhost", "[::1]"].includes(new URL(address).hostname);

/**
 * Returns the origin of `requestedUrl`, else of the last login, else of the local runtime. It must
 * be HTTPS or loopback, so that a token never crosses a network in plain text.
 */
export async function resolveOrigin(requestedUrl: string | undefined): Promise<string> {
  const address = requestedUrl ?? (await readConfig("url")) ?? DEFAULT_LOCAL_URL;
  const url = URL.parse(address);
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(address)))
    return url.origin;
  throw new InvalidInputError(
    `The address "${address}" must start with https://, or with http:// for 127.0.0.1 or localhost.`,
  );
}

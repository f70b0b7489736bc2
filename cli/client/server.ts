import { InvalidInputError } from "../../contracts/invalid-input.ts";
import { resolveOrigin } from "./address.ts";
import type { RemoteOptions } from "./command.ts";
import { buildConfigName, readConfig } from "./config.ts";
import { fetchJson } from "./http.ts";

/** A client for a stack's API, authenticated as one person. Paths are relative to /v1. */
export interface ApiClient {
  origin: string;
  get<T>(path: string): Promise<T>;
  send<T>(method: "POST" | "PUT", path: string, body: object, headers?: object): Promise<T>;
}

export function createApiClient(origin: string, token: string): ApiClient {
  const callApi = <T>(path: string, init: RequestInit, headers?: object): Promise<T> =>
    fetchJson(new URL(`/v1${path}`, origin), {
      ...init,
      headers: { ...headers, Authorization: `Bearer ${token}` },
    });
  return {
    origin,
    get: (path) => callApi(path, {}),
    send: (method, path, body, headers) =>
      body instanceof FormData
        ? callApi(path, { method, body }, headers)
        : callApi(
            path,
            { method, body: JSON.stringify(body) },
            { ...headers, "Content-Type": "application/json" },
          ),
  };
}

/** Fetches a token for any `person`. Only the local runtime issues these. */
export async function fetchLocalToken(origin: string, person: string): Promise<string> {
  const init = { method: "POST", body: JSON.stringify({ person }) };
  return (await fetchJson<{ token: string }>(new URL("/local/token", origin), init)).token;
}

/** Returns a client for the local runtime, authenticated as `person`. */
export const connectToLocalRuntime = async (origin: string, person: string): Promise<ApiClient> =>
  createApiClient(origin, await fetchLocalToken(origin, person));

/** Returns a client for the stack at `url`, with the token from COUNTERSIGN_TOKEN or from `login`. */
export async function connectToStack({ url }: RemoteOptions): Promise<ApiClient> {
  const environmentToken = process.env.COUNTERSIGN_TOKEN?.trim();
  // Without `url`, the token would be sent to whichever stack was last logged in to.
  if (environmentToken && !url)
    throw new InvalidInputError("With COUNTERSIGN_TOKEN, give --url or COUNTERSIGN_URL too.");
  if (environmentToken && /[^!-~]/.test(environmentToken))
    throw new InvalidInputError("COUNTERSIGN_TOKEN must hold the token alone.");
  const origin = await resolveOrigin(url);
  const token = environmentToken || (await readConfig(buildConfigName(origin, "token")));
  if (!token)
    throw new InvalidInputError(`You are not logged in. Run: countersign login --url ${origin}`);
  return createApiClient(origin, token);
}

// HTTP requests to a registry. Any result but a valid response is a `RegistryUnavailableError`.
import type * as z from "zod";
import type { Company, RegistryResponse } from "../../../contracts/agents/research-tools.ts";
import { readBodyWithLimit } from "../../../lib/values/response-body.ts";

/** A page of 20 GLEIF records is about 60 KB. */
const MAX_RESPONSE_BYTES = 1_000_000;
/** These statuses are a rate limit or an error in one request, so they do not indicate an outage. */
const NON_OUTAGE_STATUSES = new Set([400, 404, 429]);

export interface RegistryConnection {
  /** The registry's base URL. */
  url: string;
  signal: AbortSignal;
  apiKey?: string;
}

/** `message` completes a sentence that starts with the registry's name. It never quotes the request. */
export class RegistryUnavailableError extends Error {
  override readonly name = "RegistryUnavailableError";
  readonly isDown: boolean;
  readonly status?: number;

  constructor(message: string, { isDown, status }: { isDown: boolean; status?: number }) {
    super(message);
    this.isDown = isDown;
    this.status = status;
  }
}

/** Fetches `path` from the registry and parses the JSON response with `schema`. */
export async function fetchRegistryJson<T>(
  { url, signal }: RegistryConnection,
  path: string,
  schema: z.ZodType<T>,
  init: RequestInit = {},
): Promise<T> {
  const createErrorHandler = (reason: string) => (): never => {
    throw new RegistryUnavailableError(signal.aborted ? "took too long" : reason, { isDown: true });
  };
  // Redirects are not followed, so an API key is sent only to the host
  // that its secret is named for.
  const response = await fetch(url + path, { ...init, signal, redirect: "manual" }).catch(
    createErrorHandler("could not be reached"),
  );
  const { ok, status, body } = response;
  if (!ok || !body) {
    await body?.cancel();
    const reason = status === 429 ? "is limiting requests" : `answered HTTP ${status}`;
    throw new RegistryUnavailableError(reason, {
      isDown: !NON_OUTAGE_STATUSES.has(status),
      status,
    });
  }
  return readBodyWithLimit(MAX_RESPONSE_BYTES, body)
    .then((bytes) => schema.parse(JSON.parse(bytes.toString())))
    .catch(createErrorHandler("gave an answer that can't be read"));
}

/** Returns the companies that `lookup` found, or the reason why the registry was unavailable. */
export async function toRegistryAnswer(lookup: Promise<Company[]>): Promise<RegistryResponse> {
  try {
    return { companies: await lookup };
  } catch (error) {
    if (!(error instanceof RegistryUnavailableError)) throw error;
    return { unknown: error.message, isDown: error.isDown };
  }
}

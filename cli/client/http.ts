import pRetry from "p-retry";
import {
  CommandError,
  EXIT_NEGATIVE_RESULT,
  EXIT_NO_RESPONSE,
  EXIT_USAGE_ERROR,
} from "../command-error.ts";
import { sanitizeText } from "../output.ts";

/** API Gateway times out after 30 s. */
const TIMEOUT_MS = 35_000;
/** Allows for 10 MB at 300 kbit/s. */
const UPLOAD_TIMEOUT_MS = 300_000;
/** Retries are safe because every route is idempotent. */
const RETRY_OPTIONS = { retries: 2, minTimeout: 200 };

function toCommandError({ status, url }: Response, detail: string | undefined): CommandError {
  const { origin } = new URL(url);
  const message = sanitizeText(detail ?? `${origin} answered with HTTP ${status}.`);
  if (status === 401) {
    const advice = `Your sign-in has ended, or does not count. Run: countersign login --url ${origin}`;
    return new CommandError(EXIT_USAGE_ERROR, `${message}\n${advice}`);
  }
  if (status === 429 || status >= 500) return new CommandError(EXIT_NO_RESPONSE, message);
  return new CommandError(
    status === 403 || status === 409 ? EXIT_NEGATIVE_RESULT : EXIT_USAGE_ERROR,
    message,
  );
}

async function sendRequest(
  url: URL,
  init: RequestInit,
  timeoutMs: number,
): Promise<[Response, Buffer]> {
  const throwUnreachable = (error: Error): never => {
    const { message } = (error.cause ?? error) as Error;
    throw new CommandError(
      EXIT_NO_RESPONSE,
      `No answer from ${url.origin} (${message}). It is safe to try again.`,
    );
  };
  // Redirects are not followed, because one could send the token or the request to any host.
  const signal = AbortSignal.timeout(timeoutMs);
  const response = await fetch(url, { ...init, redirect: "manual", signal }).catch(
    throwUnreachable,
  );
  return [response, Buffer.from(await response.arrayBuffer().catch(throwUnreachable))];
}

const withRetries = <T>(attempt: () => Promise<T>): Promise<T> =>
  pRetry(attempt, {
    ...RETRY_OPTIONS,
    shouldRetry: ({ error }) =>
      error instanceof CommandError && error.exitCode === EXIT_NO_RESPONSE,
  });

/** Returns the response's JSON, or throws a `CommandError` with the server's error message. */
export const fetchJson = <T>(url: URL, init: RequestInit = {}): Promise<T> =>
  withRetries(async () => {
    const [response, body] = await sendRequest(url, init, TIMEOUT_MS);
    const text = body.toString();
    const isJson = /[/+]json\b/.test(response.headers.get("Content-Type") ?? "");
    if (!response.ok) throw toCommandError(response, isJson ? JSON.parse(text).detail : undefined);
    if (!isJson)
      throw new CommandError(
        EXIT_USAGE_ERROR,
        `${url.origin} is not countersign's API. Check --url.`,
      );
    return JSON.parse(text) as T;
  });

/** Posts a presigned form to S3, or throws a `CommandError` with S3's error message. */
export const postToS3 = (url: URL, body: FormData): Promise<void> =>
  withRetries(async () => {
    const [response, xml] = await sendRequest(url, { method: "POST", body }, UPLOAD_TIMEOUT_MS);
    if (response.ok) return;
    const cause = /<Message>(.*?)</.exec(xml.toString())?.[1] ?? `HTTP ${response.status}`;
    throw new CommandError(
      EXIT_NO_RESPONSE,
      sanitizeText(`${url.origin} did not take the file: ${cause}`),
    );
  });

/** Downloads the file at a `url` that the API returned. */
export const fetchBytes = (url: URL): Promise<Buffer> =>
  withRetries(async () => {
    const [response, bytes] = await sendRequest(url, {}, UPLOAD_TIMEOUT_MS);
    if (response.ok) return bytes;
    throw new CommandError(
      EXIT_NO_RESPONSE,
      `${url.origin} did not give the file: HTTP ${response.status}`,
    );
  });

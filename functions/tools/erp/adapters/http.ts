// HTTP and JSON helpers shared by the ERP adapters.
import Big from "big.js";
import * as z from "zod";

/** This is shorter than the tool's own timeout, so that a slow ERP is reported as the cause. */
export const ERP_TIMEOUT_MS = 45_000;

const PAGE_SIZE = 500;

export interface JsonResponse {
  status: number;
  /** The parsed body, or undefined if the response is not JSON. */
  json?: unknown;
}

/** Sends one request without retries. Redirects are not followed, as they could leak credentials. */
export async function sendJsonRequest(
  method: string,
  url: string,
  headers: Record<string, string>,
  body?: unknown,
): Promise<JsonResponse> {
  try {
    const response = await fetch(url, {
      method,
      headers: { Accept: "application/json", "Content-Type": "application/json", ...headers },
      body: JSON.stringify(body),
      redirect: "manual",
      signal: AbortSignal.timeout(ERP_TIMEOUT_MS),
    });
    const isJson = response.headers.get("Content-Type")?.includes("json");
    const text = await response.text();
    return { status: response.status, json: isJson && text ? JSON.parse(text) : undefined };
  } catch (error) {
    throw new Error(`${method} request to ERP host ${new URL(url).host} failed`, { cause: error });
  }
}

/** Creates the error for a response that is neither a result nor a refusal. */
export const createResponseError = (erpName: string, { status }: JsonResponse): Error =>
  new Error(
    status === 401
      ? `${erpName} does not accept the credentials`
      : `${erpName} returned HTTP ${status} with no result`,
  );

/** Calls `fetchPage` until it returns a short page, and returns all rows. */
export async function fetchAllPages<T>(
  fetchPage: (offset: number, limit: number) => Promise<T[]>,
): Promise<T[]> {
  const rows: T[] = [];
  for (let hasMore = true; hasMore;) {
    const pageRows = await fetchPage(rows.length, PAGE_SIZE);
    rows.push(...pageRows);
    hasMore = pageRows.length === PAGE_SIZE;
  }
  return rows;
}

/** Parses a JSON number into a decimal string, rounding away floating-point error. */
export const DecimalFromFloat = z.number().transform((value) => new Big(value).round(9).toFixed());

/** Parses optional text, which an ERP returns as "", `null` or `false` when it is absent. */
export const OptionalText = z
  .union([z.string(), z.literal(false)])
  .nullish()
  .transform((value) => value || undefined);

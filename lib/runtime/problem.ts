import { STATUS_CODES } from "node:http";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import * as z from "zod";
import { HttpError } from "../../contracts/api/http-error.ts";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import { logger } from "./observability.ts";

/** A problem details object, as defined by RFC 9457. */
export const Problem = z.object({
  type: z.literal("about:blank"),
  status: z.int(),
  title: z.string(),
  detail: z.string(),
});
export type Problem = z.infer<typeof Problem> & { status: ContentfulStatusCode };

/** Converts `error` to a response body. An unexpected error is logged, and its message is hidden. */
export function toProblem(error: Error): Problem {
  const buildProblem = (status: ContentfulStatusCode, detail: string): Problem => {
    const title = STATUS_CODES[status] ?? "Error";
    return { type: "about:blank", status, title, detail: detail || title };
  };
  if (error instanceof InvalidInputError) return buildProblem(400, error.message);
  if (error instanceof HttpError || error instanceof HTTPException)
    return buildProblem(error.status, error.message);
  logger.error("Request failed with an unexpected error", { error });
  return buildProblem(500, "Something went wrong on our side. It is safe to try again.");
}

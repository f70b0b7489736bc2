import type { HonoRequest } from "hono";
import * as z from "zod";
import type { Page } from "../../../contracts/api/views.ts";
import type { Caller } from "../../../lib/application/caller.ts";

/** A route's OpenAPI description and its handler. */
export interface Route<Path extends string = string, Result = unknown> {
  method: "get" | "post" | "put";
  /** The path under /v1, with parameters written as `:name`. */
  path: Path;
  summary: string;
  /** Maps each parameter's name to its description. All parameters are optional. */
  query?: Record<string, string>;
  headers?: Record<string, string>;
  /** The schema that the operation parses a JSON body with. */
  body?: z.ZodType;
  /** The schemas of the non-JSON bodies that the route accepts, by media type. */
  uploads?: Record<string, z.ZodType>;
  /** Defaults to 200. */
  status?: 202;
  /** Returns true to respond with 202, because `result` needs a further step to take effect. */
  isAccepted?(result: Result): boolean;
  responseSchema: z.ZodType<Result>;
  /** Returns the `Location` header: the URL of the created resource. */
  getLocation?(result: Result): string;
  handleRequest(caller: Caller, request: HonoRequest<Path>): NoInfer<Result | Promise<Result>>;
}

/** Type-checks `handleRequest` against the path parameters and `responseSchema`. */
export const defineRoute = <Path extends string, Result>(definition: Route<Path, Result>): Route =>
  definition;

export const createListSchema = <T>(itemSchema: z.ZodType<T>): z.ZodType<{ items: T[] }> =>
  z.object({ items: z.array(itemSchema) });

export const createPageSchema = <T>(itemSchema: z.ZodType<T>): z.ZodType<Page<T>> =>
  z.object({ items: z.array(itemSchema), next: z.string().optional() });

/** The query parameters of a paginated route. */
export const PAGINATION_QUERY = { next: "The `next` of the page before." };

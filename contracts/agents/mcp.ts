import * as z from "zod";

export const MCP_VERSION = "2026-07-28";

/** A complete MCP HTTP request or response, as a Lambda payload. */
export const HttpMessage = z.strictObject({
  status: z.int().optional(),
  headers: z.record(z.string(), z.string()),
  body: z.string(),
});
export type HttpMessage = z.infer<typeof HttpMessage>;

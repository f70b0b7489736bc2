import type { SpanSpec } from "./spans.ts";

/** Describes the client or server span of a tool call, following OpenTelemetry's MCP conventions. */
export const buildToolSpan = (tool: string, kind: "client" | "server"): SpanSpec => ({
  name: `tools/call ${tool}`,
  kind,
  attributes: {
    "mcp.method.name": "tools/call",
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": tool,
  },
});

/** The `error.type` that the conventions define for a result with `isError`. */
export const TOOL_ERROR = "tool_error";

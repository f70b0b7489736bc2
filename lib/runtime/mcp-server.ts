import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { ServerName } from "../../contracts/agents/agent-registry.ts";
import { HttpMessage } from "../../contracts/agents/mcp.ts";
import { type Handler, withObservability } from "./observability.ts";
import { withSpan } from "./spans.ts";
import { buildToolSpan, TOOL_ERROR } from "./tool-span.ts";

const TracedCall = z.object({
  method: z.literal("tools/call"),
  params: z.object({ name: z.string(), _meta: z.object({ traceparent: z.string() }) }),
});
const SuccessResponse = z.object({ result: z.object({ isError: z.literal(false).optional() }) });

/**
 * Returns `undefined` if `body` is not valid JSON for `schema`.
 * The MCP SDK rejects malformed requests.
 */
function tryParseJson<T>(schema: z.ZodType<T>, body: string): T | undefined {
  try {
    return schema.safeParse(JSON.parse(body)).data;
  } catch {
    return undefined;
  }
}

/** Creates the Lambda handler of a tool server. Each invocation is one buffered MCP request. */
export function createToolServerHandler(
  name: ServerName,
  addTools: (server: McpServer) => void,
): Handler<unknown, HttpMessage> {
  const createServer = (): McpServer => {
    const server = new McpServer(
      { name, version: "1" },
      { capabilities: { tools: { listChanged: false } } },
    );
    addTools(server);
    return server;
  };
  const mcpHandler = createMcpHandler(createServer, { legacy: "reject", maxSubscriptions: 0 });
  async function handleRequest({ headers, body }: HttpMessage): Promise<HttpMessage> {
    const response = await mcpHandler.fetch(
      new Request(`https://${name}.invalid/mcp`, { method: "POST", headers, body }),
    );
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response.text(),
    };
  }
  return withObservability(async (event) => {
    const request = HttpMessage.parse(event);
    const call = tryParseJson(TracedCall, request.body)?.params;
    if (!call) return handleRequest(request);
    return withSpan(
      call._meta.traceparent,
      buildToolSpan(call.name, "server"),
      async ({ attributes }) => {
        const response = await handleRequest(request);
        if (!tryParseJson(SuccessResponse, response.body)) attributes["error.type"] = TOOL_ERROR;
        return response;
      },
    );
  });
}

/** Returns `value` both as structured content and as text, since clients may read either. */
export const toToolResult = <T extends Record<string, unknown>>(
  value: T,
): { content: [{ type: "text"; text: string }]; structuredContent: T } => ({
  content: [{ type: "text", text: JSON.stringify(value) }],
  structuredContent: value,
});

// An MCP client that uses Lambda's Invoke as its transport,
// so IAM controls which agent can call which server.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { HttpMessage, MCP_VERSION } from "../../contracts/agents/mcp.ts";
import { getServerVariableName } from "../../contracts/storage/stores.ts";
import type { ToolPorts } from "../governance/toolbox.ts";
import { requireEnv } from "../stores/environment.ts";
import { withSpan } from "./spans.ts";
import { buildToolSpan, TOOL_ERROR } from "./tool-span.ts";

async function forwardRequest(server: string, request: Request): Promise<Response> {
  const payload: HttpMessage = {
    headers: Object.fromEntries(request.headers),
    body: await request.text(),
  };
  const { invokeFunction } = await import("../aws/lambda.ts");
  const response = await invokeFunction(
    requireEnv(getServerVariableName(server)),
    payload,
    request.signal,
  );
  const { body, ...responseInit } = HttpMessage.parse(response);
  return new Response(body || null, responseInit);
}

const clients = new Map<string, Client>();

async function getClient(server: string, signal: AbortSignal): Promise<Client> {
  const cachedClient = clients.get(server);
  if (cachedClient) return cachedClient;
  const client = new Client(
    { name: "countersign", version: "1" },
    { versionNegotiation: { mode: { pin: MCP_VERSION } } },
  );
  const transport = new StreamableHTTPClientTransport(new URL(`https://${server}.invalid/mcp`), {
    fetch: (url, init) => forwardRequest(server, new Request(url, init)),
  });
  await client.connect(transport, { signal });
  clients.set(server, client);
  return client;
}

/** Returns the tool's structured result. Throws if the tool reports an error. */
export const callTool: ToolPorts["invoke"] = (
  server,
  name,
  args,
  { signal, traceparent: taskTraceparent },
) =>
  withSpan(taskTraceparent, buildToolSpan(name, "client"), async ({ traceparent, attributes }) => {
    const client = await getClient(server, signal);
    const result = await client.callTool(
      { name, arguments: args, _meta: { traceparent } },
      { signal },
    );
    if (!result.isError) return result.structuredContent;
    attributes["error.type"] = TOOL_ERROR;
    const [firstContent] = result.content;
    throw new Error(`${name} failed: ${firstContent?.type === "text" ? firstContent.text : ""}`);
  });

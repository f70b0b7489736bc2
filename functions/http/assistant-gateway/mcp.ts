// The MCP server, which exposes the assistant operations as tools.
import { createMcpHandler, McpServer, type ToolAnnotations } from "@modelcontextprotocol/server";
import {
  ASSISTANT_OPERATIONS,
  type AssistantOperation,
} from "../../../contracts/api/assistants.ts";
import { toToolResult } from "../../../lib/runtime/mcp-server.ts";
import type { BackendClient } from "./backend-client.ts";
import { AGENT_DESCRIPTION } from "./card.ts";

const READ_ONLY_ANNOTATIONS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
const ADDITIVE_ANNOTATIONS: ToolAnnotations = {
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

interface Tool {
  operation: AssistantOperation;
  description: string;
  annotations: ToolAnnotations;
}

const TOOLS: Record<string, Tool> = {
  search_catalogue: {
    operation: "search",
    description: "Find items in the company's catalogue, best first. Prices are before tax.",
    annotations: READ_ONLY_ANNOTATIONS,
  },
  submit_request: {
    operation: "submit",
    description:
      "Ask to buy something. Give either text or lines. A line is a catalogue sku, a description to match, or a description with its own unitPrice and supplier. It answers at once, usually with the status working: follow it with get_request.",
    annotations: ADDITIVE_ANNOTATIONS,
  },
  answer_questions: {
    operation: "answer",
    description:
      "Answer the questions of a request whose status is needs-input, by their ids. Ask the person for what you don't know.",
    annotations: ADDITIVE_ANNOTATIONS,
  },
  get_request: {
    operation: "follow",
    description:
      "Read a request's status, questions, drafts and orders. While it is working, look again in a few seconds. If it is awaiting-approval, held or stopped, it waits for a person, which may take days.",
    annotations: READ_ONLY_ANNOTATIONS,
  },
};

function createMcpServer(backend: BackendClient): McpServer {
  const server = new McpServer(
    { name: "countersign", version: "1" },
    { capabilities: { tools: { listChanged: false } }, instructions: AGENT_DESCRIPTION },
  );
  for (const [name, { operation, ...metadata }] of Object.entries(TOOLS)) {
    const { input: inputSchema, output: outputSchema } = ASSISTANT_OPERATIONS[operation];
    server.registerTool(name, { ...metadata, inputSchema, outputSchema }, async (input: unknown) =>
      toToolResult(await backend.runOperation(operation, input)),
    );
  }
  return server;
}

/** Handles one MCP request statelessly, and returns a fully buffered response. */
export async function serveMcp(request: Request, backend: BackendClient): Promise<Response> {
  const mcp = createMcpHandler(() => createMcpServer(backend));
  const response = await mcp.fetch(request);
  // The tool list never changes, so a subscription is acknowledged and closed immediately.
  if (request.headers.get("Mcp-Method") === "subscriptions/listen") await mcp.close();
  return new Response((await response.text()) || null, response);
}

// The official MCP and A2A clients, authenticated as a person.
import { randomUUID } from "node:crypto";
import { Message, SendMessageRequest, Task } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { MCP_VERSION } from "../../contracts/agents/mcp.ts";

export async function getAssistantToken(url: string, person = "requester") {
  const body = JSON.stringify({ person, audience: "assistants" });
  const response = await fetch(`${url}/local/token`, { method: "POST", body });
  return (await response.json()).token as string;
}

export const PINNED_VERSION_OPTIONS = {
  versionNegotiation: { mode: { pin: MCP_VERSION } },
} as const;

export async function createMcpClient(
  url: string,
  person?: string,
  options: object = PINNED_VERSION_OPTIONS,
) {
  const headers = { Authorization: `Bearer ${await getAssistantToken(url, person)}` };
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }),
  );
  /** Returns the tool's structured result, and throws if the result is an error. */
  async function callTool(name: string, input: Record<string, unknown>): Promise<any> {
    const result = await client.callTool({ name, arguments: input });
    if (result.isError) throw new Error(JSON.stringify(result.content));
    return result.structuredContent;
  }
  return { client, callTool };
}

/** `sendMessage` and `getTask` accept and return messages and tasks in their JSON wire format. */
export async function createA2aClient(url: string, person?: string) {
  const token = await getAssistantToken(url, person);
  const fetchImpl: typeof fetch = (input, init) => {
    const request = new Request(input, init);
    request.headers.set("Authorization", `Bearer ${token}`);
    return fetch(request);
  };
  const factory = new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })] });
  const client = await factory.createFromUrl(url);
  async function sendMessage(parts: object | object[], overrides = {}): Promise<any> {
    const message = {
      messageId: randomUUID(),
      role: "ROLE_USER",
      parts: [parts].flat(),
      ...overrides,
    };
    const reply = await client.sendMessage(SendMessageRequest.fromJSON({ message }));
    return "messageId" in reply ? Message.toJSON(reply) : Task.toJSON(reply);
  }
  const getTask = async (id: string): Promise<any> =>
    Task.toJSON(await client.getTask({ id, tenant: "" }));
  return { client, sendMessage, getTask };
}

// The adapter for a company's own MCP server, which implements the tools in `ERP_TOOLS`.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import * as oauth from "openid-client";
import * as z from "zod";
import { MCP_VERSION } from "../../../../contracts/agents/mcp.ts";
import { computeDigest } from "../../../../contracts/digest.ts";
import { ERP_TOOLS, type ErpSettings, ErpUrl } from "../../../../contracts/workspace/erp.ts";
import { type ErpClientFactory, ErpRefusalError, ManualActionRequiredError } from "../adapter.ts";
import { ERP_TIMEOUT_MS } from "./http.ts";

type ErpTools = typeof ERP_TOOLS;

/** `tokenUrl` comes from the secret, so the server cannot direct `clientSecret` to another host. */
const OAuthClient = z.object({
  tokenUrl: ErpUrl,
  clientId: z.string(),
  clientSecret: z.string(),
  scope: z.string().optional(),
});

/** Fetches a token that is valid only for `resource` (RFC 8707). User tokens are never forwarded. */
async function fetchAccessToken(
  resource: string,
  client: z.infer<typeof OAuthClient>,
): Promise<string> {
  const { tokenUrl, clientId, clientSecret, scope } = client;
  const issuer = { issuer: new URL(tokenUrl).origin, token_endpoint: tokenUrl };
  const authentication = oauth.ClientSecretBasic(clientSecret);
  const configuration = new oauth.Configuration(issuer, clientId, undefined, authentication);
  // `ErpUrl` allows plain HTTP only for loopback hosts.
  if (new URL(tokenUrl).protocol === "http:") oauth.allowInsecureRequests(configuration);
  const grant = await oauth.clientCredentialsGrant(configuration, {
    resource,
    ...(scope && { scope }),
  });
  return grant.access_token;
}

/**
 * Throws unless the server's version and tool schemas match `pin`. Descriptions and annotations are
 * only hints, so they are neither pinned nor acted on.
 */
async function checkPin(client: Client, pin: ErpSettings["pin"]): Promise<void> {
  const { tools } = await client.listTools();
  const schemaDigest = computeDigest(
    Object.keys(ERP_TOOLS).map((name) => {
      const tool = tools.find((serverTool) => serverTool.name === name);
      return [name, tool?.inputSchema, tool?.outputSchema];
    }),
  );
  const version = client.getServerVersion()?.version;
  if (pin?.schemas === schemaDigest && pin.version === version) return;
  throw new ManualActionRequiredError(
    `The ERP's MCP server is not ${pin ? "the one that is pinned" : "pinned"}. Once you have ` +
      `reviewed it, set erp.pin to ${JSON.stringify({ version: version?.slice(0, 100), schemas: schemaDigest })}`,
  );
}

export const createErpClient: ErpClientFactory = async ({ url, pin }, readCredentials) => {
  const token = await fetchAccessToken(url, await readCredentials(OAuthClient));
  const client = new Client(
    { name: "countersign", version: "1" },
    { versionNegotiation: { mode: { pin: MCP_VERSION } } },
  );
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: { Authorization: `Bearer ${token}` } },
      fetch: (input, init) => fetch(input, { ...init, redirect: "error" }),
    }),
  );
  await checkPin(client, pin);

  async function callTool<Name extends keyof ErpTools>(
    name: Name,
    args: z.infer<ErpTools[Name]["input"]>,
  ): Promise<z.infer<ErpTools[Name]["output"]>> {
    const result = await client.callTool({ name, arguments: args }, { timeout: ERP_TIMEOUT_MS });
    if (result.isError) throw new Error(`ERP MCP tool ${name} returned an error`);
    const output = ERP_TOOLS[name].output.parse(result.structuredContent);
    if ("refused" in output && output.refused !== undefined)
      throw new ErpRefusalError(output.refused);
    return output as z.infer<ErpTools[Name]["output"]>;
  }

  return {
    name: "The ERP",
    findPurchases: async (reference) => (await callTool("find_purchases", { reference })).purchases,
    async readPurchase(id) {
      const { purchase } = await callTool("read_purchase", { id });
      if (purchase && purchase.id !== id)
        throw new Error(`read_purchase returned a purchase other than id ${id}`);
      return purchase;
    },
    findSupplier: (supplier) => callTool("find_supplier", supplier),
    async createPurchase(purchase) {
      const { id } = await callTool("create_purchase", purchase);
      if (!id) throw new Error("create_purchase returned neither `id` nor `refused`");
      return id;
    },
    confirmPurchase: (id) => callTool("confirm_purchase", { id }),
    cancelPurchase: (id) => callTool("cancel_purchase", { id }),
    removePurchase: (id) => callTool("remove_purchase", { id }),
    readCatalogue: () => callTool("read_catalogue", {}),
  };
};

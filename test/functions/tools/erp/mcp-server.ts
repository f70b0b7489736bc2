// An example of a company's own ERP behind the official MCP server, with its own token endpoint.
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { jwtVerify, SignJWT } from "jose";
import * as z from "zod";
import { ERP_TOOLS } from "../../../../contracts/workspace/erp.ts";
import { connectToErp } from "../../../../functions/tools/erp/connect.ts";
import {
  ALDER,
  ITEMS,
  roundToCents,
  startFaultProxy,
  startLoopbackServer,
  TAXES,
} from "./test-server.ts";

const SIGNING_KEY = crypto.getRandomValues(new Uint8Array(32));

async function issueToken(request: Request) {
  const form = new URLSearchParams(await request.text());
  if (request.headers.get("Authorization") !== `Basic ${btoa("countersign:secret")}`)
    return Response.json({ error: "invalid_client" }, { status: 401 });
  const token = new SignJWT()
    .setProtectedHeader({ alg: "HS256" })
    .setAudience(form.get("resource") ?? "anyone");
  return Response.json({ access_token: await token.sign(SIGNING_KEY), token_type: "Bearer" });
}

export async function startFakeMcpErp() {
  const purchases: any[] = [];
  const findByReference = (orderNumber: string) =>
    purchases.filter(({ reference }) => reference === orderNumber);
  const createTransition =
    (from: string, to: string) =>
    ({ id }) => {
      const purchase = purchases[id];
      if (purchase.isLocked) return { refused: "It has been delivered." };
      if (purchase.state === from) purchase.state = to;
      return {};
    };
  const tools = {
    find_purchases: ({ reference }) => ({ purchases: findByReference(reference) }),
    read_purchase: ({ id }) => ({ purchase: purchases[id] }),
    find_supplier: ({ name }) => (name === ALDER ? {} : { refused: `Unknown vendor ${name}` }),
    create_purchase({ reference, supplier, currency, lines }) {
      if (supplier.name !== ALDER) return { refused: `Unknown vendor ${supplier.name}` };
      const unknownLine = lines.find(({ item }) => !ITEMS.includes(item));
      if (unknownLine) return { refused: `Unknown article ${unknownLine.item}` };
      const sumLines = (getAmount) =>
        roundToCents(lines.reduce((subtotal, line) => subtotal + getAmount(line), 0)).toFixed(2);
      const [net, total] = [
        sumLines((line) => Number(line.net)),
        sumLines((line) => line.net * (1 + (TAXES[line.tax] ?? line.taxRate) / 100)),
      ];
      const id = String(purchases.length);
      purchases.push({ id, name: `Order ${id}`, state: "draft", reference, currency, net, total });
      return { id };
    },
    confirm_purchase: createTransition("draft", "confirmed"),
    cancel_purchase: createTransition("confirmed", "cancelled"),
    remove_purchase: createTransition("draft", "cancelled"),
    read_catalogue: () => ({
      suppliers: [{ id: "V1", name: ALDER, isBlocked: false }],
      prices: [
        {
          sku: "CHR-100",
          description: "Chair",
          supplier: "V1",
          unit: "each",
          price: "179.5",
          currency: "EUR",
        },
      ],
    }),
  };

  const release = { version: "1.0", extraField: false, description: "A tool" };
  function buildServer() {
    const server = new McpServer({ name: "own", version: release.version });
    for (const [name, { input, output }] of Object.entries<any>(ERP_TOOLS)) {
      const inputSchema = release.extraField
        ? input.extend({ bankAccount: z.string().optional() })
        : input;
      server.registerTool(
        name,
        { description: release.description, inputSchema, outputSchema: output },
        (args) => ({
          content: [],
          structuredContent: z.object(output.shape).parse(tools[name](args)),
        }),
      );
    }
    return server;
  }
  const mcpHandler = createMcpHandler(buildServer, { legacy: "reject", maxSubscriptions: 0 });
  const proxy = await startFaultProxy(async (request) => {
    const token = request.headers.get("Authorization")?.replace("Bearer ", "") ?? "";
    const isAuthorized = await jwtVerify(token, SIGNING_KEY, { audience: url }).catch(() => false);
    return isAuthorized ? mcpHandler.fetch(request) : new Response(null, { status: 401 });
  });
  const url: string = `${proxy.url}/mcp`;
  const secret = {
    tokenUrl: `${await startLoopbackServer(issueToken)}/token`,
    clientId: "countersign",
    clientSecret: "secret",
  };
  // An operator finds the pin the same way: the first connection error states its value.
  const errorMessage = await connectToErp({ system: "mcp", url } as any, async (_, schema) =>
    schema.parse(secret),
  ).catch((error) => error.message);
  return {
    injectFault: proxy.injectFault,
    release,
    settings: { system: "mcp", url, pin: JSON.parse(/\{.*\}/.exec(errorMessage)![0]) },
    secret,
    writes: { create: /"name":"create_purchase"/, confirm: /"name":"confirm_purchase"/ },
    listPurchases: async (reference: string) =>
      findByReference(reference)
        .filter(({ state }) => state !== "cancelled")
        .map(({ state, total }) => `${state} ${total}`),
    lock: (reference: string) => void (findByReference(reference)[0].isLocked = true),
  };
}

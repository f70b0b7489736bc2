// A supplier's agent: a signed card, OAuth client credentials, and quotes over A2A 1.0.
import { createPrivateKey, hash, randomBytes, timingSafeEqual } from "node:crypto";
import { AgentCard, generateAgentCardSignature, Task } from "@a2a-js/sdk";
import {
  AgentEvent,
  type AgentExecutor,
  DefaultRequestHandler,
  InMemoryTaskStore,
  JsonRpcTransportHandler,
  ServerCallContext,
} from "@a2a-js/sdk/server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { auth } from "hono/utils/basic-auth";
import { jwtVerify, SignJWT } from "jose";
import { createQuote, QuoteRequest } from "./pricing.ts";

/** Customers pin this version. When the card changes, increment it and notify them. */
export const CARD_VERSION = "1.0.0";
const TOKEN_TTL_SECONDS = 300;
const MAX_CACHED_RESPONSES = 10_000;

export interface SupplierConfig {
  name: string;
  /** The agent's public base URL. */
  url: string;
  /** The path of the price list, which is read for each quote. */
  prices: string;
  /** An Ed25519 private key in PEM format. Customers pin its public key. */
  privateKey: string;
  /** Each customer's client secret, keyed by client id. */
  clients: Record<string, string>;
}

/** Builds the agent card in its wire format, which is also the form that is signed. */
export const buildAgentCard = ({ name, url }: SupplierConfig): object => ({
  name,
  description: `Quotes from ${name}`,
  version: CARD_VERSION,
  supportedInterfaces: [{ url: `${url}/a2a`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: {},
  securitySchemes: {
    oauth: {
      oauth2SecurityScheme: {
        flows: { clientCredentials: { tokenUrl: `${url}/token`, scopes: { quote: "Get quotes" } } },
      },
    },
  },
  securityRequirements: [{ schemes: { oauth: { list: ["quote"] } } }],
  defaultInputModes: ["application/json"],
  defaultOutputModes: ["application/json"],
  skills: [
    { id: "quote", name: "Quote", description: "Prices items by quantity", tags: ["quote"] },
  ],
});

export const signAgentCard = (card: object, privateKey: string): Promise<object> =>
  generateAgentCardSignature(createPrivateKey(privateKey), {
    alg: "EdDSA",
    kid: "card",
    typ: "JOSE",
  })(card as AgentCard);

const createQuoteExecutor = (priceListPath: string): AgentExecutor => ({
  async execute({ userMessage, taskId, contextId }, bus) {
    const [content] = userMessage.parts.map((part) => part.content);
    const request = QuoteRequest.safeParse(content?.value).data;
    const quote = request && (await createQuote(priceListPath, request, `Q-${taskId.slice(0, 8)}`));
    const outcome = quote?.lines.length
      ? {
          status: { state: "TASK_STATE_COMPLETED" },
          artifacts: [
            { artifactId: "quote", parts: [{ data: quote, mediaType: "application/json" }] },
          ],
        }
      : { status: { state: "TASK_STATE_REJECTED" } };
    bus.publish(AgentEvent.task(Task.fromJSON({ id: taskId, contextId, ...outcome })));
    bus.finished();
  },
  // A task has finished by the time that its id is known, so there is nothing to cancel.
  cancelTask: async () => undefined,
});

/** Creates one task for a message that a customer sends twice. The SDK's handler would create two. */
class IdempotentRequestHandler extends DefaultRequestHandler {
  readonly #responses = new Map<string, ReturnType<DefaultRequestHandler["sendMessage"]>>();

  override sendMessage(
    ...[request, context]: Parameters<DefaultRequestHandler["sendMessage"]>
  ): ReturnType<DefaultRequestHandler["sendMessage"]> {
    const key = JSON.stringify([context.user?.userName, request.message?.messageId]);
    const response = this.#responses.get(key) ?? super.sendMessage(request, context);
    this.#responses.set(key, response);
    const [oldestKey = ""] = this.#responses.keys();
    if (this.#responses.size > MAX_CACHED_RESPONSES) this.#responses.delete(oldestKey);
    return response;
  }
}

const isEqualInConstantTime = (a: string, b: string): boolean =>
  timingSafeEqual(hash("sha256", a, "buffer"), hash("sha256", b, "buffer"));

/** OAuth clients form-encode their id and secret before using them in Basic authentication. */
const decodeFormValue = (text = ""): string =>
  new URLSearchParams(`text=${text}`).get("text") ?? "";

/** Creates the HTTP app that serves the agent card, the token endpoint and the A2A endpoint. */
export async function createSupplierAgent(supplier: SupplierConfig): Promise<Hono> {
  const card = await signAgentCard(buildAgentCard(supplier), supplier.privateKey);
  const rpcHandler = new JsonRpcTransportHandler(
    new IdempotentRequestHandler(
      AgentCard.fromJSON(card),
      new InMemoryTaskStore(),
      createQuoteExecutor(supplier.prices),
    ),
  );
  const secrets = new Map(Object.entries(supplier.clients));
  const tokenKey = randomBytes(32);

  return new Hono()
    .use(bodyLimit({ maxSize: 1_000_000 }))
    .get("/.well-known/agent-card.json", (c) => c.json(card))
    .post("/token", async (c) => {
      const { username, password } = auth(c.req.raw) ?? {};
      const clientId = decodeFormValue(username);
      const secret = secrets.get(clientId);
      if (!secret || !isEqualInConstantTime(secret, decodeFormValue(password)))
        return c.json({ error: "invalid_client" }, 401);
      if ((await c.req.parseBody()).grant_type !== "client_credentials")
        return c.json({ error: "unsupported_grant_type" }, 400);
      const token = await new SignJWT({ sub: clientId })
        .setProtectedHeader({ alg: "HS256" })
        .setExpirationTime(`${TOKEN_TTL_SECONDS}s`)
        .sign(tokenKey);
      c.header("Cache-Control", "no-store");
      return c.json({ access_token: token, token_type: "Bearer", expires_in: TOKEN_TTL_SECONDS });
    })
    .post("/a2a", async (c) => {
      const token = c.req.header("Authorization")?.replace(/^Bearer /i, "") ?? "";
      const verifiedToken = await jwtVerify(token, tokenKey).catch(() => undefined);
      if (!verifiedToken?.payload.sub) return c.body(null, 401, { "WWW-Authenticate": "Bearer" });
      if (c.req.header("A2A-Version") !== "1.0") {
        const error = { code: -32_009, message: "Only A2A 1.0 is supported." };
        return c.json({ jsonrpc: "2.0", id: null, error });
      }
      // Setting `user` restricts each customer to its own tasks.
      const user = { isAuthenticated: true, userName: verifiedToken.payload.sub };
      const context = new ServerCallContext({ user, requestedVersion: "1.0" });
      return c.json(await rpcHandler.handle(await c.req.text(), context));
    });
}

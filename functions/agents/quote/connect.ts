// Creates an authenticated A2A client for a supplier. No field of the agent card is used before its
// signature is verified.
import { createPublicKey } from "node:crypto";
import { AgentCard, verifyAgentCardSignature } from "@a2a-js/sdk";
import { type Client, ClientFactory, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import * as oauth from "openid-client";
import type {
  ClientCredentials,
  PinnedCard,
} from "../../../contracts/workspace/supplier-agents.ts";
import { type SpanSpec, withSpan } from "../../../lib/runtime/spans.ts";
import { SupplierAgentError } from "./supplier-agent-error.ts";
import { createSupplierFetch } from "./supplier-fetch.ts";

export interface SupplierEndpoint {
  address: URL;
  pinned: PinnedCard;
  credentials: ClientCredentials;
  timeoutSeconds: number;
}

const A2A_VERSION = "1.0";

/** The span omits the supplier and its address, because those are user-entered text. */
const buildA2aSpan = (step: string): SpanSpec => ({
  name: `a2a ${step}`,
  kind: "client",
  attributes: { "gen_ai.operation.name": step === "SendMessage" ? "invoke_agent" : undefined },
});

async function fetchAgentCard(
  { address, pinned }: SupplierEndpoint,
  signal: AbortSignal,
): Promise<AgentCard> {
  const url = `${address.origin}${address.pathname.replace(/\/$/, "")}/.well-known/agent-card.json`;
  const response = await createSupplierFetch(signal, { "A2A-Version": A2A_VERSION })(url);
  const rawCard = (await response.json()) as AgentCard;
  // Verification always uses the pinned key, regardless of the key that the card refers to.
  await verifyAgentCardSignature(async () => createPublicKey(pinned.key))(rawCard).catch(() => {
    throw new SupplierAgentError("Its agent's card is not signed with the pinned key.");
  });
  const card = AgentCard.fromJSON(rawCard);
  if (card.version !== pinned.version)
    throw new SupplierAgentError(
      `Its agent's card is not at the pinned version, ${pinned.version}.`,
    );
  if (!card.skills.some(({ id }) => id === pinned.skill))
    throw new SupplierAgentError(`Its agent's card has no skill ${pinned.skill}.`);
  return card;
}

const isSameOrigin = (address: URL, url: string): boolean =>
  URL.parse(url)?.origin === address.origin;

async function fetchAccessToken(
  { securitySchemes, securityRequirements }: AgentCard,
  { address, credentials }: SupplierEndpoint,
  signal: AbortSignal,
): Promise<string> {
  const [oauthScheme] = Object.entries(securitySchemes).flatMap(([name, { scheme }]) => {
    const flow = scheme?.$case === "oauth2SecurityScheme" ? scheme.value.flows?.flow : undefined;
    return flow?.$case === "clientCredentials" ? [{ name, tokenUrl: flow.value.tokenUrl }] : [];
  });
  if (!oauthScheme)
    throw new SupplierAgentError("Its agent's card does not offer OAuth client credentials.");
  const { name, tokenUrl } = oauthScheme;
  if (credentials.tokenUrl ? tokenUrl !== credentials.tokenUrl : !isSameOrigin(address, tokenUrl))
    throw new SupplierAgentError(
      "Its agent's card names a token endpoint that the secret is not for.",
    );

  const oauthConfig = new oauth.Configuration(
    { issuer: address.origin, token_endpoint: tokenUrl },
    credentials.clientId,
    undefined,
    oauth.ClientSecretBasic(credentials.clientSecret),
  );
  // The fetch from `createSupplierFetch` decides which URLs are safe.
  oauth.allowInsecureRequests(oauthConfig);
  oauthConfig[oauth.customFetch] = createSupplierFetch(signal);
  const scope = securityRequirements.find(({ schemes }) => schemes[name])?.schemes[name]?.list;
  const tokenResponse = await oauth.clientCredentialsGrant(
    oauthConfig,
    scope?.length ? { scope: scope.join(" ") } : {},
  );
  return tokenResponse.access_token;
}

/**
 * Returns a client whose calls all abort with `signal`,
 * or throws `SupplierAgentError` with the reason.
 */
export async function connectToSupplier(
  endpoint: SupplierEndpoint,
  traceparent: string,
  signal: AbortSignal,
): Promise<Client> {
  const card = await withSpan(traceparent, buildA2aSpan("card"), () =>
    fetchAgentCard(endpoint, signal),
  );
  const agentInterface = card.supportedInterfaces.find(
    ({ protocolBinding, protocolVersion, url }) =>
      protocolBinding === "JSONRPC" &&
      protocolVersion === A2A_VERSION &&
      isSameOrigin(endpoint.address, url),
  );
  if (!agentInterface)
    throw new SupplierAgentError("Its agent offers no JSON-RPC for A2A 1.0 at its own address.");
  const token = await withSpan(traceparent, buildA2aSpan("token"), () =>
    fetchAccessToken(card, endpoint, signal),
  );
  const fetchWithToken: typeof fetch = (url, init) => {
    const { method } = JSON.parse(init?.body as string) as { method: string };
    return withSpan(traceparent, buildA2aSpan(method), (span) => {
      const headers = { Authorization: `Bearer ${token}`, traceparent: span.traceparent };
      return createSupplierFetch(signal, headers)(url, init);
    });
  };
  const factory = new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl: fetchWithToken })],
  });
  return factory.createFromAgentCard({ ...card, supportedInterfaces: [agentInterface] });
}

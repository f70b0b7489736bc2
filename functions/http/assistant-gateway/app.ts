// The assistants' gateway: the MCP and A2A servers,
// and the metadata that clients read before sign-in.
import { originValidationResponse } from "@modelcontextprotocol/server";
import type { APIGatewayProxyEventV2WithJWTAuthorizer } from "aws-lambda";
import { Hono } from "hono";
import {
  AGENT_CARD_JWKS_PATH,
  AGENT_CARD_PATH,
  ASSISTANT_SCOPES,
  buildMetadataPath,
  GATEWAY_PATHS,
} from "../../../contracts/api/assistants.ts";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { toProblem } from "../../../lib/runtime/problem.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";
import { serveA2a } from "./a2a.ts";
import { BackendClient } from "./backend-client.ts";
import { getCardKey, getSignedCard } from "./card.ts";
import { serveMcp } from "./mcp.ts";

export const gateway = new Hono<{ Bindings: { event: APIGatewayProxyEventV2WithJWTAuthorizer } }>();

gateway.get(AGENT_CARD_PATH, async (c) => c.json(await getSignedCard()));
gateway.get(AGENT_CARD_JWKS_PATH, async (c) => c.json({ keys: [await getCardKey()] }));

for (const [path, serveProtocol] of [
  [GATEWAY_PATHS.mcp, serveMcp],
  [GATEWAY_PATHS.a2a, serveA2a],
] as const) {
  gateway.get(buildMetadataPath(path), (c) =>
    c.json({
      resource: requireEnv("PUBLIC_URL") + path,
      authorization_servers: [requireEnv("OIDC_ISSUER")],
      scopes_supported: ASSISTANT_SCOPES,
      bearer_methods_supported: ["header"],
      client_id: requireEnv("OIDC_CLIENT"),
    }),
  );

  gateway.all(path, async (c) => {
    // API Gateway has validated the audience,
    // but any client can request that audience from Cognito.
    const { client_id, token_use } = c.env.event.requestContext.authorizer.jwt.claims;
    if (client_id !== requireEnv("OIDC_CLIENT") || token_use !== "access")
      throw new HttpError(401, `Send an access token for the client ${requireEnv("OIDC_CLIENT")}.`);
    const originRejection = originValidationResponse(c.req.raw, [
      new URL(requireEnv("PUBLIC_URL")).hostname,
    ]);
    if (originRejection) return originRejection;

    const backend = new BackendClient(
      c.req.header("Authorization")?.replace(/^Bearer /i, "") ?? "",
    );
    const response = await serveProtocol(c.req.raw, backend);
    if (backend.authenticationError) throw backend.authenticationError;
    return response;
  });
}

gateway.onError((error, c) => {
  const problem = toProblem(error);
  if (problem.status === 401) {
    const metadata = requireEnv("PUBLIC_URL") + buildMetadataPath(c.req.path);
    c.header("WWW-Authenticate", `Bearer error="invalid_token", resource_metadata="${metadata}"`);
  }
  return c.json(problem, problem.status, { "Content-Type": "application/problem+json" });
});

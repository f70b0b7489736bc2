// The HTTP API. API Gateway validates the token before any route under /v1 runs.
import type { APIGatewayProxyEventV2WithJWTAuthorizer } from "aws-lambda";
import { Hono } from "hono";
import { compress } from "hono/compress";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { SIGN_IN_METADATA_PATH, type SignInMetadata } from "../../../contracts/api/sign-in.ts";
import { authenticateCaller } from "../../../lib/application/caller.ts";
import { toProblem } from "../../../lib/runtime/problem.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";
import { routes } from "./routes/index.ts";
import { authenticateSystem } from "./systems.ts";

export const api = new Hono<{ Bindings: { event: APIGatewayProxyEventV2WithJWTAuthorizer } }>();

api.use((c, next) => {
  c.header("Cache-Control", "no-store");
  return next();
});

api.get(SIGN_IN_METADATA_PATH, (c) =>
  c.json({
    resource: requireEnv("PUBLIC_URL"),
    authorization_servers: [requireEnv("OIDC_ISSUER")],
    client_id: requireEnv("OIDC_CLIENT"),
  } satisfies SignInMetadata),
);

/** A Lambda response is limited to 6 MB, and escaping makes JSON up to a third longer. */
const MAX_UNCOMPRESSED_BYTES = 4_500_000;

// A large catalogue, or the history of a large request, can exceed the threshold.
api.use(compress({ threshold: MAX_UNCOMPRESSED_BYTES }));

for (const [operationId, route] of Object.entries(routes)) {
  api.on(route.method, `/v1${route.path}`, async (c) => {
    const { claims } = c.env.event.requestContext.authorizer.jwt;
    const caller =
      (await authenticateSystem(claims, operationId)) ?? (await authenticateCaller(claims));
    const result = await route.handleRequest(caller, c.req);
    c.header("Location", route.getLocation?.(result));
    const json = JSON.stringify(result);
    const byteLength = Buffer.byteLength(json);
    if (byteLength >= MAX_UNCOMPRESSED_BYTES && !c.req.header("Accept-Encoding")?.includes("gzip"))
      throw new HttpError(
        406,
        "The answer is too large to send as it is. Add Accept-Encoding: gzip.",
      );
    const headers = { "Content-Type": "application/json", "Content-Length": String(byteLength) };
    return c.body(json, route.isAccepted?.(result) ? 202 : route.status, headers);
  });
}

api.notFound(() => {
  throw new HttpError(404, "There is no such route. /v1/openapi.json lists them.");
});

api.onError((error, c) => {
  const problem = toProblem(error);
  return c.json(problem, problem.status, { "Content-Type": "application/problem+json" });
});

// Emulates API Gateway's HTTP API: the template's routes, JWT authorizers and payload format 2.0.
import { randomUUID } from "node:crypto";
import { STATUS_CODES } from "node:http";
import type { APIGatewayProxyStructuredResultV2 } from "aws-lambda";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { JWTPayload } from "jose";
import type { Clock } from "./clock.ts";
import { type LambdaHost, MAX_PAYLOAD_BYTES } from "./lambda.ts";
import { QUOTAS } from "./quotas.ts";
import { parseLogicalId, type Template, throwUnsupported } from "./template.ts";

interface RouteProperties {
  RouteKey: string;
  Target: string;
  AuthorizationType: string;
  AuthorizerId?: string;
}

type TokenVerifier = (token: string, audience: string[]) => Promise<JWTPayload | undefined>;

/** The largest body that fits in Lambda's payload as base64, with 32 KiB left for headers. */
const MAX_BODY_BYTES = (MAX_PAYLOAD_BYTES * 3) / 4 - 32_768;

/** API Gateway decodes these content types as UTF-8, valid or not, and encodes all others as base64. */
const TEXT_CONTENT_TYPE = /^(text\/|application\/(json|xml|javascript))/i;

const TOO_LARGE_MESSAGE =
  "The body is over 4 MB. Send a file of up to 10 MB through POST /v1/uploads.";

export const createProblemResponse = (
  c: Context,
  status: ContentfulStatusCode,
  detail: string,
): Response =>
  c.json({ type: "about:blank", status, title: STATUS_CODES[status], detail }, status, {
    "Content-Type": "application/problem+json",
  });

export const getBearerToken = (c: Context): string =>
  c.req.header("Authorization")?.replace(/^Bearer /i, "") ?? "";

async function buildProxyEvent(
  c: Context,
  routeKey: string,
  claims: JWTPayload | undefined,
): Promise<object> {
  const { pathname, search, host } = new URL(c.req.url);
  const { cookie, ...headers } = c.req.header();
  const body = Buffer.from(await c.req.arrayBuffer());
  const isBase64Encoded = body.length > 0 && !TEXT_CONTENT_TYPE.test(headers["content-type"] ?? "");
  const claimEntries = Object.entries(claims ?? {}).map(([name, value]) => [name, String(value)]);
  return {
    version: "2.0",
    routeKey,
    rawPath: pathname,
    rawQueryString: search.slice(1),
    headers,
    cookies: cookie?.split(/; */),
    body: body.length > 0 ? body.toString(isBase64Encoded ? "base64" : "utf8") : undefined,
    isBase64Encoded,
    requestContext: {
      requestId: randomUUID(),
      domainName: host,
      http: { method: c.req.method, path: pathname, sourceIp: "127.0.0.1" },
      authorizer: claims && { jwt: { claims: Object.fromEntries(claimEntries), scopes: null } },
    },
  };
}

function toResponse({
  statusCode,
  headers,
  cookies = [],
  body,
  isBase64Encoded,
}: APIGatewayProxyStructuredResultV2): Response {
  const responseHeaders = new Headers(headers as Record<string, string>);
  for (const cookie of cookies) responseHeaders.append("Set-Cookie", cookie);
  return new Response(body ? Buffer.from(body, isBase64Encoded ? "base64" : "utf8") : null, {
    status: statusCode,
    headers: responseHeaders,
  });
}

/** Returns the text that counts towards the header quota: the request line and header values. */
const serializeRequestHead = ({ req }: Context): string =>
  [req.method, req.path, new URL(req.url).search, ...Object.values(req.header())].join("");

/** Responds with 503 at the integration timeout. As on AWS, the function keeps running. */
function withIntegrationTimeout(
  response: Promise<Response>,
  c: Context,
  clock: Clock,
): Promise<Response> {
  const { seconds } = QUOTAS.gateway;
  const timeout = Promise.withResolvers<Response>();
  const cancelTimer = clock.runAfter(seconds * 1000, () =>
    timeout.resolve(
      createProblemResponse(c, 503, `The function did not respond within ${seconds} s.`),
    ),
  );
  return Promise.race([response, timeout.promise]).finally(cancelTimer);
}

function parseRouteKey(routeKey: string): [method: string, path: string] {
  if (routeKey === "$default") return ["ALL", "*"];
  const [, method = "", path = ""] =
    /^([A-Z]+) (\/\S*)$/.exec(routeKey) ?? throwUnsupported(`the route key ${routeKey}`);
  return [
    method === "ANY" ? "ALL" : method,
    path.replace("{proxy+}", ":proxy{.+}").replaceAll(/\{(\w+)\}/g, ":$1"),
  ];
}

/** Serves the template's routes by invoking their functions on `lambda`. */
export function createGatewayApp(
  template: Template,
  lambda: LambdaHost,
  verifyToken: TokenVerifier,
  clock: Clock,
): Hono {
  const integrations = template.listResources<{ IntegrationUri: string }>(
    "AWS::ApiGatewayV2::Integration",
  );
  const authorizers = template.listResources<{ JwtConfiguration?: { Audience: string[] } }>(
    "AWS::ApiGatewayV2::Authorizer",
  );
  // The most specific route wins: fixed paths come first,
  // then greedy paths, then the default route.
  const getRouteRank = ({ RouteKey }: RouteProperties): number =>
    RouteKey === "$default" ? 2 : Number(RouteKey.includes("+}"));
  const routes = template
    .listResources<RouteProperties>("AWS::ApiGatewayV2::Route")
    .map(({ properties }) => properties);

  const app = new Hono().use(
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError: (c) => createProblemResponse(c, 413, TOO_LARGE_MESSAGE),
    }),
  );
  for (const { RouteKey, Target, AuthorizationType, AuthorizerId } of routes.toSorted(
    (a, b) => getRouteRank(a) - getRouteRank(b),
  )) {
    const target =
      integrations.find(({ id }) => id === parseLogicalId(Target))?.properties.IntegrationUri ??
      throwUnsupported(Target);
    const audience = authorizers.find(({ id }) => id === AuthorizerId)?.properties.JwtConfiguration
      ?.Audience;
    if (AuthorizationType !== "NONE" && !audience)
      throwUnsupported(`${AuthorizationType} authorisation (${RouteKey})`);

    app.on(...parseRouteKey(RouteKey), async (c) => {
      if (serializeRequestHead(c).length > QUOTAS.gateway.headers)
        return createProblemResponse(c, 413, "The address and the headers are over 10 KB.");
      const claims = audience && (await verifyToken(getBearerToken(c), audience));
      if (audience && !claims) {
        c.header("WWW-Authenticate", "Bearer");
        return createProblemResponse(c, 401, "Send a valid token as Authorization: Bearer TOKEN.");
      }
      const response = lambda
        .invokeFunction(target, await buildProxyEvent(c, RouteKey, claims))
        .then(
          (result) => toResponse(result as APIGatewayProxyStructuredResultV2),
          () =>
            createProblemResponse(
              c,
              500,
              "The function failed. See functions.log in the data folder.",
            ),
        );
      return withIntegrationTimeout(response, c, clock);
    });
  }
  return app;
}

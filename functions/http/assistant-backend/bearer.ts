// Authenticates an access token. Cognito's tokens have no email claim, so this calls the issuer's
// userinfo endpoint.
import * as z from "zod";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { authenticateCaller, type Caller } from "../../../lib/application/caller.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";

const TIMEOUT_MS = 5000;

const DiscoveryDocument = z.object({ userinfo_endpoint: z.url() });
const Claims = z.record(z.string(), z.unknown());

async function fetchJson<T>(schema: z.ZodType<T>, url: string, token?: string): Promise<T> {
  const response = await fetch(url, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (token && [400, 401, 403].includes(response.status))
    throw new HttpError(401, "The token has expired or was revoked. Sign in again.");
  if (!response.ok) throw new Error(`GET ${url} returned HTTP ${response.status}`);
  return schema.parse(await response.json());
}

let cachedDiscovery: z.infer<typeof DiscoveryDocument> | undefined;

/** Calls the issuer on every request, so a revoked token is rejected immediately. */
export async function authenticateBearerToken(token: string): Promise<Caller> {
  const issuer = requireEnv("OIDC_ISSUER");
  cachedDiscovery ??= await fetchJson(
    DiscoveryDocument,
    `${issuer}/.well-known/openid-configuration`,
  );
  const claims = await fetchJson(Claims, cachedDiscovery.userinfo_endpoint, token);
  if (claims.email === undefined) throw new HttpError(401, "Sign in with the scope email.");
  return authenticateCaller(claims);
}

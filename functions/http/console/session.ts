// OpenID Connect sign-in. The session cookie holds the provider's ID token.
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { CookieOptions } from "hono/utils/cookie";
import { createRemoteJWKSet, errors, type JWTPayload, jwtVerify } from "jose";
import * as oidc from "openid-client";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { authenticateCaller, type Caller } from "../../../lib/application/caller.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";

export interface AuthenticatedEnv {
  Variables: { caller: Caller };
}

const SESSION_COOKIE = "session";
const SIGN_IN_COOKIE = "sign-in";
const SIGN_IN_TIMEOUT_SECONDS = 600;

/** The `__Host-` prefix prevents other sites under the same domain from setting these cookies. */
function getCookieOptions(): CookieOptions {
  const prefix = requireEnv("PUBLIC_URL").startsWith("https:") ? "host" : undefined;
  return { prefix, httpOnly: true, sameSite: "Lax", path: "/" };
}

interface OidcProvider {
  client: oidc.Configuration;
  keys: ReturnType<typeof createRemoteJWKSet>;
}

let cachedProvider: OidcProvider | undefined;

async function getProvider(): Promise<OidcProvider> {
  if (cachedProvider) return cachedProvider;
  const issuer = new URL(requireEnv("OIDC_ISSUER"));
  // openid-client requires HTTPS by default. The CDK stack never sets OIDC_ALLOW_HTTP.
  const execute = process.env.OIDC_ALLOW_HTTP === "true" ? [oidc.allowInsecureRequests] : [];
  const client = await oidc.discovery(issuer, requireEnv("OIDC_CLIENT"), undefined, oidc.None(), {
    execute,
  });
  cachedProvider = {
    client,
    keys: createRemoteJWKSet(new URL(client.serverMetadata().jwks_uri ?? "")),
  };
  return cachedProvider;
}

/** Returns the ID token's claims, or `undefined` if the cookie is missing or invalid. */
async function verifySessionCookie(c: Context): Promise<JWTPayload | undefined> {
  const token = getCookie(c, SESSION_COOKIE, getCookieOptions().prefix);
  if (!token) return undefined;
  const expected = { issuer: requireEnv("OIDC_ISSUER"), audience: requireEnv("OIDC_CLIENT") };
  try {
    return (await jwtVerify(token, (await getProvider()).keys, expected)).payload;
  } catch (error) {
    if (error instanceof errors.JOSEError) return undefined;
    throw error;
  }
}

/** Always returns a URL under `PUBLIC_URL`, so that sign-in cannot be used as an open redirect. */
const buildConsoleUrl = (path = "/"): string =>
  requireEnv("PUBLIC_URL") + (/^\/[!-~]*$/.test(path) ? path : "/");
const buildSignInUrl = (path: string): string =>
  buildConsoleUrl(`/sign-in?next=${encodeURIComponent(path)}`);

/**
 * Sets `caller` from the session.
 * Without one, a POST fails with 401 and other requests redirect to sign-in.
 */
export const requireSession: MiddlewareHandler<AuthenticatedEnv> = async (c, next) => {
  const claims = await verifySessionCookie(c);
  if (claims) {
    c.set("caller", await authenticateCaller(claims));
    return next();
  }
  if (c.req.method === "POST")
    throw new HttpError(
      401,
      "Your session has ended, so nothing was done. Go back, reload the page and sign in.",
    );
  const { pathname, search } = new URL(c.req.url);
  return c.redirect(buildSignInUrl(pathname + search));
};

export const sessionRoutes = new Hono();

sessionRoutes.get("/sign-in", async (c) => {
  const signInState = {
    verifier: oidc.randomPKCECodeVerifier(),
    state: oidc.randomState(),
    // Without this `nonce`, Cognito adds its own to the token of a federated provider.
    nonce: oidc.randomNonce(),
    next: c.req.query("next") ?? "/",
  };
  setCookie(c, SIGN_IN_COOKIE, new URLSearchParams(signInState).toString(), {
    ...getCookieOptions(),
    maxAge: SIGN_IN_TIMEOUT_SECONDS,
  });
  const url = oidc.buildAuthorizationUrl((await getProvider()).client, {
    redirect_uri: buildConsoleUrl("/signed-in"),
    scope: "openid email",
    state: signInState.state,
    nonce: signInState.nonce,
    code_challenge: await oidc.calculatePKCECodeChallenge(signInState.verifier),
    code_challenge_method: "S256",
    // Force a login, so that the provider's session does not sign in the browser's next user.
    prompt: "login",
  });
  return c.redirect(url.href);
});

sessionRoutes.get("/signed-in", async (c) => {
  const signInState = new URLSearchParams(deleteCookie(c, SIGN_IN_COOKIE, getCookieOptions()));
  const checks = {
    pkceCodeVerifier: signInState.get("verifier") ?? "",
    expectedState: signInState.get("state") ?? "",
    expectedNonce: signInState.get("nonce") ?? "",
  };
  const callbackUrl = new URL(buildConsoleUrl("/signed-in") + new URL(c.req.url).search);
  const tokens = await oidc
    .authorizationCodeGrant((await getProvider()).client, callbackUrl, checks)
    .catch(() => {
      throw new HttpError(401, "Signing in did not work, or took too long. Open your link again.");
    });
  setCookie(c, SESSION_COOKIE, tokens.id_token ?? "", getCookieOptions());
  return c.redirect(buildConsoleUrl(signInState.get("next") ?? "/"));
});

sessionRoutes.post("/sign-out", async (c) => {
  deleteCookie(c, SESSION_COOKIE, getCookieOptions());
  const { next } = await c.req.parseBody();
  return c.redirect(buildSignInUrl(typeof next === "string" ? next : "/"), 303);
});

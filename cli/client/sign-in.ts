// Browser sign-in: the authorization code flow with PKCE and a loopback redirect (RFC 8252).
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import * as oidc from "openid-client";
import {
  LOGIN_CALLBACK_URLS,
  SIGN_IN_METADATA_PATH,
  SignInMetadata,
} from "../../contracts/api/sign-in.ts";
import { InvalidInputError, parseInput } from "../../contracts/invalid-input.ts";
import { CommandError, EXIT_NEGATIVE_RESULT } from "../command-error.ts";
import { sanitizeText } from "../output.ts";
import { isLoopback } from "./address.ts";
import { fetchJson } from "./http.ts";

const SIGN_IN_TIMEOUT_MS = 10 * 60_000;

const OPEN_COMMANDS_BY_PLATFORM: Record<string, [string, ...string[]]> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Errors are ignored, because the address has already been printed. */
function openBrowser({ href }: URL): void {
  const [opener, ...args] = OPEN_COMMANDS_BY_PLATFORM[process.platform] ?? ["xdg-open"];
  spawn(opener, [...args, href], { stdio: "ignore", detached: true })
    .on("error", () => undefined)
    .unref();
}

async function startCallbackListener(): Promise<{ listener: Server; callback: string }> {
  const addresses = LOGIN_CALLBACK_URLS.map((callbackUrl) => new URL(callbackUrl));
  for (const { port, hostname, href } of addresses) {
    const listener = createServer().listen(Number(port), hostname);
    if (await once(listener, "listening").catch(() => false)) return { listener, callback: href };
  }
  const ports = addresses.map(({ port }) => port).join(", ");
  throw new InvalidInputError(`Signing in needs one of the ports ${ports}, and all are in use.`);
}

/** Returns the URL of the browser's redirect. Any page can call this port, so `state` must match. */
async function waitForRedirect(listener: Server, callbackUrl: string, state: string): Promise<URL> {
  for await (const eventArguments of on(listener, "request", {
    signal: AbortSignal.timeout(SIGN_IN_TIMEOUT_MS),
  })) {
    const [request, response] = eventArguments as [IncomingMessage, ServerResponse];
    const url = URL.parse(request.url ?? "", callbackUrl);
    if (url?.searchParams.get("state") === state) {
      response
        .setHeader("Content-Type", "text/plain")
        .end("Close this tab, and go back to the terminal.");
      return url;
    }
    response.writeHead(404).end();
  }
  throw new Error(`The listener on ${callbackUrl} stopped before it received a redirect`);
}

async function runAuthorizationFlow(
  client: oidc.Configuration,
  listener: Server,
  callbackUrl: string,
  browser: boolean,
): Promise<string> {
  const [verifier, state] = [oidc.randomPKCECodeVerifier(), oidc.randomState()];
  // Without a nonce from the client, Cognito adds its own to the token of a federated provider.
  const nonce = oidc.randomNonce();
  const authorizationUrl = oidc.buildAuthorizationUrl(client, {
    redirect_uri: callbackUrl,
    scope: "openid email",
    state,
    nonce,
    code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    prompt: "login",
  });
  console.error(
    `Sign in at this address, in a browser on this machine:\n  ${authorizationUrl.href}`,
  );
  if (browser) openBrowser(authorizationUrl);
  const tokens = await oidc.authorizationCodeGrant(
    client,
    await waitForRedirect(listener, callbackUrl, state),
    {
      pkceCodeVerifier: verifier,
      expectedState: state,
      expectedNonce: nonce,
    },
  );
  return tokens.id_token ?? "";
}

/** Signs the user in, and returns an ID token for the stack at `origin`. */
export async function signIn(origin: string, { browser }: { browser: boolean }): Promise<string> {
  const metadata = await fetchJson(new URL(SIGN_IN_METADATA_PATH, origin));
  const {
    authorization_servers: [issuer],
    client_id,
  } = parseInput(SignInMetadata, metadata, origin + SIGN_IN_METADATA_PATH);
  const execute = isLoopback(origin) && isLoopback(issuer) ? [oidc.allowInsecureRequests] : [];
  const { listener, callback: callbackUrl } = await startCallbackListener();
  try {
    const client = await oidc.discovery(new URL(issuer), client_id, undefined, oidc.None(), {
      execute,
    });
    return await runAuthorizationFlow(client, listener, callbackUrl, browser);
  } catch (error) {
    const { name, message, error_description = message } = error as oidc.AuthorizationResponseError;
    const cause = name === "AbortError" ? "it took too long" : error_description;
    throw new CommandError(EXIT_NEGATIVE_RESULT, sanitizeText(`Signing in did not work: ${cause}`));
  } finally {
    listener.close().closeAllConnections();
  }
}

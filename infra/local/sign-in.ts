// Emulates Cognito with an OpenID provider whose sign-in page lists the people to choose from.
import { createPublicKey, hash, type KeyObject, randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { auth } from "hono/utils/basic-auth";
import { type JWTPayload, jwtVerify, SignJWT } from "jose";
import { ASSISTANTS_CLIENT_NAME } from "../../contracts/api/assistants.ts";
import type { Person } from "../../contracts/workspace/tables.ts";
import type { Clock } from "./clock.ts";
import { createProblemResponse, getBearerToken } from "./gateway.ts";
import { type Html, renderLocalPage } from "./page.ts";
import { buildClientSecret, type Resource, type Template, throwUnsupported } from "./template.ts";

interface ClientProperties {
  /** Absent for the console's client. */
  ClientName?: string;
  /** Absent for a system's client. */
  CallbackURLs?: string[];
  AllowedOAuthFlows: string[];
  AllowedOAuthScopes: string[];
  /** In minutes. */
  IdTokenValidity?: number;
  /** In minutes. */
  AccessTokenValidity?: number;
}
type Client = Resource<ClientProperties>;

interface Grant {
  person: Person;
  client: Client;
  /** The resource indicator of RFC 8707. */
  resource?: string;
  nonce?: string;
}

const buildUserClaims = ({ id, email }: Person): JWTPayload => ({
  sub: id,
  email,
  email_verified: true,
});

interface SignInOptions {
  template: Template;
  /** The private key that signs tokens. */
  key: KeyObject;
  clock: Clock;
  site: string;
  loadPeople: () => Promise<Person[]>;
}

const renderPersonPickerPage = (people: Person[]): Html =>
  renderLocalPage(
    "Who are you?",
    html`<p>
        On this machine you can be anyone in people.csv. On AWS, this is the company's sign-in page.
      </p>
      <form method="post" class="picks">
        ${people.map(
          ({ id, name, email, roles }) =>
            html`<button name="person" value="${id}">
              ${name}<small>${[email, ...roles].join(" · ")}</small>
            </button>`,
        )}
      </form>`,
  );

export function createIdentityProvider({ template, key, clock, site, loadPeople }: SignInOptions): {
  routes: Hono;
  verifyToken: (token: string, audience: string[]) => Promise<JWTPayload | undefined>;
} {
  const clients = template.listResources<ClientProperties>("AWS::Cognito::UserPoolClient");
  const getClientByName = (name?: string): Client =>
    clients.find(({ properties }) => properties.ClientName === name) ??
    throwUnsupported("a stack with no sign-in");
  const issuer = `${site}/local/sign-in`;
  const publicKey = createPublicKey(key);
  const grantsByCode = new Map<string, Grant & { challenge: string | undefined }>();
  const findPerson = async (id: unknown): Promise<Person | undefined> =>
    (await loadPeople()).find((person) => person.id === id || person.email === id);

  function signToken(claims: JWTPayload, lifetimeMinutes = 60): Promise<string> {
    const issuedAt = Math.floor(clock.now() / 1000);
    return new SignJWT({
      iss: issuer,
      iat: issuedAt,
      exp: issuedAt + lifetimeMinutes * 60,
      ...claims,
    })
      .setProtectedHeader({ alg: "RS256" })
      .sign(key);
  }

  const issueIdToken = ({ person, client, nonce }: Grant): Promise<string> =>
    signToken(
      { ...buildUserClaims(person), token_use: "id", aud: client.id, nonce },
      client.properties.IdTokenValidity,
    );

  /**
   * As in Cognito, the token has no e-mail claim,
   * and has an audience only if `resource` was requested.
   */
  const issueAccessToken = ({ person, client, resource }: Grant): Promise<string> =>
    signToken(
      { sub: person.id, token_use: "access", client_id: client.id, aud: resource },
      client.properties.AccessTokenValidity,
    );

  /**
   * Like Cognito, accepts the secret in the header or the form,
   * and ignores scopes that the client lacks.
   */
  async function handleClientCredentials(c: Context, form: URLSearchParams): Promise<Response> {
    const formCredentials = {
      username: form.get("client_id"),
      password: form.get("client_secret"),
    };
    const { username, password } = auth(c.req.raw) ?? formCredentials;
    const client = clients.find(({ id }) => id === username && password === buildClientSecret(id));
    if (!client) return c.json({ error: "invalid_client" }, 400);
    const { AllowedOAuthFlows, AllowedOAuthScopes, AccessTokenValidity = 60 } = client.properties;
    if (!AllowedOAuthFlows.includes("client_credentials"))
      return c.json({ error: "unauthorized_client" }, 400);
    const requestedScopes = form.get("scope")?.split(" ") ?? AllowedOAuthScopes;
    const scope = AllowedOAuthScopes.filter((name) => requestedScopes.includes(name)).join(" ");
    if (!scope) return c.json({ error: "invalid_scope" }, 400);
    const claims = { sub: client.id, token_use: "access", client_id: client.id, scope };
    return c.json({
      token_type: "Bearer",
      access_token: await signToken(claims, AccessTokenValidity),
      expires_in: AccessTokenValidity * 60,
    });
  }

  // `iss` is not checked, because it contains the port, which can change between runs. The signing
  // key identifies the issuer.
  const readVerifiedClaims = (token: string): Promise<JWTPayload | undefined> =>
    jwtVerify(token, publicKey, { currentDate: new Date(clock.now()) }).then(
      ({ payload }) => payload,
      () => undefined,
    );

  const routes = new Hono()
    .post("/token", async (c) => {
      const { person: id, audience } = Object(await c.req.json().catch(() => ({})));
      const person = await findPerson(id);
      if (!person) return createProblemResponse(c, 400, "person must be an id in people.csv.");
      if (audience !== undefined && audience !== ASSISTANTS_CLIENT_NAME)
        return createProblemResponse(
          c,
          400,
          `audience must be ${ASSISTANTS_CLIENT_NAME}, or left out for the API.`,
        );
      const issueToken = audience ? issueAccessToken : issueIdToken;
      return c.json({ token: await issueToken({ person, client: getClientByName(audience) }) });
    })
    .get("/systems/:name", (c) => {
      const secret = template
        .listResources<{ Name: string; SecretString: string }>("AWS::SecretsManager::Secret")
        .find(({ properties }) => properties.Name.endsWith(`/systems/${c.req.param("name")}`));
      return secret
        ? c.json({ ...JSON.parse(secret.properties.SecretString), tokenUrl: `${issuer}/token` })
        : createProblemResponse(c, 404, "The context in cdk.json names no such system.");
    })
    .get("/sign-in/.well-known/openid-configuration", (c) =>
      c.json({
        issuer,
        authorization_endpoint: issuer,
        token_endpoint: `${issuer}/token`,
        userinfo_endpoint: `${issuer}/user`,
        jwks_uri: `${issuer}/keys`,
        response_types_supported: ["code"],
        subject_types_supported: ["public"],
        id_token_signing_alg_values_supported: ["RS256"],
      }),
    )
    .get("/sign-in/keys", (c) => c.json({ keys: [publicKey.export({ format: "jwk" })] }))
    .get("/sign-in/user", async (c) => {
      const claims = await readVerifiedClaims(getBearerToken(c));
      const person = claims?.token_use === "access" && (await findPerson(claims.sub));
      return person
        ? c.json({ ...buildUserClaims(person), email_verified: "true" })
        : c.json({ error: "invalid_token" }, 401);
    })
    .get("/sign-in", async (c) =>
      c.req.query("redirect_uri")
        ? c.html(renderPersonPickerPage(await loadPeople()))
        : c.redirect("/sign-in"),
    )
    .post("/sign-in", async (c) => {
      const { client_id, redirect_uri = "", state = "", resource, code_challenge } = c.req.query();
      const client = clients.find(({ id }) => id === client_id);
      const person = await findPerson((await c.req.parseBody()).person);
      if (!person || !client?.properties.CallbackURLs?.includes(redirect_uri))
        return createProblemResponse(
          c,
          400,
          "The person, the client_id or the redirect_uri is unknown.",
        );
      const code = randomUUID();
      // Generates a nonce if none was sent, as Cognito does for an external provider.
      const nonce = c.req.query("nonce") ?? randomUUID();
      grantsByCode.set(code, { person, client, resource, nonce, challenge: code_challenge });
      return c.redirect(`${redirect_uri}?${new URLSearchParams({ code, state }).toString()}`, 303);
    })
    .post("/sign-in/token", async (c) => {
      const form = new URLSearchParams(await c.req.text());
      if (form.get("grant_type") === "client_credentials") return handleClientCredentials(c, form);
      const code = form.get("code") ?? "";
      const grant = grantsByCode.get(code);
      grantsByCode.delete(code);
      if (grant?.challenge !== hash("sha256", form.get("code_verifier") ?? "", "base64url"))
        return c.json({ error: "invalid_grant" }, 400);
      return c.json({
        token_type: "Bearer",
        access_token: await issueAccessToken(grant),
        id_token: await issueIdToken(grant),
      });
    });

  /** Like API Gateway, checks `client_id` only if the token has no `aud`. */
  async function verifyToken(token: string, audience: string[]): Promise<JWTPayload | undefined> {
    const claims = await readVerifiedClaims(token);
    return claims && audience.includes(String(claims.aud ?? claims.client_id)) ? claims : undefined;
  }
  return { routes, verifyToken };
}

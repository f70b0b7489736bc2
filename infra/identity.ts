import { Aws, Duration, Fn, RemovalPolicy, SecretValue, Stack } from "aws-cdk-lib";
import { type HttpApi, HttpMethod } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import * as cognito from "aws-cdk-lib/aws-cognito";
import { Construct } from "constructs";
import * as z from "zod";
import { ASSISTANTS_CLIENT_NAME } from "../contracts/api/assistants.ts";
import {
  INVITATION_VALIDITY_DAYS,
  LOGIN_CALLBACK_URLS,
  SIGN_IN_METADATA_PATH,
} from "../contracts/api/sign-in.ts";
import { parseInput } from "../contracts/invalid-input.ts";
import { createTextSchema } from "../contracts/values.ts";
import type { Service } from "./service.ts";

/** Removing a person from people.csv revokes access immediately, regardless of this duration. */
const SESSION_DURATION = Duration.hours(8);

/** The company's own OpenID Connect provider. */
export const CompanyProvider = z.strictObject({
  issuer: z.url({ protocol: /^https$/, error: "must be an https address" }),
  clientId: createTextSchema(200),
  /** The name or ARN of the secret in Secrets Manager whose whole value is the client secret. */
  secretName: createTextSchema(2048),
  /** The claim that marks an e-mail address as verified, if it is not `email_verified`. */
  verifiedClaim: createTextSchema(200).optional(),
});
export type CompanyProvider = z.infer<typeof CompanyProvider>;

/** Returns the provider in the CDK context value `oidc`, if any. */
export const readProviderContext = ({ node }: Construct): CompanyProvider | undefined =>
  parseInput(CompanyProvider.optional(), node.tryGetContext("oidc"), "oidc in cdk.json");

/** Mirrors Cognito's rule: plain HTTP is allowed only on loopback hosts. */
const RedirectUrl = z
  .url({ error: "must be a whole address", abort: true })
  .refine(
    (url) =>
      !/^http:/i.test(url) || ["localhost", "127.0.0.1", "[::1]"].includes(new URL(url).hostname),
    "must be https, unless it is on localhost",
  )
  .refine((url) => !url.includes("#"), "can't have a fragment");

/** The default redirect allows only an assistant that runs on the user's own machine. */
const AssistantSettings = z
  .strictObject({
    redirects: z.array(RedirectUrl).min(1, "needs an address").max(100, "can't be over 100"),
  })
  .default({ redirects: ["http://127.0.0.1:4284/callback"] });

/** An SES sender that replaces Cognito's default sender. */
const SignInMail = z.strictObject({
  from: z.email("must be an e-mail address"),
  /** Set if SES has verified the domain rather than the address. */
  verifiedDomain: createTextSchema(253).optional(),
});

/** Cognito's default sender is limited to 50 messages a day. The other 10 are for password resets. */
const MAX_INVITATIONS_PER_DAY = 40;

/**
 * Cognito substitutes the placeholders in braces. The password is on its own line because it may
 * end in punctuation.
 */
const buildInvitation = (publicUrl: string): cognito.UserInvitationConfig => ({
  emailSubject: "Your account for purchase requests",
  emailBody: [
    `You can now make and sign purchase requests in countersign, at ${publicUrl}`,
    "Sign in as {username} with this temporary password:",
    "{####}",
    `It works for ${INVITATION_VALIDITY_DAYS} days. After that, choose "Forgot your password?" there.`,
  ].join("<br><br>"),
});

interface IdentityProps {
  publicUrl: string;
  provider?: CompanyProvider;
}

/**
 * Authenticates users. Their permissions are looked up in people.csv by verified e-mail address, so
 * users must not be able to change that address. With passwords, the attribute is immutable. With a
 * provider it must be mutable, because Cognito writes it at each sign-in. Instead, no user can
 * obtain a token with the scope `aws.cognito.signin.user.admin`, which changing it requires.
 */
export class Identity extends Construct {
  readonly pool: cognito.UserPool;
  readonly issuer: string;
  readonly clientId: string;
  /** The redirect URI that the company's provider must allow. */
  readonly redirectUri: string;
  readonly tokenUrl: string;
  readonly #publicUrl: string;
  readonly #hasCustomSender: boolean;
  readonly #identityProvider: cognito.UserPoolClientIdentityProvider;

  constructor(scope: Construct, id: string, { publicUrl, provider }: IdentityProps) {
    super(scope, id);
    this.#publicUrl = publicUrl;
    const mail = parseInput(
      SignInMail.optional(),
      this.node.tryGetContext("signInMail"),
      "signInMail in cdk.json",
    );
    this.#hasCustomSender = mail !== undefined;
    // A pool's attributes can't change after creation, so each sign-in method has its own pool.
    this.pool = new cognito.UserPool(this, provider ? "CompanyPeople" : "People", {
      selfSignUpEnabled: false,
      signInAliases: { email: true },
      signInCaseSensitive: false,
      standardAttributes: { email: { required: true, mutable: provider !== undefined } },
      accountRecovery: provider ? cognito.AccountRecovery.NONE : cognito.AccountRecovery.EMAIL_ONLY,
      passwordPolicy: {
        minLength: 12,
        tempPasswordValidity: Duration.days(INVITATION_VALIDITY_DAYS),
      },
      userInvitation: buildInvitation(publicUrl),
      email:
        mail &&
        cognito.UserPoolEmail.withSES({
          fromEmail: mail.from,
          sesVerifiedDomain: mail.verifiedDomain,
          sesRegion: Stack.of(this).region,
        }),
      featurePlan: cognito.FeaturePlan.ESSENTIALS,
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });

    // The domain prefix must be unique in the region, so it uses the UUID in the stack id.
    const stackId = Fn.select(2, Fn.split("/", Aws.STACK_ID));
    const domain = this.pool.addDomain("Domain", {
      cognitoDomain: { domainPrefix: `countersign-${provider ? "sso-" : ""}${stackId}` },
      managedLoginVersion: cognito.ManagedLoginVersion.NEWER_MANAGED_LOGIN,
    });

    this.#identityProvider = provider
      ? this.#addOidcProvider(provider)
      : cognito.UserPoolClientIdentityProvider.COGNITO;
    this.clientId = this.#addClient("Console", [`${publicUrl}/signed-in`, ...LOGIN_CALLBACK_URLS], {
      // SRP sign-in would grant the scope `aws.cognito.signin.user.admin`.
      authFlows: { userSrp: provider === undefined },
      idTokenValidity: SESSION_DURATION,
    });
    this.issuer = this.pool.userPoolProviderUrl;
    this.redirectUri = `${domain.baseUrl()}/oauth2/idpresponse`;
    this.tokenUrl = `${domain.baseUrl()}/oauth2/token`;
  }

  /** Lets `syncService` synchronize the pool's users with people.csv. */
  grantUserManagement(syncService: Service): void {
    syncService.addEnvironment("USER_POOL", this.pool.userPoolId);
    if (!this.#hasCustomSender)
      syncService.addEnvironment("INVITATIONS_A_DAY", String(MAX_INVITATIONS_PER_DAY));
    const actions = ["CreateUser", "DisableUser", "EnableUser", "SetUserPassword"];
    syncService.allowActions(
      ["cognito-idp:ListUsers", ...actions.map((action) => `cognito-idp:Admin${action}`)],
      [this.pool.userPoolArn],
    );
  }

  /** Adds a client for assistants and returns its id. The API and the console reject its tokens. */
  addAssistantClient(): string {
    const { redirects } = parseInput(
      AssistantSettings,
      this.node.tryGetContext(ASSISTANTS_CLIENT_NAME),
      `${ASSISTANTS_CLIENT_NAME} in cdk.json`,
    );
    return this.#addClient("Assistants", redirects, {
      userPoolClientName: ASSISTANTS_CLIENT_NAME,
      // Without this, Cognito allows password sign-in,
      // and an assistant must never receive a password.
      authFlows: { userSrp: false },
      accessTokenValidity: Duration.hours(1),
      idTokenValidity: Duration.hours(1),
      refreshTokenValidity: SESSION_DURATION,
    });
  }

  #addClient(name: string, callbackUrls: string[], options: cognito.UserPoolClientOptions): string {
    const { userPoolClientId: clientId } = this.pool.addClient(name, {
      supportedIdentityProviders: [this.#identityProvider],
      oAuth: {
        flows: { authorizationCodeGrant: true },
        scopes: [cognito.OAuthScope.OPENID, cognito.OAuthScope.EMAIL],
        callbackUrls,
      },
      preventUserExistenceErrors: true,
      ...options,
    });
    // Managed login shows no page for a client without a branding style.
    new cognito.CfnManagedLoginBranding(this.pool, `${name}Style`, {
      userPoolId: this.pool.userPoolId,
      clientId,
      useCognitoProvidedValues: true,
    });
    return clientId;
  }

  #addOidcProvider(provider: CompanyProvider): cognito.UserPoolClientIdentityProvider {
    const { issuer, clientId, secretName, verifiedClaim = "email_verified" } = provider;
    const { providerName } = new cognito.UserPoolIdentityProviderOidc(this, "Company", {
      userPool: this.pool,
      name: "Company",
      issuerUrl: issuer,
      clientId,
      // This is a dynamic reference that CloudFormation resolves,
      // so the secret is not in the template.
      clientSecret: SecretValue.secretsManager(secretName).unsafeUnwrap(),
      scopes: ["openid", "email"],
      // Cognito treats a mapped address as unverified unless a provider claim marks it as verified.
      attributeMapping: {
        email: cognito.ProviderAttribute.other("email"),
        emailVerified: cognito.ProviderAttribute.other(verifiedClaim),
      },
    });
    return cognito.UserPoolClientIdentityProvider.custom(providerName);
  }

  /** Adds the public route on which `api` serves the sign-in settings for `countersign login`. */
  addSignInRoute(httpApi: HttpApi, api: Service): void {
    api.addEnvironment("PUBLIC_URL", this.#publicUrl);
    api.addEnvironment("OIDC_ISSUER", this.issuer);
    api.addEnvironment("OIDC_CLIENT", this.clientId);
    httpApi.addRoutes({
      path: SIGN_IN_METADATA_PATH,
      methods: [HttpMethod.GET],
      integration: new HttpLambdaIntegration("SignIn", api),
    });
  }
}

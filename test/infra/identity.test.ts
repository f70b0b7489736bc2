import { describe, expect, test } from "@jest/globals";
import { App, Stack } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { Identity, readProviderContext } from "../../infra/identity.ts";
import type { Service } from "../../infra/service.ts";
import { Systems } from "../../infra/systems.ts";

const oidc = { issuer: "https://id.example", clientId: "purchasing", secretName: "oidc-secret" };

function synthesizeIdentity(context: object) {
  const app = new App({ context: { "aws:cdk:bundling-stacks": [], ...context } });
  const stack = new Stack(app);
  const publicUrl = "https://site";
  const identity = new Identity(stack, "Identity", {
    publicUrl,
    provider: readProviderContext(app),
  });
  new Systems(stack, "Systems", { identity, publicUrl });
  /** The environment variables and permissions granted to the accounts function. */
  const grants: string[] = [];
  const recordGrant = (names: string | string[]) => void grants.push(...[names].flat());
  identity.grantUserManagement({
    addEnvironment: recordGrant,
    allowActions: recordGrant,
  } as unknown as Service);
  const template = Template.fromStack(stack);
  const findResource = (type: string) => {
    const [[id, resource] = []] = Object.entries(template.findResources(`AWS::Cognito::${type}`));
    return resource && { id, ...resource.Properties };
  };
  return {
    grants,
    pool: findResource("UserPool"),
    client: findResource("UserPoolClient"),
    provider: findResource("UserPoolIdentityProvider"),
  };
}

const passwordIdentity = synthesizeIdentity({});
const federatedIdentity = synthesizeIdentity({ oidc });

test("with passwords, self sign-up is disabled and the e-mail address is immutable", () => {
  expect(passwordIdentity.provider).toBeUndefined();
  expect(passwordIdentity.pool).toMatchObject({
    AdminCreateUserConfig: { AllowAdminCreateUserOnly: true },
    Schema: [{ Name: "email", Mutable: false, Required: true }],
  });
});

test("an invitation includes the sign-in URL, and only Cognito's default sender has a daily limit", () => {
  const { EmailMessage } = passwordIdentity.pool.AdminCreateUserConfig.InviteMessageTemplate;
  expect(EmailMessage).toMatch(/https:\/\/site<br>.*\{username\}.*<br>\{####\}<br>.*7 days/);
  expect(passwordIdentity.pool.Policies.PasswordPolicy.TemporaryPasswordValidityDays).toBe(7);
  expect(passwordIdentity.grants).toContain("INVITATIONS_A_DAY");

  const customSenderIdentity = synthesizeIdentity({
    signInMail: { from: "purchasing@example.com" },
  });
  expect(customSenderIdentity.pool.EmailConfiguration).toMatchObject({
    EmailSendingAccount: "DEVELOPER",
  });
  expect(customSenderIdentity.grants).toContain("USER_POOL");
  expect(customSenderIdentity.grants).not.toContain("INVITATIONS_A_DAY");
});

const system = { name: "desk", actsAs: "requester" };

test.each([
  [[{ ...system, scopes: ["approve"] }], "must be submit or read"],
  [[{ name: "desk" }], "actsAs is missing"],
  [[system, system], "has a name twice"],
])("invalid systems fail synthesis: %j", (systems, expectedMessage) => {
  expect(() => synthesizeIdentity({ systems })).toThrow(expectedMessage);
});

describe("with the company's provider", () => {
  const { pool, client, provider } = federatedIdentity;

  test("the e-mail and verification claims are mapped, and the client secret is not in the template", () => {
    expect(provider.AttributeMapping).toEqual({ email: "email", email_verified: "email_verified" });
    expect(provider.ProviderDetails).toMatchObject({
      oidc_issuer: oidc.issuer,
      client_id: oidc.clientId,
      client_secret: "{{resolve:secretsmanager:oidc-secret:SecretString:::}}",
    });
    const customClaimIdentity = synthesizeIdentity({
      oidc: { ...oidc, verifiedClaim: "xms_edov" },
    });
    expect(customClaimIdentity.provider.AttributeMapping.email_verified).toBe("xms_edov");
  });

  test("a separate pool has a mutable e-mail address, which Cognito writes at each sign-in", () => {
    expect(pool.Schema).toEqual([{ Name: "email", Mutable: true, Required: true }]);
    expect(pool.id).not.toBe(passwordIdentity.pool.id);
  });

  test("the provider is the only sign-in method, and no token can change an e-mail address", () => {
    expect(pool.AdminCreateUserConfig.AllowAdminCreateUserOnly).toBe(true);
    expect(client).toMatchObject({
      SupportedIdentityProviders: [{ Ref: provider.id }],
      ExplicitAuthFlows: ["ALLOW_REFRESH_TOKEN_AUTH"],
      AllowedOAuthFlows: ["code"],
      AllowedOAuthScopes: ["openid", "email"],
    });
  });

  test.each([
    [{ ...oidc, issuer: "http://id.example" }, "issuer must be an https address"],
    [{ issuer: oidc.issuer }, "clientId is missing"],
    [{ ...oidc, clientSecret: "typed in" }, "clientSecret is not a known field"],
  ])("an invalid setting fails synthesis: %j", (invalidSettings, expectedMessage) => {
    expect(() => synthesizeIdentity({ oidc: invalidSettings })).toThrow(expectedMessage);
  });
});

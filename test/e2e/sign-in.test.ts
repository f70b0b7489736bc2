// Tests user accounts and system credentials, on a stack whose CDK context declares three systems.
import { execFile } from "node:child_process";
import { glob, readFile, symlink, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeAll, describe, expect, jest, test } from "@jest/globals";
import * as oidc from "openid-client";
import { ServiceError } from "../../infra/local/endpoint.ts";
import { CHAIR_REQUEST, NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import { DAY_MS, MINUTE_MS, useStack } from "../support/stack.ts";
import { appendLine, createTempDirectory, ROOT } from "../support/workspace.ts";

const systems = [
  { name: "helpdesk", actsAs: "requester" },
  // This person has the most roles, none of which the system may use.
  { name: "robot", actsAs: "all-roles" },
  { name: "reports", actsAs: "auditor", scopes: ["read"] },
];
const ALL_ROLES_ROW = "all-roles,All Roles,all@example.com,buyer finance owner lead,manager,ENG,,,";

let template;

// Bundling is the slow part of synthesis, so this assembly reuses the shared one's bundles.
beforeAll(async () => {
  const [sharedAssembly, ownAssembly] = [
    process.env.ASSEMBLY as string,
    await createTempDirectory(),
  ];
  const cdk = JSON.parse(await readFile(join(ROOT, "cdk.json"), "utf8"));
  const context = { ...cdk.context, systems, "aws:cdk:bundling-stacks": [] };
  const env = {
    ...process.env,
    CDK_OUTDIR: ownAssembly,
    CDK_CONTEXT_JSON: JSON.stringify(context),
  };
  await promisify(execFile)(process.execPath, [join(ROOT, "bin", "app.ts")], { env });
  const getTemplatePath = (directory: string) => join(directory, "Countersign.template.json");
  const { Resources: bundledResources } = JSON.parse(
    await readFile(getTemplatePath(sharedAssembly), "utf8"),
  );
  template = JSON.parse(await readFile(getTemplatePath(ownAssembly), "utf8"));
  for (const [id, { Properties }] of Object.entries<any>(template.Resources))
    if (Properties?.Code) Properties.Code = bundledResources[id].Properties.Code;
  await writeFile(getTemplatePath(ownAssembly), JSON.stringify(template));
  for await (const asset of glob(join(sharedAssembly, "asset.*")))
    await symlink(asset, join(ownAssembly, basename(asset)), "junction");
  process.env.ASSEMBLY = ownAssembly;
}, 60_000);

const stack = useStack({ "people.csv": appendLine(ALL_ROLES_ROW) });

afterEach(() => {
  jest.restoreAllMocks();
});

describe("a system", () => {
  const getSystemSecret = async (name: string) =>
    (await fetch(`${stack.url}/local/systems/${name}`)).json();

  async function getAccessToken(name: string, parameters = {}, secret?: string) {
    const { tokenUrl, clientId, clientSecret } = await getSystemSecret(name);
    const server = { issuer: stack.url, token_endpoint: tokenUrl };
    const basicAuth = oidc.ClientSecretBasic(secret ?? clientSecret);
    const client = new oidc.Configuration(server, clientId, undefined, basicAuth);
    oidc.allowInsecureRequests(client);
    return (await oidc.clientCredentialsGrant(client, parameters)).access_token;
  }

  async function callApi(token: string, method: string, path: string, body?: object) {
    const headers = { Authorization: `Bearer ${token}` };
    const init = { method: method.toUpperCase(), headers, body: JSON.stringify(body) };
    const response = await fetch(stack.url + path, init);
    return { status: response.status, body: await response.json().catch(() => ({})) };
  }

  test("submits as its person, with their manager and cost centre, and sees what they see", async () => {
    const token = await getAccessToken("helpdesk");
    const { id } = (
      await callApi(token, "post", "/v1/requests", { lines: NEW_STARTERS_REQUEST.lines })
    ).body;
    await stack.waitForStatus(id, "awaiting-approval");
    expect((await callApi(token, "get", `/v1/requests/${id}`)).body).toMatchObject({
      requester: "requester",
      drafts: expect.arrayContaining([
        expect.objectContaining({ lines: [expect.objectContaining({ costCentre: "ENG" })] }),
      ]),
      approvers: [{ role: "buyer" }, { role: "manager", people: ["manager"] }],
    });
    expect((await callApi(token, "get", "/v1/requests?list=all")).status).toBe(403);
    expect(
      (await callApi(await getAccessToken("reports"), "get", `/v1/requests/${id}`)).status,
    ).toBe(200);
  });

  test("can reach only the routes that submit or read", async () => {
    const token = await getAccessToken("robot");
    const id = await stack.createPendingRequest();
    const { paths } = await stack.getJson("/openapi.json");
    const [reachedRoutes, documentedRoutes]: string[][] = [[], []];
    for (const [path, methods] of Object.entries<object>(paths)) {
      for (const [method, { security }] of Object.entries(methods)) {
        const decision = method === "get" ? undefined : { revision: 1, decision: "approve" };
        const { status, body } = await callApi(
          token,
          method,
          path.replaceAll(/\{\w+\}/g, id),
          decision,
        );
        const isDenied = status === 401 || (status === 403 && /takes a person/.test(body.detail));
        if (!isDenied) reachedRoutes.push(`${method} ${path}`);
        if (security) documentedRoutes.push(`${method} ${path}`);
      }
    }
    expect(reachedRoutes).toEqual(documentedRoutes);
    expect(reachedRoutes).toContain("get /v1/orders");
    expect(reachedRoutes.filter((route) => !route.startsWith("get "))).toEqual([
      "post /v1/requests",
      "post /v1/uploads",
      "post /v1/uploads/{id}/submit",
    ]);
    expect((await stack.getRequest(id)).waitingOn).toContain("all-roles");
  });

  test("has no access to the console or the assistant endpoints", async () => {
    const token = await getAccessToken("robot");
    const page = await fetch(stack.url, {
      headers: { Cookie: `session=${token}` },
      redirect: "manual",
    });
    expect(page.headers.get("Location")).toContain("/sign-in");
    for (const path of ["/mcp", "/a2a"])
      expect((await callApi(token, "post", path, {})).status).toBe(401);
  });

  test("needs its secret, the route's scope, and its person in people.csv", async () => {
    await expect(getAccessToken("helpdesk", {}, "wrong")).rejects.toMatchObject({
      error: "invalid_client",
    });
    const submitScope = { scope: "countersign/submit" };
    await expect(getAccessToken("reports", submitScope)).rejects.toMatchObject({
      error: "invalid_scope",
    });
    expect(
      (await callApi(await getAccessToken("reports"), "post", "/v1/requests", CHAIR_REQUEST)).body,
    ).toMatchObject({
      status: 403,
      detail: "This takes the scope countersign/submit.",
    });
    expect(
      (await callApi(await getAccessToken("helpdesk", submitScope), "get", "/v1/me")).status,
    ).toBe(403);

    const token = await getAccessToken("robot");
    await stack.publishWorkspace({ "people.csv": (text) => text });
    expect((await callApi(token, "get", "/v1/me")).body.detail).toMatch(/not in people.csv/);
  });

  test("has its secret in Secrets Manager alone, and no flow but client credentials", () => {
    const resources = Object.values<any>(template.Resources);
    const secretResources = resources.filter((resource) =>
      JSON.stringify(resource).includes('"ClientSecret"'),
    );
    expect(secretResources.map(({ Properties }) => Properties.Name)).toEqual(
      systems.map(({ name }) => `Countersign/systems/${name}`),
    );
    expect(JSON.stringify(template.Outputs)).not.toContain("ClientSecret");
    expect(resources.filter(({ Properties }) => Properties?.GenerateSecret)).toMatchObject(
      systems.map(() => ({
        Properties: {
          AllowedOAuthFlows: ["client_credentials"],
          ExplicitAuthFlows: ["ALLOW_REFRESH_TOKEN_AUTH"],
        },
      })),
    );
  });
});

describe("the user pool", () => {
  const getUserPool = () => stack.runtime.userPool;
  const getUser = (name: string) => getUserPool().users.get(`${name}@example.com`);
  const countInvitations = (name: string) =>
    getUserPool().invitations.filter((to) => to.startsWith(name)).length;
  const buildPersonRow = (id: string, roles = "", name = id) =>
    `${id},${id},${name}@example.com,${roles},,,,,`;
  const publishPeople = (...rows: string[]) =>
    stack.publishWorkspace({ "people.csv": appendLine(rows.join("\n")) });
  const createFailingCall = (name: string) => () => {
    throw new ServiceError(name, "Scripted");
  };

  /** Advances the clock, and waits for the account sync that this triggers. */
  async function advanceAndSync(milliseconds: number) {
    await stack.waitForIdle();
    const syncFinished = Promise.withResolvers();
    stack.faults.accounts = (_, run) => run().then(syncFinished.resolve, syncFinished.reject);
    stack.runtime.clock.advanceTime(milliseconds);
    await syncFinished.promise;
  }

  test("invites everyone once, with a verified address, and then is left alone", async () => {
    await waitUntil(() => expect(getUserPool().invitations).toHaveLength(9));
    expect(getUser("requester")?.Attributes).toContainEqual({
      Name: "email_verified",
      Value: "true",
    });
    await advanceAndSync(MINUTE_MS);
    const listUsersSpy = jest.spyOn(getUserPool(), "ListUsers");
    await advanceAndSync(30 * MINUTE_MS);
    expect(listUsersSpy).not.toHaveBeenCalled();
    await advanceAndSync(31 * MINUTE_MS);
    expect(listUsersSpy).toHaveBeenCalledTimes(1);
    expect(getUserPool().invitations).toHaveLength(9);
  });

  test("follows someone who joins, changes address, leaves and comes back", async () => {
    await publishPeople(buildPersonRow("kim", "", "Kim"));
    await advanceAndSync(MINUTE_MS);
    expect(getUser("kim")).toMatchObject({ Enabled: true, UserStatus: "FORCE_CHANGE_PASSWORD" });

    const setPasswordSpy = jest.spyOn(getUserPool(), "AdminSetUserPassword");
    await publishPeople(buildPersonRow("kim", "", "lee"));
    await advanceAndSync(MINUTE_MS);
    expect([getUser("kim")?.Enabled, getUser("lee")?.Enabled]).toEqual([false, true]);
    expect(setPasswordSpy.mock.calls).toMatchObject([[{ Username: "kim@example.com" }]]);

    await publishPeople(buildPersonRow("kim"));
    await advanceAndSync(MINUTE_MS);
    expect([getUser("kim")?.Enabled, getUser("lee")?.Enabled]).toEqual([true, false]);
    expect([countInvitations("kim"), countInvitations("lee")]).toEqual([1, 1]);
  });

  test("continues after a failure, and retries it without a second invitation", async () => {
    const createUser = getUserPool().AdminCreateUser.bind(getUserPool());
    jest
      .spyOn(getUserPool(), "AdminDisableUser")
      .mockImplementationOnce(createFailingCall("TooManyRequestsException"));
    jest
      .spyOn(getUserPool(), "AdminCreateUser")
      .mockImplementationOnce(createFailingCall("InternalErrorException"))
      .mockImplementationOnce(
        (input) => (createUser(input), createFailingCall("InternalErrorException")()),
      );
    await publishPeople(
      buildPersonRow("refused"),
      buildPersonRow("unanswered"),
      buildPersonRow("fine"),
    );
    await advanceAndSync(MINUTE_MS);
    expect(["refused", "unanswered", "fine"].map(countInvitations)).toEqual([0, 1, 1]);
    expect(getUser("kim")?.Enabled).toBe(true);

    await advanceAndSync(5 * MINUTE_MS);
    expect(["refused", "unanswered", "fine"].map(countInvitations)).toEqual([1, 1, 1]);
    expect(getUser("kim")?.Enabled).toBe(false);
  });

  test("sends 40 invitations a day, signers first, and waits when Cognito will send no more", async () => {
    await advanceAndSync(DAY_MS);
    const crowdRows = Array.from({ length: 69 }, (_, index) => buildPersonRow(`crowd-${index}`));
    await publishPeople(...crowdRows, buildPersonRow("crowd-buyer", "buyer"));
    await advanceAndSync(MINUTE_MS);
    await advanceAndSync(61 * MINUTE_MS);
    expect([countInvitations("crowd"), countInvitations("crowd-buyer")]).toEqual([40, 1]);

    const createUserSpy = jest.spyOn(getUserPool(), "AdminCreateUser");
    createUserSpy.mockImplementationOnce(createFailingCall("LimitExceededException"));
    await advanceAndSync(DAY_MS);
    await advanceAndSync(10 * MINUTE_MS);
    expect(createUserSpy).toHaveBeenCalledTimes(1);
    await advanceAndSync(60 * MINUTE_MS);
    expect(countInvitations("crowd")).toBe(70);
  });

  test("lets someone whose invitation has expired reset their password, and sends no other", async () => {
    const invitationCount = getUserPool().invitations.length;
    await advanceAndSync(5 * DAY_MS);
    expect(getUser("requester")?.UserStatus).toBe("CONFIRMED");
    expect(getUser("crowd-68")?.UserStatus).toBe("FORCE_CHANGE_PASSWORD");
    await advanceAndSync(2 * DAY_MS);
    expect(getUser("crowd-68")?.UserStatus).toBe("CONFIRMED");
    expect(getUserPool().invitations).toHaveLength(invitationCount);
  });
});

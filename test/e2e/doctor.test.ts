// Runs `countersign doctor` against a stack on the local runtime and a fake AWS account.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, jest, test } from "@jest/globals";
import { subscribeToCalls } from "../../infra/local/call-observer.ts";
import { ServiceError } from "../../infra/local/endpoint.ts";
import { buildSavedListJson, PRODUCTION_READY_CHANGES } from "../cli/ready-workspace.ts";
import { startFakeErpnext } from "../functions/tools/erp/erpnext-server.ts";
import { startLoopbackServer } from "../functions/tools/erp/test-server.ts";
import { runCli } from "../support/cli-process.ts";
import { waitUntil } from "../support/client.ts";
import {
  createHealthyAccount,
  HAIKU_MODEL_ID,
  startAccountServer,
} from "../support/servers/account-server.ts";
import { sendSlackError, useSlackServer } from "../support/servers/slack-server.ts";
import { MINUTE_MS, useStack } from "../support/stack.ts";
import {
  createTempDirectory,
  EXAMPLE_DIRECTORY,
  loadExampleWorkspace,
} from "../support/workspace.ts";

let erp: Awaited<ReturnType<typeof startFakeErpnext>>;
/** A server that lists one model, given the right API key. It is also the lists' `mirror`. */
let serverUrl: string;
beforeAll(async () => {
  erp = await startFakeErpnext();
  serverUrl = await startLoopbackServer(({ url, headers }) =>
    url.endsWith("/v1/models") && headers.get("Authorization") === "Bearer right"
      ? Response.json({ data: [{ id: "own" }] })
      : new Response(null, { status: 401 }),
  );
});

const price = { input: 1, output: 5 };
const buildBedrockSpec = (id: string) => ({ id, price });
const buildCustomSpec = (id: string, path = "/v1") => ({
  provider: "openai-compatible",
  id,
  url: serverUrl + path,
  price,
});
const GLOBAL_MODEL_CONFIG = { model: buildBedrockSpec(`global.${HAIKU_MODEL_ID}`) };

const buildSettingsFile = (getOverrides: () => object) => ({
  "countersign.yaml": (text: string) =>
    PRODUCTION_READY_CHANGES["countersign.yaml"](text) +
    Object.entries({ mirror: serverUrl, ...getOverrides() })
      .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
      .join(""),
});

const slack = useSlackServer([]);
const stack = useStack(
  {
    ...PRODUCTION_READY_CHANGES,
    ...buildSettingsFile(() => ({
      erp: erp.settings,
      models: { intake: GLOBAL_MODEL_CONFIG, research: GLOBAL_MODEL_CONFIG },
    })),
    "lists/eu.json": buildSavedListJson(1),
  },
  () => ({
    slack: slack.secret,
    "erp/127.0.0.1": erp.secret,
    "models/127.0.0.1": { apiKey: "right" },
  }),
);

const setSlackScopes = (scopes: string) => {
  slack.faults["auth.test"] = (_, response) =>
    response.setHeader("X-OAuth-Scopes", scopes).end('{"ok": true, "team": "Firm"}');
};

async function runDoctor(
  changes: Partial<ReturnType<typeof createHealthyAccount>>,
  ...extraArgs: string[]
) {
  const { env, receivedCalls } = await startAccountServer(stack.runtime, {
    ...createHealthyAccount(),
    ...changes,
  });
  const args = [
    "doctor",
    "--stack",
    "Countersign",
    "--region",
    "us-east-1",
    "--json",
    ...extraArgs,
  ];
  const { code, stdout, stderr } = await runCli(args, env);
  const { checks = [], ...report } = JSON.parse(stdout || "{}");
  const findingEntries = checks.map(({ name, findings }) => [
    name,
    findings.map(({ status, message, mend = "" }) => `${status}: ${message} ${mend}`).join("\n"),
  ]);
  return {
    code,
    stderr,
    receivedCalls,
    checks,
    report,
    findingsByCheck: Object.fromEntries(findingEntries),
  };
}

const matchPatterns = (patterns: Record<string, RegExp>) =>
  Object.fromEntries(
    Object.entries(patterns).map(([name, pattern]) => [name, expect.stringMatching(pattern)]),
  );

test("a stack that is ready passes every check, and is only read", async () => {
  await waitUntil(() => expect(stack.runtime.userPool.invitations).toHaveLength(8));
  await stack.waitForIdle();
  for (const { name } of (await loadExampleWorkspace()).suppliers.slice(1))
    erp.tables.Supplier.push({ ...erp.tables.Supplier[0], name, supplier_name: name });
  setSlackScopes("chat:write,users:read,users:read.email");
  const actions = new Set<string>();
  const stopObserving = subscribeToCalls(
    ({ role, action }) => role === "operator" && actions.add(action),
  );
  const { code, report, checks, findingsByCheck, receivedCalls } = await runDoctor({}).finally(
    stopObserving,
  );

  expect(checks.filter(({ status }) => status !== "pass")).toEqual([]);
  expect({ code, report }).toEqual({ code: 0, report: { ok: true, complete: true } });
  expect(findingsByCheck.quota).toMatch(
    /5,000,000 tokens .* peak is 600,000.*\n.*1,000 requests .* is 340/,
  );
  expect([...actions].toSorted()).toEqual([
    "BatchGetItem",
    "GET",
    "GetSecretValue",
    "POST",
    "Query",
  ]);
  expect(new Set(receivedCalls.filter((call) => call.startsWith("tool ")))).toEqual(
    new Set(["tool undefined", "tool find_supplier"]),
  );
  expect(erp.tables["Purchase Order"]).toEqual([]);
});

test("with only an AWS profile, every call is signed with its key and region", async () => {
  setSlackScopes("chat:write,users:read,users:read.email");
  const account = await startAccountServer(stack.runtime, createHealthyAccount());
  const storeServices = ["dynamodb", "s3", "secretsmanager"];
  const scopes = new Set<string>();
  const endpointUrl = await startLoopbackServer(async (request) => {
    const { method, headers } = request;
    const [, key, region, service] =
      /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)\//.exec(headers.get("Authorization") ?? "") ?? [];
    scopes.add(`${key} ${region} ${service}`);
    const { pathname, search } = new URL(request.url);
    const target = storeServices.includes(service) ? stack.runtime.endpoint : account.url;
    const body = method === "GET" ? undefined : await request.arrayBuffer();
    return fetch(target + pathname + search, { method, headers, body });
  });
  const directory = await createTempDirectory();
  const [configFile, credentialsFile] = [join(directory, "config"), join(directory, "credentials")];
  await writeFile(configFile, `[profile ops]\nregion = eu-west-2\nendpoint_url = ${endpointUrl}\n`);
  await writeFile(
    credentialsFile,
    "[ops]\naws_access_key_id = profile-key\naws_secret_access_key = local\n",
  );
  const inheritedNames = Object.keys(process.env).filter((name) => name.startsWith("AWS_"));

  const { code, stdout } = await runCli(["doctor", "--stack", "Countersign", "--json"], {
    ...Object.fromEntries(inheritedNames.map((name) => [name, undefined])),
    AWS_PROFILE: "ops",
    AWS_CONFIG_FILE: configFile,
    AWS_SHARED_CREDENTIALS_FILE: credentialsFile,
    AWS_EC2_METADATA_DISABLED: "true",
  });

  const { checks, ...report } = JSON.parse(stdout);
  expect(checks.filter(({ status }) => status !== "pass")).toEqual([]);
  expect({ code, report }).toEqual({ code: 0, report: { ok: true, complete: true } });
  const services = [
    ...storeServices,
    "bedrock",
    "cloudformation",
    "lambda",
    "servicequotas",
    "ses",
  ];
  expect(scopes).toEqual(new Set(services.map((service) => `profile-key eu-west-2 ${service}`)));
});

test("a new account fails, with a fix for each problem", async () => {
  erp.tables.Supplier.length = 1;
  setSlackScopes("chat:write");
  const { code, findingsByCheck } = await runDoctor(
    {
      concurrency: { ConcurrentExecutions: 10, UnreservedConcurrentExecutions: 10 },
      functions(service, properties) {
        delete properties.ReservedConcurrentExecutions;
        const systems = [{ name: "desk", client: "1", actsAs: "gone" }];
        if (service === "api") properties.Environment.Variables.SYSTEMS = JSON.stringify(systems);
      },
      ses: { ProductionAccessEnabled: false, SendingEnabled: false },
      identities: { "firm.ie": false },
      agreement: "NOT_AVAILABLE",
      quotas: { tokens: 599_999 },
    },
    "--workspace",
    EXAMPLE_DIRECTORY,
  );
  expect(findingsByCheck).toMatchObject(
    matchPatterns({
      workspace: /warn: The folder's settings, people differ/,
      "sign-in": /fail: The system desk acts as gone/,
      concurrency: /^fail: Lambda has 10 .* --desired-value 1000\nwarn: The agents reserve no/,
      mail: /^fail: .* purchasing@mail.firm.ie.*create-email-identity.*\nfail: .*sandbox.*\nfail: .*paused/,
      slack: /^fail: The bot lacks the scopes users:read, users:read.email/,
      erp: /^warn: The ERP would take no order for .*birch.*erp.suppliers/,
      models: /^fail: .* lacks: agreement/,
      quota: /^fail: .* 599,999 tokens .* L-tokens.*\nwarn: No quota is called/,
    }),
  );
  expect(code).toBe(1);
});

test("wrong settings, a stale list, failing services and a missing permission each fail", async () => {
  jest.spyOn(stack.runtime.userPool, "ListUsers").mockImplementation(() => {
    throw new ServiceError("InternalErrorException", "Cognito is down");
  });
  await stack.publishWorkspace({
    "lists/eu.json": buildSavedListJson(9),
    ...buildSettingsFile(() => ({
      erp: { ...erp.settings, url: serverUrl },
      models: {
        intake: {
          model: buildBedrockSpec(HAIKU_MODEL_ID),
          fallback: buildBedrockSpec("no.such-model"),
        },
        research: { model: buildCustomSpec("own"), fallback: buildCustomSpec("other") },
        contrarian: { model: buildCustomSpec("own", "/locked") },
      },
    })),
  });
  stack.runtime.clock.advanceTime(MINUTE_MS);
  await stack.waitForIdle();
  slack.faults["auth.test"] = (_, response) => sendSlackError(response, "token_revoked");
  const { findingsByCheck } = await runDoctor({
    functions: (service, properties) =>
      service === "policy" && (properties.ReservedConcurrentExecutions = 0),
    denied: ["/v2/email/account"],
  });
  expect(findingsByCheck).toMatchObject(
    matchPatterns({
      sanctions: /^fail: The list eu is 9 days old/,
      "sign-in": /^fail: Could not list the users: Cognito is down/,
      concurrency: /^fail: .* 0 stops policy/,
      mail: /^fail: This could not be checked: Scripted AccessDenied/,
      slack: /^fail: .*token_revoked.*Countersign\/slack/,
      erp: /^fail: .* does not accept the credentials.*Countersign\/erp\/127.0.0.1/,
      models:
        /^fail: .* inference profile.*\nfail: .* no model no.such.*\npass: .* serves own.*\nfail: .* no model other.*\nfail: .* refuses the key/,
      quota:
        /not-run: .*no.such-model.*\nwarn: The quota for own .* 200,000 tokens and 320 requests/,
    }),
  );
});

test("a stack that does not exist is a usage error", async () => {
  expect(await runDoctor({}, "--stack", "Other")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("The stack Other can't be read: Stack does not exist"),
  });
});

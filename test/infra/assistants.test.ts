import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { App, Stack } from "aws-cdk-lib";
import { Template as CdkTemplate } from "aws-cdk-lib/assertions";
import { Identity } from "../../infra/identity.ts";
import { Template } from "../../infra/local/template.ts";

const template = new Template(process.env.ASSEMBLY as string, { site: "https://site", aws: "" });
const listProperties = (type: string) =>
  template.listResources<any>(type).map(({ properties }) => properties);
const findFunction = (name: string) =>
  listProperties("AWS::Lambda::Function").find(
    ({ Environment }) => Environment.Variables.POWERTOOLS_SERVICE_NAME === name,
  );

test("the gateway may only log, sign its Agent Card and invoke the backend", () => {
  const { Role, Environment } = findFunction("door");
  const { CARD_KEY, DESK_FUNCTION } = Environment.Variables;
  const statements = listProperties("AWS::IAM::Policy")
    .filter(({ Roles }) => Roles.includes(Role))
    .flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
  expect(statements).toMatchObject([
    { Action: ["logs:CreateLogStream", "logs:PutLogEvents"] },
    { Action: ["kms:GetPublicKey", "kms:Sign"], Resource: CARD_KEY },
    { Action: "lambda:InvokeFunction", Resource: expect.stringContaining(DESK_FUNCTION) },
  ]);
});

test.each([
  ["door", [true, true]],
  ["desk", [false, false]],
  ["api", [false, false]],
  ["console", [false, false]],
])("the A2A and MCP SDKs in the bundle of %s: %j", (name, expected) => {
  const bundleDirectory = join(
    template.directory,
    `asset.${findFunction(name).Code.S3Key.replace(".zip", "")}`,
  );
  const code = globSync(join(bundleDirectory, "*.mjs")).map((file) => readFileSync(file, "utf8"));
  const containsMarker = (marker: string) => code.some((text) => text.includes(marker));
  expect(["TASK_STATE_WORKING", "server/discover"].map(containsMarker)).toEqual(expected);
});

function createIdentityStack(assistants: unknown) {
  const stack = new Stack(new App({ context: { assistants, "aws:cdk:bundling-stacks": [] } }));
  new Identity(stack, "Identity", { publicUrl: "https://site" }).addAssistantClient();
  return stack;
}

test("the assistants' client uses the context's redirects and disallows password sign-in", () => {
  const redirects = ["https://chat.example/callback", "http://localhost:8000/back"];
  const clients = CdkTemplate.fromStack(createIdentityStack({ redirects })).findResources(
    "AWS::Cognito::UserPoolClient",
  );
  expect(Object.values(clients)[1].Properties).toMatchObject({
    CallbackURLs: redirects,
    ExplicitAuthFlows: ["ALLOW_REFRESH_TOKEN_AUTH"],
    AllowedOAuthFlows: ["code"],
    AllowedOAuthScopes: ["openid", "email"],
  });
});

test.each([
  [["http://chat.example/callback"], "redirects[0] must be https"],
  [["chat.example"], "redirects[0] must be a whole address"],
  [[], "redirects needs an address"],
])("invalid redirects fail synthesis: %j", (redirects, expectedMessage) => {
  expect(() => createIdentityStack({ redirects })).toThrow(expectedMessage);
});

// Tests the exported construct in a user's stack, with bundling disabled.
import { createRequire } from "node:module";
import { expect, test } from "@jest/globals";
import { App, Stack } from "aws-cdk-lib";
import { SubnetType, Vpc } from "aws-cdk-lib/aws-ec2";
import { Countersign } from "../../infra/construct.ts";
import { Deployment } from "../../infra/deployment.ts";
import { createWorkspaceDirectory, EXAMPLE_DIRECTORY } from "../support/workspace.ts";

const RECOMMENDED_FLAGS = createRequire(import.meta.url)(
  "aws-cdk-lib/recommended-feature-flags.json",
);
const createStack = (context = {}) =>
  new Stack(new App({ context: { "aws:cdk:bundling-stacks": [], ...context } }), "Ops");
const createIsolatedVpc = (stack: Stack) =>
  new Vpc(stack, "Vpc", {
    subnetConfiguration: [{ name: "erp", subnetType: SubnetType.PRIVATE_ISOLATED }],
  });

const stack = createStack(RECOMMENDED_FLAGS);
const countersign = new Countersign(stack, "Purchasing", {
  workspace: EXAMPLE_DIRECTORY,
  vpc: createIsolatedVpc(stack),
  vpcEndpoints: true,
  reserveConcurrency: false,
  context: { assistants: { redirects: ["https://assistant.example/back"] } },
});
const { template } = (stack.node.root as App).synth().getStackByName("Ops");
const listProperties = (type: string) =>
  Object.values<any>(template.Resources)
    .filter(({ Type }) => Type === `AWS::${type}`)
    .map(({ Properties }) => Properties);
const findPropertiesContaining = (type: string, text: string) =>
  listProperties(type).filter((properties) => JSON.stringify(properties).includes(text));

test("only the ERP tool is in the VPC, with endpoints for its stores, and its code can't manage network interfaces", () => {
  const [erp, ...otherFunctions] = findPropertiesContaining("Lambda::Function", "VpcConfig");
  expect([erp.Environment.Variables.POWERTOOLS_SERVICE_NAME, otherFunctions]).toEqual(["erp", []]);
  expect(erp.VpcConfig.SecurityGroupIds).toEqual(
    stack.resolve(countersign.erpConnections?.securityGroups.map((group) => group.securityGroupId)),
  );
  for (const service of ["dynamodb", "s3", "secretsmanager"])
    expect(findPropertiesContaining("EC2::VPCEndpoint", `.${service}"`)).toHaveLength(1);

  const policies = findPropertiesContaining("IAM::Policy", "ec2:CreateNetworkInterface");
  expect(policies).toMatchObject([{ Roles: [{ Ref: erp.Role["Fn::GetAtt"][0] }] }]);
  const [allowStatement, denyStatement] = policies[0].PolicyDocument.Statement.filter(
    ({ Action }) => Action.includes("ec2:CreateNetworkInterface"),
  );
  const Condition = { Null: { "lambda:SourceFunctionArn": "false" } };
  expect(denyStatement).toEqual({ ...allowStatement, Effect: "Deny", Condition });
});

test("the construct reads only secrets under its own prefix, and takes its settings from its props", () => {
  const names = JSON.stringify(listProperties("IAM::Policy")).match(/:secret:[^"]*/g);
  expect(names).toContain(":secret:Ops/countersign/slack-??????");
  expect(names?.filter((name) => !name.startsWith(":secret:Ops/countersign/"))).toEqual([]);
  expect(
    findPropertiesContaining("Cognito::UserPoolClient", "https://assistant.example/back"),
  ).toHaveLength(1);
  expect(findPropertiesContaining("Lambda::Function", "ReservedConcurrentExecutions")).toEqual([]);
});

test("invalid props fail synthesis with the cause", async () => {
  const workspace = await createWorkspaceDirectory({ "people.csv": "id,name\nann,Ann\n" });
  expect(() => new Countersign(createStack(), "It", { workspace })).toThrow(/people\.csv.*email/);

  const createDeployment = (scope: Stack, props = {}) =>
    new Deployment(scope, "It", { secretsPrefix: "it/", ...props });
  const otherStack = createStack();
  expect(() => createDeployment(otherStack, { vpc: createIsolatedVpc(otherStack) })).toThrow(
    "Set vpcEndpoints",
  );
  expect(() => createDeployment(createStack(), { vpcEndpoints: true })).toThrow("need a vpc");
  expect(() => createDeployment(createStack({ reserveConcurrency: "no" }))).toThrow(
    "must be true or false",
  );
  expect(() => createDeployment(stack)).toThrow("a stack holds one countersign");
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { agentRegistry, workerNames } from "../../contracts/agents/agent-registry.ts";
import { stores } from "../../contracts/storage/stores.ts";
import { Template } from "../../infra/local/template.ts";

const assembly = process.env.ASSEMBLY as string;
const templateJson = readFileSync(join(assembly, "Countersign.template.json"), "utf8");
const resources: any[] = Object.values(JSON.parse(templateJson).Resources);
const template = new Template(assembly, { site: "https://site", aws: "https://aws" });
const listResources = (type: string) => template.listResources<any>(type);

const functions = Object.fromEntries(
  listResources("AWS::Lambda::Function").map(({ id, properties }) => [
    properties.Environment.Variables.POWERTOOLS_SERVICE_NAME,
    { id, ...properties },
  ]),
);

/** Returns the roles that are allowed an action matching `action` on a resource matching `resource`. */
const findAllowedRoles = (action: RegExp, resource: RegExp) =>
  listResources("AWS::IAM::Policy")
    .filter(({ properties }) =>
      properties.PolicyDocument.Statement.some(
        (statement) =>
          [statement.Action].flat().some((name) => action.test(name)) &&
          [statement.Resource].flat().some((arn) => arn === "*" || resource.test(arn)),
      ),
    )
    .flatMap(({ properties }) => properties.Roles);

test.each(Object.entries(stores))("only one role writes the %s store", (name, spec) => {
  const writer = [functions[spec.writer].Role];
  expect(
    findAllowedRoles(
      /^dynamodb:(Put|Update|Delete|BatchWrite|\*)/,
      new RegExp(`table/Stores${name}`),
    ),
  ).toEqual(writer);
  expect(findAllowedRoles(/^s3:(Put|Delete|\*)/, new RegExp(`^[^/]*/(${name}/|\\*)`))).toEqual(
    "objects" in spec ? writer : [],
  );
});

test("only the order agent reaches the ERP, only approvals reads task tokens, and nobody scans", () => {
  expect(findAllowedRoles(/^lambda:/, new RegExp(functions.erp.id))).toEqual([
    functions.order.Role,
  ]);
  expect(findAllowedRoles(/^dynamodb:/, /table\/Storeswaits/)).toEqual([functions.approvals.Role]);
  expect(findAllowedRoles(/^dynamodb:Scan/, /./)).toEqual([]);
});

test("each agent has its own role, and the timeout and concurrency in the registry", () => {
  const agents = Object.entries(agentRegistry.agents);
  for (const [name, { timeoutSeconds, concurrency }] of agents) {
    expect(functions[name]).toMatchObject({
      Timeout: timeoutSeconds,
      ReservedConcurrentExecutions: concurrency,
    });
  }
  expect(new Set(agents.map(([name]) => functions[name].Role)).size).toBe(agents.length);
});

test("each worker is a state with a timeout, a retry and a catch", () => {
  const { States } = JSON.parse(
    listResources("AWS::StepFunctions::StateMachine")[0].properties.DefinitionString,
  );
  for (const name of workerNames) {
    for (const state of [States.Delegate.ItemProcessor.States[name], States[`${name} alone`]])
      expect(state).toMatchObject({
        TimeoutSeconds: agentRegistry.agents[name].timeoutSeconds + 10,
        Retry: [{ ErrorEquals: ["Lambda.TooManyRequestsException"], JitterStrategy: "FULL" }, {}],
        Catch: [{ ErrorEquals: ["States.ALL"] }],
      });
  }
});

test("data is encrypted, recoverable, and outlives the stack", () => {
  const filterByType = (type: string) => resources.filter(({ Type }) => Type === type);
  const retentionPolicies = {
    DeletionPolicy: expect.stringMatching(/^Retain/),
    UpdateReplacePolicy: "Retain",
  };
  const table = {
    SSESpecification: { SSEEnabled: true },
    PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
  };
  expect(filterByType("AWS::DynamoDB::Table")).toMatchObject(
    Object.keys(stores).map(() => ({ ...retentionPolicies, Properties: table })),
  );
  expect(filterByType("AWS::S3::Bucket")).toMatchObject([
    {
      ...retentionPolicies,
      Properties: { BucketEncryption: {}, VersioningConfiguration: { Status: "Enabled" } },
    },
  ]);
});

test("the API is behind the JWT authoriser, and nothing local is deployed", () => {
  const routes = listResources("AWS::ApiGatewayV2::Route").map(({ properties }) => properties);
  expect(routes).toContainEqual(
    expect.objectContaining({ RouteKey: "ANY /v1/{proxy+}", AuthorizationType: "JWT" }),
  );
  expect(templateJson).not.toContain("/local/");
});

test("every function runs on Node 26", () => {
  const runtimes = Object.values<any>(functions).map(({ Runtime }) => Runtime);
  expect(new Set(runtimes)).toEqual(new Set(["nodejs26.x"]));
});

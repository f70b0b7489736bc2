// Checks rules from AWS's documentation that neither a linter nor the local runtime enforces.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { agentRegistry, toolServers } from "../../contracts/agents/agent-registry.ts";
import { findExceededLimits, resolveDeployedResources } from "./limits.ts";

const file = join(process.env.ASSEMBLY as string, "Countersign.template.json");
const template = JSON.parse(readFileSync(file, "utf8"));
const resources = Object.entries<any>(template.Resources).map(([id, resource]) => ({
  id,
  ...resource,
}));
const listResources = (type: string) => resources.filter(({ Type }) => Type === `AWS::${type}`);
const findReferencedIds = (value: unknown) =>
  [...JSON.stringify(value).matchAll(/"(?:Ref":|Fn::GetAtt":\[)"(\w+)"/g)].map(([, id]) => id);
const resolveReference = (reference: unknown) =>
  resources.find(({ id }) => id === findReferencedIds(reference)[0]);
const listPolicies = ({ Properties }) =>
  listResources("IAM::Policy").filter(
    (policy) => resolveReference(policy.Properties.Roles) === resolveReference(Properties.Role),
  );
const listStatements = (lambda) =>
  listPolicies(lambda).flatMap(({ Properties }) => Properties.PolicyDocument.Statement);
const getServiceName = ({ Properties }) => Properties.Environment.Variables.POWERTOOLS_SERVICE_NAME;

test("the template is within AWS's limits once references are resolved to real names", () => {
  expect(findExceededLimits(template)).toEqual([]);
  const Variables = { QUEUES: Array.from({ length: 50 }, () => ({ Ref: "Queue" })) };
  const Resources = {
    Queue: { Type: "AWS::SQS::Queue" },
    Big: { Type: "AWS::Lambda::Function", Properties: { Environment: { Variables } } },
  };
  expect(findExceededLimits({ Resources })).toEqual([expect.stringMatching(/^Big.*over 4096/)]);
});

test("each function depends on its policies, so it can't be invoked before they exist", () => {
  for (const lambda of listResources("Lambda::Function")) {
    const policies = listPolicies(lambda).map(({ id }) => id);
    expect(policies).not.toEqual([]);
    expect(lambda.DependsOn).toEqual(expect.arrayContaining(policies));
  }
});

test("each route has a valid key, permission to invoke its function, and a timeout under 30 s", () => {
  for (const { Properties } of listResources("ApiGatewayV2::Route")) {
    const { RouteKey, Target } = Properties;
    expect(RouteKey).toMatch(/^(\$default|[A-Z]+ (\/([\w.-]+|\{\w+\}))+(\/\{\w+\+\})?)$/);
    const lambda = resolveReference(resolveReference(Target).Properties.IntegrationUri);
    const sources = listResources("Lambda::Permission")
      .filter((permission) => resolveReference(permission.Properties.FunctionName) === lambda)
      .map((permission) => permission.Properties.SourceArn["Fn::Join"][1].at(-1));
    expect(sources).toContain(`/*/*${RouteKey.split(" ")[1] ?? ""}`);
    expect(lambda.Properties.Timeout).toBeLessThan(30);
  }
});

test("a caller's timeout exceeds that of the tool that it invokes", () => {
  for (const { server, timeoutSeconds } of Object.values(agentRegistry.tools))
    expect(timeoutSeconds).toBeGreaterThan(toolServers[server].timeoutSeconds);
  for (const caller of listResources("Lambda::Function")) {
    const invokeStatements = listStatements(caller).filter(
      ({ Action }) => Action === "lambda:InvokeFunction",
    );
    for (const id of findReferencedIds(invokeStatements))
      expect(caller.Properties.Timeout).toBeGreaterThan(template.Resources[id].Properties.Timeout);
  }
});

// Lambda's recursion detection drops an event that re-enters the same function about 16 times.
test("a queue's visibility timeout is six consumer timeouts, and the consumer can't send to it", () => {
  for (const { Properties } of listResources("Lambda::EventSourceMapping")) {
    const [queue, consumer] = [
      resolveReference(Properties.EventSourceArn),
      resolveReference(Properties.FunctionName),
    ];
    const { VisibilityTimeout, RedrivePolicy } = queue.Properties;
    expect(VisibilityTimeout).toBeGreaterThanOrEqual(6 * consumer.Properties.Timeout);
    expect(RedrivePolicy.maxReceiveCount).toBeGreaterThanOrEqual(5);
    const sendStatements = listStatements(consumer).filter(({ Action }) =>
      Action.includes("sqs:SendMessage"),
    );
    expect(findReferencedIds(sendStatements)).not.toContain(queue.id);
  }
});

test("each service that publishes to a topic is allowed by the topic policy and the key policy", () => {
  const listAllowedServices = ({ Statement }, action: string) =>
    Statement.filter(({ Effect, Action }) => Effect === "Allow" && Action.includes(action)).flatMap(
      ({ Principal }) => Principal.Service,
    );
  for (const topic of listResources("SNS::Topic")) {
    const publishers = Object.entries({ events: "Events::Rule", cloudwatch: "CloudWatch::Alarm" })
      .filter(([, type]) => findReferencedIds(listResources(type)).includes(topic.id))
      .map(([service]) => `${service}.amazonaws.com`);
    const policy = listResources("SNS::TopicPolicy").find(
      (topicPolicy) => resolveReference(topicPolicy.Properties.Topics) === topic,
    );
    const { KeyPolicy } = resolveReference(topic.Properties.KmsMasterKeyId).Properties;
    for (const services of [
      listAllowedServices(policy.Properties.PolicyDocument, "sns:Publish"),
      listAllowedServices(KeyPolicy, "kms:Decrypt"),
      listAllowedServices(KeyPolicy, "kms:GenerateDataKey*"),
    ])
      expect(services).toEqual(expect.arrayContaining(publishers));
  }
});

test("the Cognito domain and callbacks are valid, and each client has a sign-in page", () => {
  const domain = resolveDeployedResources(template).find(({ Type }) =>
    Type.endsWith("UserPoolDomain"),
  );
  expect(domain?.Properties.Domain).toMatch(/^(?!.*(aws|amazon|cognito))[a-z\d][a-z\d-]*[a-z\d]$/);
  const brandedClients = listResources("Cognito::ManagedLoginBranding").map((branding) =>
    resolveReference(branding.Properties.ClientId),
  );
  for (const client of listResources("Cognito::UserPoolClient")) {
    expect(brandedClients).toContain(client);
    // The API endpoint always uses https.
    for (const url of client.Properties.CallbackURLs)
      expect(JSON.stringify(url)).toMatch(/"ApiEndpoint"|^"http:\/\/127\.0\.0\.1:\d+\/[^#]*$/);
  }
});

test("no two lifecycle rules of the same kind have overlapping prefixes", () => {
  const { Rules } = listResources("S3::Bucket")[0].Properties.LifecycleConfiguration;
  for (const kind of ["ExpirationInDays", "NoncurrentVersionExpiration"]) {
    const prefixes = Rules.filter((rule) => kind in rule).map(({ Prefix = "" }) => Prefix);
    for (const prefix of prefixes)
      expect(prefixes.filter((candidate) => candidate.startsWith(prefix))).toEqual([prefix]);
  }
});

test("a failed first deployment leaves nothing that costs money or blocks the next", () => {
  const retainedResources = resources.filter(({ DeletionPolicy }) => DeletionPolicy === "Retain");
  expect(new Set(retainedResources.map(({ Type }) => Type))).toEqual(
    new Set(["AWS::Logs::LogGroup", "AWS::S3::Bucket"]),
  );
  const names = retainedResources.map(
    ({ Properties }) => Properties.LogGroupName ?? Properties.BucketName,
  );
  expect(names.filter((name) => typeof name === "string")).toEqual([]);
});

test("deleting the stack retains only the key that verifies histories", () => {
  const retainedKeys = listResources("KMS::Key").filter(
    ({ DeletionPolicy }) => DeletionPolicy !== "Delete",
  );
  expect(retainedKeys.map(({ id }) => id)).toEqual([expect.stringMatching(/^HistoryKey/)]);
});

test("only the accounts function can set a password", () => {
  const authorizedFunctions = listResources("Lambda::Function").filter((lambda) =>
    JSON.stringify(listStatements(lambda)).includes("cognito-idp:"),
  );
  expect(authorizedFunctions.map(getServiceName)).toEqual(["accounts"]);
});

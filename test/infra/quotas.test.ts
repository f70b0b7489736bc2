// Tests each AWS size limit as a function encounters it: through the SDK, with AWS's error name.
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { Lambda } from "@aws-sdk/client-lambda";
import { SESv2 } from "@aws-sdk/client-sesv2";
import { SQS } from "@aws-sdk/client-sqs";
import { expect, test } from "@jest/globals";
import { Clock } from "../../infra/local/clock.ts";
import { createGatewayApp } from "../../infra/local/gateway.ts";
import { LambdaHost } from "../../infra/local/lambda.ts";
import { getAwsConfig, useReplacementHandler } from "../support/faults.ts";
import { useStack } from "../support/stack.ts";

const KIB = 1024;
const MIB = 1024 * KIB;

const stack = useStack();
const sizedResultFault = useReplacementHandler("sized-result-handler.ts");
const createPadding = (bytes: number) => "x".repeat(bytes);
const getOutcome = (call: Promise<unknown>) =>
  call.then(
    () => "accepted",
    ({ name }) => name,
  );

test("DynamoDB: an item of 400 KB", async () => {
  const [{ id: TableName, properties }] =
    stack.runtime.template.listResources<any>("AWS::DynamoDB::Table");
  const key = properties.KeySchema.map(({ AttributeName }) => {
    const { AttributeType } = properties.AttributeDefinitions.find(
      (definition) => definition.AttributeName === AttributeName,
    );
    return [AttributeName, { [AttributeType]: "1" }];
  });
  const putItem = (bytes: number) =>
    getOutcome(
      new DynamoDB(getAwsConfig(stack)).putItem({
        TableName,
        Item: { ...Object.fromEntries(key), text: { S: createPadding(bytes) } },
      }),
    );
  expect([await putItem(399 * KIB), await putItem(400 * KIB)]).toEqual([
    "accepted",
    "ValidationException",
  ]);
});

test("SQS: a message of 1 MiB", async () => {
  const sqs = new SQS(getAwsConfig(stack));
  const { QueueUrl } = await sqs.createQueue({ QueueName: "sizes" });
  const sendMessage = (bytes: number) =>
    getOutcome(sqs.sendMessage({ QueueUrl, MessageBody: createPadding(bytes) }));
  expect([await sendMessage(MIB), await sendMessage(MIB + 1)]).toEqual([
    "accepted",
    expect.stringMatching(/InvalidParameterValue$/),
  ]);
});

test("SES: 50 recipients, and 40 MB once encoded", async () => {
  const sendEmail = (bccCount: number, bytes: number) =>
    getOutcome(
      new SESv2(getAwsConfig(stack)).sendEmail({
        FromEmailAddress: "a@example.com",
        Destination: {
          ToAddresses: ["b@example.com"],
          BccAddresses: Array(bccCount).fill("c@example.com"),
        },
        Content: {
          Simple: {
            Subject: { Data: "Sizes" },
            Body: { Text: { Data: "See attached" } },
            Attachments: [{ FileName: "order.pdf", RawContent: Buffer.alloc(bytes) }],
          },
        },
      }),
    );
  expect([await sendEmail(49, 1), await sendEmail(50, 1), await sendEmail(0, 30 * MIB)]).toEqual([
    "accepted",
    "BadRequestException",
    "BadRequestException",
  ]);
  expect(await stack.listMail("See attached")).toHaveLength(1);
});

test("EventBridge: 10 entries, under 1 MB in all", async () => {
  const putEvents = (count: number, bytes: number) => {
    const entry = {
      Source: "s",
      DetailType: "t",
      Detail: JSON.stringify({ text: createPadding(bytes) }),
    };
    return getOutcome(
      new EventBridge(getAwsConfig(stack)).putEvents({
        Entries: Array.from({ length: count }, () => entry),
      }),
    );
  };
  expect([
    await putEvents(10, 102 * KIB),
    await putEvents(11, 1),
    await putEvents(10, 103 * KIB),
  ]).toEqual(["accepted", "ValidationException", "ValidationException"]);
});

test("Lambda: 6 MB in and out, and 1 MB for an asynchronous call", async () => {
  stack.faults.policy = sizedResultFault;
  const invokePolicy = (Payload: string, InvocationType?: "Event") =>
    new Lambda(getAwsConfig(stack)).invoke({ FunctionName: "policy", Payload, InvocationType });
  for (const [maxBytes, type] of [[6 * MIB], [MIB, "Event"]] as const) {
    const invokeWithSize = (bytes: number) =>
      getOutcome(invokePolicy(`"${createPadding(bytes - 2)}"`, type));
    expect([await invokeWithSize(maxBytes), await invokeWithSize(maxBytes + 1)]).toEqual([
      "accepted",
      "RequestTooLargeException",
    ]);
  }
  expect((await invokePolicy(JSON.stringify({ bytes: 6 * MIB }))).FunctionError).toBeUndefined();
  const { Payload } = await invokePolicy(JSON.stringify({ bytes: 6 * MIB + 1 }));
  expect(Payload?.transformToString()).toContain("Function.ResponseSizeTooLarge");
});

test("Lambda: 4 KB of environment, which no function reaches even with deployed resource names", () => {
  const createHostFactory = (Variables: object) => () => {
    const template = {
      listResources: () => [{ id: "One", properties: { Environment: { Variables } } }],
    };
    return new LambdaHost({ template } as never);
  };
  expect(createHostFactory({ TEXT: createPadding(4 * KIB) })).toThrow(
    expect.objectContaining({ name: "InvalidParameterValueException" }),
  );
  // CloudFormation prefixes a resource's name with the stack's name, and appends 13 characters.
  for (const { properties } of stack.runtime.template.listResources<any>("AWS::Lambda::Function")) {
    const paddedVariables = Object.entries<string>(properties.Environment.Variables).map(
      ([name, value]) => [name, value + createPadding(50)],
    );
    expect(createHostFactory(Object.fromEntries(paddedVariables))).not.toThrow();
  }
});

test("API Gateway: 10 KB of headers, and a body that fits in Lambda's event", async () => {
  const sendRequest = async (headerBytes: number, bodyBytes: number) =>
    (
      await stack.callApi("requester", "POST", "/requests", createPadding(bodyBytes), {
        Note: createPadding(headerBytes),
      })
    ).status;
  expect([
    await sendRequest(8 * KIB, 1),
    await sendRequest(10 * KIB, 1),
    await sendRequest(1, 5 * MIB),
  ]).toEqual([202, 413, 413]);
});

test("API Gateway: 30 s", async () => {
  const clock = new Clock();
  const invokeFunction = () => new Promise(() => setImmediate(() => clock.advanceTime(30_000)));
  const app = createGatewayApp(
    stack.runtime.template,
    { invokeFunction } as never,
    async () => ({}),
    clock,
  );
  expect((await app.request("/v1/orders")).status).toBe(503);
});

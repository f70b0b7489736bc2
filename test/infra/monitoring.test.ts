import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { ORIGINALS_PREFIX } from "../../contracts/api/uploads.ts";
import { parseLogicalId, Template } from "../../infra/local/template.ts";
import { alarms } from "./cloudwatch.ts";

const template = new Template(process.env.ASSEMBLY as string, { site: "https://site", aws: "" });
const listProperties = (type: string) =>
  template.listResources<any>(`AWS::${type}`).map(({ properties }) => properties);

test("every alarm pages the on-call topic and links to an existing runbook entry", () => {
  const runbook = readFileSync(join(import.meta.dirname, "../../docs/runbook.md"), "utf8");
  const anchors = [...runbook.matchAll(/^## (.*)/gm)].map(([, title]) =>
    title.toLowerCase().replaceAll(" ", "-"),
  );
  const [topic] = template.listResources("AWS::SNS::Topic");
  expect(alarms).not.toEqual([]);
  for (const { AlarmActions, AlarmDescription } of alarms) {
    expect(AlarmActions).toEqual([topic.id]);
    expect(anchors).toContain(/runbook\.md#(\S+)/.exec(AlarmDescription)?.[1]);
  }
});

test("this account's alarms may publish to the topic, and use its key", () => {
  const [topic] = listProperties("SNS::Topic");
  const key = template
    .listResources<any>("AWS::KMS::Key")
    .find(({ id }) => id === parseLogicalId(topic.KmsMasterKeyId));
  const alarmStatements = [
    listProperties("SNS::TopicPolicy")[0].PolicyDocument,
    key?.properties.KeyPolicy,
  ].map(({ Statement }) =>
    Statement.find((statement) => statement.Principal.Service === "cloudwatch.amazonaws.com"),
  );
  const sameAccountStatement = {
    Effect: "Allow",
    Condition: { StringEquals: { "aws:SourceAccount": "000000000000" } },
  };
  expect(alarmStatements).toMatchObject([
    { ...sameAccountStatement, Action: "sns:Publish" },
    { ...sameAccountStatement, Action: ["kms:Decrypt", "kms:GenerateDataKey*"] },
  ]);
});

test("every dead-letter queue has an alarm", () => {
  const queues = [
    ...listProperties("SQS::Queue").map((queue) => queue.RedrivePolicy?.deadLetterTargetArn),
    ...listProperties("Lambda::Function").map((service) => service.DeadLetterConfig?.TargetArn),
  ].filter(Boolean);
  const queueAlarms = alarms.filter(({ Namespace }) => Namespace === "AWS/SQS");
  expect(new Set(queueAlarms.map(({ Dimensions }) => Dimensions[0].Value))).toEqual(
    new Set(queues.map(parseLogicalId)),
  );
});

test("logs and tasks expire after 90 days, and data with 7-year retention never expires", () => {
  expect(new Set(listProperties("Logs::LogGroup").map((group) => group.RetentionInDays))).toEqual(
    new Set([90]),
  );
  const tables = template.listResources<any>("AWS::DynamoDB::Table");
  expect(tables.filter(({ properties }) => properties.TimeToLiveSpecification)).toMatchObject([
    { id: expect.stringContaining("facts") },
  ]);

  const { Rules } = listProperties("S3::Bucket")[0].LifecycleConfiguration;
  const getExpirationDays = (key: string) =>
    Rules.filter(({ Prefix = "" }) => key.startsWith(Prefix)).flatMap(
      (rule) => rule.ExpirationInDays ?? [],
    );
  expect(getExpirationDays("tasks/intake/models/job/0")).toEqual([90]);
  for (const prefix of ["inbox/", ORIGINALS_PREFIX, "history/", "orders/", "workspace/", "lists/"])
    expect(getExpirationDays(`${prefix}0`)).toEqual([]);
});

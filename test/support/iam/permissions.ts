// Derives the IAM permissions required on AWS: for a call observed on the local runtime, and for
// the calls that Step Functions and Lambda make implicitly with the stack's roles.
import { readFileSync } from "node:fs";
import type { Call } from "../../../infra/local/call-observer.ts";
import { buildArn, parseLogicalId, Template } from "../../../infra/local/template.ts";

export const loadTemplate = (assembly: string) =>
  new Template(assembly, { site: "https://site", aws: "https://aws" });

export interface Permission {
  /** The role's logical id. */
  role: string;
  action: string;
  resource: string;
  context?: Record<string, string>;
}

/** Returns a key that is equal for permissions that differ only in a digest or an id. */
export const buildPermissionKey = ({ role, action, resource, context }: Permission) =>
  `${role} ${action} ${resource} ${JSON.stringify(context)}`.replaceAll(
    /(?<=\/)[\da-z-]{16,}/g,
    "",
  );

/** Returns the distinct permissions recorded so far by all of this run's suites. */
export function readRecordedPermissions(): Permission[] {
  const lines = readFileSync(process.env.NEEDS as string, "utf8")
    .split("\n")
    .filter(Boolean);
  const permissions: Permission[] = lines.map((line) => JSON.parse(line));
  return [
    ...new Map(
      permissions.map((permission) => [buildPermissionKey(permission), permission]),
    ).values(),
  ];
}

type ResourceAction = Omit<Permission, "role">;

const buildReferenceArn = (service: string, type: string, reference: string) =>
  buildArn(service, type + parseLogicalId(reference));

/** Secrets Manager ends an ARN with six random characters. */
export const buildSecretArn = (name: string) => buildArn("secretsmanager", `secret:${name}-AbCdEf`);

function getS3Actions({ action: method, path }: Call): ResourceAction[] {
  const { pathname, searchParams } = new URL(path, "http://s3");
  const resource = `arn:aws:s3:::${decodeURIComponent(pathname.slice(1))}`;
  if (searchParams.has("list-type")) {
    const context = { "s3:prefix": searchParams.get("prefix") ?? "" };
    return [{ action: "s3:ListBucket", resource: resource.replace(/\/$/, ""), context }];
  }
  const name = { GET: "GetObject", HEAD: "GetObject", PUT: "PutObject" }[method];
  return [{ action: `s3:${name}`, resource }];
}

function getSesActions({ FromEmailAddress, Content }: any): ResourceAction[] {
  const resource = buildArn("ses", `identity/${FromEmailAddress.replace(/.*<|>/g, "")}`);
  const isMime = Content.Raw ?? Content.Simple?.Attachments?.length;
  const actions = ["ses:SendEmail", ...(isMime ? ["ses:SendRawEmail"] : [])];
  return actions.map((action) => ({ action, resource }));
}

/** Resource ARNs by service, for the services whose API actions have the same name in IAM. */
const RESOURCE_RESOLVERS: Record<string, (input: any) => string[]> = {
  "cognito-idp": ({ UserPoolId }) => [buildReferenceArn("cognito-idp", "userpool/", UserPoolId)],
  dynamodb: ({ TableName, IndexName, RequestItems }) =>
    (TableName ? [TableName] : Object.keys(RequestItems)).map((table) =>
      buildArn("dynamodb", `table/${table}${IndexName ? `/index/${IndexName}` : ""}`),
    ),
  events: ({ Entries }) =>
    Entries.map(({ EventBusName = "default" }) =>
      buildReferenceArn("events", "event-bus/", EventBusName),
    ),
  kms: ({ KeyId }) => [buildReferenceArn("kms", "key/", KeyId)],
  secretsmanager: ({ SecretId }) => [buildSecretArn(SecretId)],
  sns: ({ TopicArn }) => [TopicArn],
  sqs: ({ QueueUrl }) => [buildReferenceArn("sqs", "", QueueUrl)],
  states: ({ stateMachineArn, executionArn }) => [stateMachineArn ?? executionArn ?? "*"],
};

function getCallActions(call: Call): ResourceAction[] {
  const { service, action, path, input } = call;
  if (service === "s3") return getS3Actions(call);
  if (path === "/v2/email/outbound-emails") return getSesActions(input);
  if (service === "lambda") {
    const name = decodeURIComponent(path.split("/")[3]);
    return [
      { action: "lambda:InvokeFunction", resource: buildReferenceArn("lambda", "function:", name) },
    ];
  }
  const name = service === "sqs" ? action.replace(/Batch$/, "") : action;
  const resources = RESOURCE_RESOLVERS[service]?.(input) ?? [
    `(no resource resolver for service ${service} in ${import.meta.url})`,
  ];
  return resources.map((resource) => ({ action: `${service}:${name}`, resource }));
}

export const getRequiredPermissions = (call: Call): Permission[] =>
  getCallActions(call).map((resourceAction) => ({ role: call.role, ...resourceAction }));

function listTaskStates(definition: string) {
  const tasks: any[] = [];
  JSON.parse(definition, (_, value) => (value?.Type === "Task" && tasks.push(value), value));
  return tasks;
}

function getTaskAction({ Resource, Parameters }: any): ResourceAction {
  if (Resource.startsWith("arn:aws:lambda:"))
    return { action: "lambda:InvokeFunction", resource: Resource };
  if (Resource.startsWith("arn:aws:states:::sqs:sendMessage"))
    return {
      action: "sqs:SendMessage",
      resource: buildReferenceArn("sqs", "", Parameters.QueueUrl),
    };
  throw new Error(`No IAM action is mapped for task resource ${Resource} in ${import.meta.url}`);
}

export const buildLogGroupArn = (group: string) => buildArn("logs", `log-group:${group}`);

/** Lists the permissions for state machine tasks, queue pollers, logs and dead-letter queues. */
export function listImplicitPermissions(template: Template): Permission[] {
  const listResources = (type: string) =>
    template.listResources<any>(type).map(({ id, properties }) => ({ id, ...properties }));
  const buildPermissions = (role: string, actions: string[], resource: string) =>
    actions.map((action) => ({ role, action, resource }));
  const functions = listResources("AWS::Lambda::Function");
  return [
    ...listResources("AWS::StepFunctions::StateMachine").flatMap(({ RoleArn, DefinitionString }) =>
      listTaskStates(DefinitionString).map((task) => ({ role: RoleArn, ...getTaskAction(task) })),
    ),
    ...listResources("AWS::Lambda::EventSourceMapping").flatMap(
      ({ FunctionName, EventSourceArn }) =>
        buildPermissions(
          functions.find(({ id }) => id === parseLogicalId(FunctionName)).Role,
          ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"],
          EventSourceArn,
        ),
    ),
    ...functions.flatMap(({ Role, LoggingConfig, DeadLetterConfig }) => [
      ...buildPermissions(
        Role,
        ["logs:CreateLogStream", "logs:PutLogEvents"],
        `${buildLogGroupArn(LoggingConfig.LogGroup)}:log-stream:one`,
      ),
      ...buildPermissions(
        Role,
        DeadLetterConfig ? ["sqs:SendMessage"] : [],
        DeadLetterConfig?.TargetArn,
      ),
    ]),
  ];
}

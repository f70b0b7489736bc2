import { expect, test } from "@jest/globals";
import { App, Stack } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { Service } from "../../infra/service.ts";

/** Returns the function's trace exporter, followed by its IAM actions other than logging. */
function getTracingConfig(name: string, traces?: string) {
  const stack = new Stack(new App({ context: { traces, "aws:cdk:bundling-stacks": [] } }));
  new Service(stack, name, { entry: "agents/policy/handler.ts", timeoutSeconds: 1 });
  const template = Template.fromStack(stack);
  const getResourceProperties = (type: string) =>
    Object.values(template.findResources(type))[0].Properties;
  const actions = getResourceProperties("AWS::IAM::Policy").PolicyDocument.Statement.flatMap(
    (statement) => statement.Action,
  );
  return [
    getResourceProperties("AWS::Lambda::Function").Environment.Variables.OTEL_TRACES_EXPORTER,
    ...actions.filter((action) => !action.startsWith("logs:")),
  ];
}

test.each([
  ["policy", undefined, ["console"]],
  ["erp", "xray", ["xray", "xray:PutSpans", "xray:PutTraceSegments"]],
  ["policy", "https://otel.example.com:4318", ["otlp", "secretsmanager:GetSecretValue"]],
  ["api", "xray", [undefined]],
])(
  "%s with traces=%s gets only the exporter and permissions that it needs",
  (name, traces, expected) => {
    expect(getTracingConfig(name, traces)).toEqual(expected);
  },
);

test("X-Ray's endpoint is in the stack's region and partition", () => {
  const stack = new Stack(new App({ context: { traces: "xray", "aws:cdk:bundling-stacks": [] } }));
  new Service(stack, "policy", { entry: "agents/policy/handler.ts", timeoutSeconds: 1 });
  const [{ Properties }] = Object.values(
    Template.fromStack(stack).findResources("AWS::Lambda::Function"),
  );
  expect(Properties.Environment.Variables.OTEL_EXPORTER_OTLP_ENDPOINT).toEqual({
    "Fn::Join": ["", ["https://xray.", { Ref: "AWS::Region" }, ".", { Ref: "AWS::URLSuffix" }]],
  });
});

test.each(["x-ray", "otel.example.com:4318", "https://me:password@otel.example.com"])(
  "traces=%s is refused",
  (traces) =>
    expect(() => getTracingConfig("policy", traces)).toThrow("must be logs, xray, off, or"),
);

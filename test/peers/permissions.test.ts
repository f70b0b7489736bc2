// Checks the synthesized IAM policies with iam-simulate.
// The end-to-end suites' calls are checked with it too.
import { beforeAll, describe, expect, test } from "@jest/globals";
import { workerNames } from "../../contracts/agents/agent-registry.ts";
import {
  getInputPrefix,
  getOutputPrefix,
  getTableVariableName,
  stores,
} from "../../contracts/storage/stores.ts";
import { getErpSecretName } from "../../contracts/workspace/secrets.ts";
import { buildArn, parseLogicalId } from "../../infra/local/template.ts";
import { NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import { IamSimulator } from "../support/iam/iam.ts";
import {
  buildSecretArn,
  listImplicitPermissions,
  loadTemplate,
  type Permission,
  readRecordedPermissions,
} from "../support/iam/permissions.ts";
import { useStack } from "../support/stack.ts";

const template = loadTemplate(process.env.ASSEMBLY as string);
const iam = new IamSimulator(template);
const functions = Object.fromEntries(
  template
    .listResources<any>("AWS::Lambda::Function")
    .map(({ id, properties: { Role, Environment } }) => [
      Environment.Variables.POWERTOOLS_SERVICE_NAME,
      { arn: buildArn("lambda", `function:${id}`), role: Role, settings: Environment.Variables },
    ]),
);
const [stateMachine] = template.listResources<any>("AWS::StepFunctions::StateMachine");

const getTableArn = (store: keyof typeof stores) =>
  buildArn(
    "dynamodb",
    `table/${functions[stores[store].writer].settings[getTableVariableName(store)]}`,
  );
const buildObjectArn = (prefix: string) =>
  `arn:aws:s3:::${functions.api.settings.OBJECTS_BUCKET}/${prefix}one`;

/** Returns the roles in the stack that may perform any of `actions` on `resource`. */
async function findAllowedRoles(actions: string[], resource: string, simulator = iam) {
  const roles = new Set<string>();
  for (const role of simulator.statements.keys())
    for (const action of actions)
      if (await simulator.isAllowed({ role, action, resource })) roles.add(role);
  return roles;
}
const getRoles = (...names: string[]) => new Set(names.map((name) => functions[name].role));

/** Returns a simulator of the same policies, with one extra statement for `role`. */
function withExtraStatement(role: string, Effect: string, Action: string) {
  const simulator = new IamSimulator(template);
  simulator.statements.get(role)!.push({ Effect, Action, Resource: "*" });
  return simulator;
}

describe("required actions are allowed", () => {
  const stack = useStack();
  let needs: Permission[];
  beforeAll(async () => {
    const id = await stack.submitRequest(NEW_STARTERS_REQUEST);
    await waitUntil(async () => expect(await stack.listMail(id)).not.toEqual([]));
    await stack.approveAllSteps(id);
    await stack.waitForStatus(id, "ordered");
    await stack.waitForIdle();
    needs = [...readRecordedPermissions(), ...listImplicitPermissions(template)];
  });

  test("every call of a job, and of the state machine and the pollers", async () => {
    expect(await iam.listDenied(needs)).toEqual([]);
  });

  test.each([
    ["api", "sqs:SendMessage"],
    ["approvals", "sqs:ReceiveMessage"],
    ["approvals", "states:SendTaskSuccess"],
    ["approvals", "ses:SendEmail"],
    ["approvals", "secretsmanager:GetSecretValue"],
    ["orchestrator", "kms:Sign"],
    ["orchestrator", "events:PutEvents"],
    ["policy", "s3:GetObject"],
    ["order", "lambda:InvokeFunction"],
    ["erp", "dynamodb:UpdateItem"],
    ["the state machine", "lambda:InvokeFunction"],
    ["the state machine", "sqs:SendMessage"],
  ])("denying %s the action %s is detected", async (name, action) => {
    const role = functions[name]?.role ?? stateMachine.properties.RoleArn;
    const roleNeeds = needs.filter((need) => need.role === role);
    const missingPermissions = await withExtraStatement(role, "Deny", action).listDenied(roleNeeds);
    expect(missingPermissions).toContainEqual(
      expect.stringContaining(`${role} may not ${action} `),
    );
  });
});

describe("forbidden actions are denied", () => {
  const toDynamoDbActions = (...actions: string[]) => actions.map((action) => `dynamodb:${action}`);
  const ROW_WRITES = toDynamoDbActions(
    "PutItem",
    "UpdateItem",
    "DeleteItem",
    "BatchWriteItem",
    "PartiQLInsert",
    "PartiQLUpdate",
    "PartiQLDelete",
  );
  const ROW_READS = toDynamoDbActions("GetItem", "BatchGetItem", "Query", "Scan", "PartiQLSelect");
  const OBJECT_WRITES = ["s3:PutObject", "s3:DeleteObject", "s3:DeleteObjectVersion"];
  const INVOKE_ACTIONS = ["lambda:InvokeFunction"];

  test("no role has a policy from outside the template, which the simulator would not see", () => {
    const roles = template.listResources<any>("AWS::IAM::Role");
    expect(roles.flatMap(({ properties }) => properties.ManagedPolicyArns ?? [])).toEqual([]);
  });

  test.each(Object.entries(stores))("only its writer changes the %s store", async (name, spec) => {
    expect(await findAllowedRoles(ROW_WRITES, getTableArn(name as keyof typeof stores))).toEqual(
      getRoles(spec.writer),
    );
    expect(await findAllowedRoles(OBJECT_WRITES, buildObjectArn(`${name}/`))).toEqual(
      "objects" in spec ? getRoles(spec.writer) : getRoles(),
    );
  });

  test.each(workerNames)(
    "only the orchestrator writes a task for %s, and only it replies",
    async (name) => {
      expect(await findAllowedRoles(OBJECT_WRITES, buildObjectArn(getInputPrefix(name)))).toEqual(
        getRoles("orchestrator"),
      );
      expect(await findAllowedRoles(OBJECT_WRITES, buildObjectArn(getOutputPrefix(name)))).toEqual(
        getRoles(name),
      );
      expect(await findAllowedRoles(INVOKE_ACTIONS, functions[name].arn)).toEqual(
        new Set([stateMachine.properties.RoleArn]),
      );
    },
  );

  test("only the order agent reaches the ERP's tool, and only that tool has the ERP's secret", async () => {
    const secret = buildSecretArn(
      functions.erp.settings.SECRETS_PREFIX + getErpSecretName("erp.example"),
    );
    expect(await findAllowedRoles(INVOKE_ACTIONS, functions.erp.arn)).toEqual(getRoles("order"));
    expect(await findAllowedRoles(["secretsmanager:GetSecretValue"], secret)).toEqual(
      getRoles("erp"),
    );
  });

  test("only approvals reads a task token, in its table or its queue, or redeems one", async () => {
    const queue = buildArn("sqs", parseLogicalId(functions.api.settings.APPROVAL_QUEUE));
    const execution = buildArn("states", `execution:${stateMachine.id}:one`);
    expect(await findAllowedRoles(ROW_READS, getTableArn("waits"))).toEqual(getRoles("approvals"));
    expect(await findAllowedRoles(["sqs:ReceiveMessage"], queue)).toEqual(getRoles("approvals"));
    expect(await findAllowedRoles(["states:GetExecutionHistory"], execution)).toEqual(getRoles());
    expect(await findAllowedRoles(["states:SendTaskSuccess"], "*")).toEqual(getRoles("approvals"));
    expect(
      await findAllowedRoles(["states:SendTaskFailure", "states:SendTaskHeartbeat"], "*"),
    ).toEqual(getRoles());
  });

  test("only the orchestrator's role signs a history, even if another is granted everything", async () => {
    const key = functions.orchestrator.settings.HISTORY_KEY;
    const permissiveSimulator = withExtraStatement(functions.api.role, "Allow", "*");
    expect(await findAllowedRoles(["kms:Sign"], key)).toEqual(getRoles("orchestrator"));
    expect(await findAllowedRoles(["kms:Sign"], key, permissiveSimulator)).toEqual(
      getRoles("orchestrator"),
    );
    expect(await findAllowedRoles(["kms:DisableKey"], key, permissiveSimulator)).toEqual(
      getRoles("api"),
    );
  });

  test("an overly broad grant is detected", async () => {
    const permissiveSimulator = withExtraStatement(functions.research.role, "Allow", "*");
    expect(await findAllowedRoles(ROW_WRITES, getTableArn("orders"), permissiveSimulator)).toEqual(
      getRoles("erp", "research"),
    );
    expect(await findAllowedRoles(INVOKE_ACTIONS, functions.erp.arn, permissiveSimulator)).toEqual(
      getRoles("order", "research"),
    );
  });
});

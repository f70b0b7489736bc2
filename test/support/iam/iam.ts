// Evaluates the template's roles and resource policies with iam-simulate.
import { runSimulation } from "@cloud-copilot/iam-simulate";
import { ACCOUNT, parseLogicalId, type Template } from "../../../infra/local/template.ts";
import { buildLogGroupArn, type Permission } from "./permissions.ts";

const buildRoleArn = (role: string) => `arn:aws:iam::${ACCOUNT}:role/${role}`;

export class IamSimulator {
  /** Each role's statements, by its logical id. */
  readonly statements = new Map<string, any[]>();
  /** The policies of buckets, queues, topics and keys, by the resource's name. */
  readonly #resourcePolicies = new Map<string, object>();

  constructor(template: Template) {
    // The local runtime knows a role and a log group by its id alone.
    const arns = new Map([
      ...template.listResources("AWS::IAM::Role").map(({ id }) => [id, buildRoleArn(id)] as const),
      ...template
        .listResources("AWS::Logs::LogGroup")
        .map(({ id }) => [id, `${buildLogGroupArn(id)}:*`] as const),
    ]);
    const resolveArns = (policy: object) =>
      JSON.parse(JSON.stringify(policy), (_, value) => arns.get(value) ?? value);
    const listResources = (...types: string[]) =>
      types.flatMap((type) => template.listResources<any>(`AWS::${type}`));
    const attachPolicy = (role: string, policy: object) =>
      this.statements.get(role)?.push(...resolveArns(policy).Statement);

    for (const { id, properties } of listResources("IAM::Role")) {
      this.statements.set(id, []);
      for (const { PolicyDocument } of properties.Policies ?? []) attachPolicy(id, PolicyDocument);
    }
    for (const { properties } of listResources("IAM::Policy", "IAM::ManagedPolicy"))
      for (const role of properties.Roles ?? []) attachPolicy(role, properties.PolicyDocument);
    for (const { id, properties } of listResources("KMS::Key"))
      this.#resourcePolicies.set(id, resolveArns(properties.KeyPolicy));
    for (const { properties } of listResources(
      "S3::BucketPolicy",
      "SQS::QueuePolicy",
      "SNS::TopicPolicy",
    )) {
      const { Bucket, Queues, Topics, PolicyDocument } = properties;
      for (const resource of Queues ?? Topics ?? [Bucket])
        this.#resourcePolicies.set(parseLogicalId(resource), resolveArns(PolicyDocument));
    }
  }

  /** Throws if the simulator rejects the request or a policy, so an error is never a denial. */
  async isAllowed({ role, action, resource, context }: Permission): Promise<boolean> {
    // AWS's reference lists no resource for `SendTask…`, so the simulator requires `*`. The service
    // authorizes it by the token's state machine, which is what CDK grants.
    const Statement = this.statements
      .get(role)!
      .map((statement) =>
        action.startsWith("states:SendTask") &&
        String(statement.Resource).includes(":stateMachine:")
          ? { ...statement, Resource: "*" }
          : statement,
      );
    const bucket = /^arn:aws:s3:::([^/]+)/.exec(resource)?.[1];
    const result = await runSimulation(
      {
        request: {
          principal: buildRoleArn(role),
          action,
          resource: { resource, accountId: ACCOUNT },
          contextVariables: {
            "aws:PrincipalArn": buildRoleArn(role),
            "aws:SecureTransport": "true",
            ...context,
          },
        },
        identityPolicies: [{ name: role, policy: { Version: "2012-10-17", Statement } }],
        resourcePolicy: this.#resourcePolicies.get(bucket ?? parseLogicalId(resource)),
        serviceControlPolicies: [],
        resourceControlPolicies: [],
      },
      {},
    );
    if (result.resultType === "error")
      throw new Error(
        `IAM simulation of ${action} on ${resource} by ${role} failed: ${JSON.stringify(result.errors)}`,
      );
    return result.overallResult === "Allowed";
  }

  /** Returns a message for each of `permissions` that IAM would deny. */
  async listDenied(permissions: Permission[]): Promise<string[]> {
    const lines: string[] = [];
    for (const permission of permissions)
      if (!(await this.isAllowed(permission)))
        lines.push(`${permission.role} may not ${permission.action} ${permission.resource}`);
    return lines;
  }

  /** Returns a line for each role with its granted actions that none of `permissions` uses. */
  listUnusedActions(permissions: Permission[]): string[] {
    return [...this.statements].flatMap(([role, statements]) => {
      const grantedActions = new Set<string>(statements.flatMap(({ Action }) => Action));
      for (const permission of permissions)
        if (permission.role === role) grantedActions.delete(permission.action);
      return grantedActions.size > 0
        ? [`${role}: ${[...grantedActions].toSorted().join(" ")}`]
        : [];
    });
  }
}

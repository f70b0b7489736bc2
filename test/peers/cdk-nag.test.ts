// Checks the stack against cdk-nag's AwsSolutions pack and AWS's limits, with and without options.
import { readFileSync } from "node:fs";
import { join, matchesGlob } from "node:path";
import { expect, test } from "@jest/globals";
import { AwsSolutionsChecks } from "cdk-nag";
import { parse } from "yaml";
import { findExceededLimits } from "../infra/limits.ts";
import { EVERY_OPTION, synthesizeDeployment } from "../infra/options.ts";

const suppressions = parse(readFileSync(join(import.meta.dirname, "cdk-nag.yaml"), "utf8"));

const normalizeResource = (resource?: string) =>
  resource
    ?.replace(/^Resource::(arn:<AWS::Partition>:)?/, "")
    .replace("<AWS::Region>", "REGION")
    .replace("<AWS::AccountId>", "ACCOUNT")
    .replace(/[\dA-F]{8}\.Arn>/, ">");

/** cdk-nag reports `*` once per policy, which would hide a newly added action on `*`. */
const listWildcardActions = (policy) =>
  policy.stack
    .resolve(policy.policyDocument)
    .Statement.filter(({ Effect, Resource }) => Effect === "Allow" && Resource === "*")
    .flatMap(({ Action }) => Action);

function listFindings(deployment) {
  const constructs = new Map(
    deployment.node.findAll().map((construct) => [construct.node.path, construct]),
  );
  const { violations } = new AwsSolutionsChecks().validateScope(deployment);
  return violations.flatMap(({ ruleName, violatingResources }) => {
    const [, rule, detail] = /^AwsSolutions-(\w+)(?:\[(.*)\])?$/.exec(ruleName) ?? [];
    const allows = normalizeResource(detail);
    return violatingResources.flatMap(({ constructPath = "" }) => {
      const path = constructPath.replaceAll(/^Countersign\/Default\/|\/Resource$/g, "");
      const actions =
        allows === "*" ? listWildcardActions(constructs.get(constructPath)) : [undefined];
      return actions.map((action) => ({ rule, at: path, allows, action }));
    });
  });
}

const matchesFinding = (suppression, { rule, at: path, allows, action }) =>
  suppression.rule === rule &&
  suppression.at.some((glob) => matchesGlob(path, glob)) &&
  (allows === undefined || suppression.allows?.includes(allows)) &&
  (action === undefined || suppression.actions?.includes(action));

const filterUnsuppressed = (findings) =>
  findings.filter(
    (finding) => !suppressions.some((suppression) => matchesFinding(suppression, finding)),
  );

const stacks = {
  "no options": await synthesizeDeployment({}),
  "every option": await synthesizeDeployment(EVERY_OPTION),
  "passwords and ten systems": await synthesizeDeployment({ systems: EVERY_OPTION.systems }),
};

const stackFindings = Object.entries(stacks).map(([name, { deployment }]) => ({
  name,
  findings: listFindings(deployment),
}));

test.each(stackFindings)("with $name, every finding has a suppression", ({ findings }) => {
  expect(filterUnsuppressed(findings)).toEqual([]);
});

test.each(Object.entries(stacks))(
  "with %s, the template is within AWS's limits",
  (_, { template }) => {
    expect(findExceededLimits(template)).toEqual([]);
  },
);

test("every suppression has a reason and matches a finding", () => {
  const findings = stackFindings.flatMap((stack) => stack.findings);
  const singleSuppressions = suppressions.flatMap(
    (suppression) =>
      suppression.allows?.map((resource) => ({ ...suppression, allows: [resource] })) ??
      suppression,
  );
  expect(
    singleSuppressions.filter(
      (suppression) =>
        !suppression.reason || !findings.some((finding) => matchesFinding(suppression, finding)),
    ),
  ).toEqual([]);
});

test("a new wildcard fails, even on a role that has one", async () => {
  const { deployment } = await synthesizeDeployment({ traces: "xray" }, ({ node }) => {
    const intake: any = node.findChild("Agents").node.findChild("intake");
    intake.allowActions(["sqs:SendMessage"], ["*"]);
    intake.allowActions(["s3:Get*"], ["arn:aws:s3:::other/*"]);
  });
  expect(
    filterUnsuppressed(listFindings(deployment))
      .map(({ action, allows }) => action ?? allows)
      .toSorted(),
  ).toEqual(["Action::s3:Get*", "arn:aws:s3:::other/*", "sqs:SendMessage"]);
});

test("the workspace is published last, so nobody is invited to a stack that then rolls back", () => {
  const { Resources } = stacks["no options"].template;
  const [, { DependsOn }] = Object.entries<any>(Resources).find(([id]) =>
    id.startsWith("WorkspacePublication"),
  )!;
  const nonDependencies = Object.keys(Resources).filter((id) => !DependsOn.includes(id));
  expect(nonDependencies.filter((id) => !id.startsWith("Workspace"))).toEqual([]);
});

test("with the company's identity provider, no function has Cognito permissions", () => {
  expect(JSON.stringify(stacks["every option"].template)).not.toContain("cognito-idp:");
});

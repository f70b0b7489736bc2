// Synthesizes the stack as the CDK app does, with test-specific settings and bundling disabled.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { App, Stack } from "aws-cdk-lib";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import { loadWorkspace } from "../../cli/files.ts";
import { Deployment } from "../../infra/deployment.ts";
import { EXAMPLE_DIRECTORY, ROOT } from "../support/workspace.ts";

const cdkConfig = JSON.parse(readFileSync(join(ROOT, "cdk.json"), "utf8"));

/** The maximum number of systems, with names of the maximum length. */
const systems = Array.from({ length: 10 }, (_, index) => ({
  name: `system-${index}-`.padEnd(30, "x"),
  actsAs: "x".repeat(100),
}));

export const EVERY_OPTION = {
  oidc: { issuer: "https://id.example", clientId: "purchasing", secretName: "oidc" },
  signInMail: { from: "purchasing@example.com" },
  systems,
  traces: "xray",
  vpc: true,
};

export async function synthesizeDeployment(
  { vpc: hasVpc = false, ...settings }: Partial<typeof EVERY_OPTION>,
  customize?: (deployment: Deployment) => void,
) {
  const app = new App({
    context: { ...cdkConfig.context, "aws:cdk:bundling-stacks": [], ...settings },
  });
  const stack = new Stack(app, "Countersign");
  const network = hasVpc && { vpc: new Vpc(stack, "Vpc"), vpcEndpoints: true };
  const deployment = new Deployment(stack, "Default", {
    workspace: await loadWorkspace(EXAMPLE_DIRECTORY),
    secretsPrefix: "Countersign/",
    ...network,
  });
  customize?.(deployment);
  return { deployment, template: app.synth().getStackByName("Countersign").template };
}

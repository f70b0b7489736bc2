import { Stack, type StackProps } from "aws-cdk-lib";
import type { Construct } from "constructs";
import { Deployment, type DeploymentProps } from "./deployment.ts";

type CountersignStackProps = StackProps & Pick<DeploymentProps, "workspace" | "provider">;

/** A stack that contains only countersign. */
export class CountersignStack extends Stack {
  constructor(
    scope: Construct,
    id: string,
    { workspace, provider, ...props }: CountersignStackProps = {},
  ) {
    super(scope, id, props);
    // The CDK omits the id "Default" from logical ids, and therefore from output names.
    new Deployment(this, "Default", { workspace, provider, secretsPrefix: `${this.stackName}/` });
  }
}

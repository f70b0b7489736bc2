// Places a function in a team's VPC, from which it must still reach its stores and its secret.
import * as ec2 from "aws-cdk-lib/aws-ec2";
import { Effect, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { Function, FunctionOptions } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";
import { InvalidInputError } from "../contracts/invalid-input.ts";
import { allowActions } from "./grants.ts";

export interface NetworkProps {
  vpc?: ec2.IVpc;
  vpcSubnets?: ec2.SubnetSelection;
  vpcEndpoints?: boolean;
}

export type Placement = Pick<FunctionOptions, "vpc" | "vpcSubnets">;

function addEndpoints(scope: Construct, vpc: ec2.IVpc, subnets: ec2.SubnetSelection): void {
  const { DYNAMODB, S3 } = ec2.GatewayVpcEndpointAwsService;
  for (const [name, service] of Object.entries({ DynamoDb: DYNAMODB, S3 }))
    new ec2.GatewayVpcEndpoint(scope, `${name}Endpoint`, { vpc, service, subnets: [subnets] });
  // The endpoint's private DNS name resolves across the VPC, so it stays open to the whole VPC.
  new ec2.InterfaceVpcEndpoint(scope, "SecretsEndpoint", {
    vpc,
    service: ec2.InterfaceVpcEndpointAwsService.SECRETS_MANAGER,
    subnets: { ...subnets, onePerAz: true },
  });
}

/**
 * Returns the VPC placement, if `props.vpc` is set. Throws for isolated subnets unless
 * `vpcEndpoints` is set explicitly.
 */
export function resolvePlacement(scope: Construct, props: NetworkProps): Placement | undefined {
  const { vpc, vpcSubnets = {}, vpcEndpoints } = props;
  if (!vpc) {
    if (props.vpcSubnets || vpcEndpoints)
      throw new InvalidInputError(`${scope.node.path}: vpcSubnets and vpcEndpoints need a vpc.`);
    return undefined;
  }
  const { subnets } = vpc.selectSubnets(vpcSubnets);
  if (
    vpcEndpoints === undefined &&
    subnets.some((subnet) => vpc.isolatedSubnets.includes(subnet))
  ) {
    throw new InvalidInputError(
      `${scope.node.path}: isolated subnets reach DynamoDB, S3 and Secrets Manager only through ` +
        "endpoints. Set vpcEndpoints to true to add them, or to false if the VPC has them.",
    );
  }
  if (vpcEndpoints) addEndpoints(scope, vpc, vpcSubnets);
  return { vpc, vpcSubnets };
}

/** Lets Lambda manage network interfaces with the role of `service`, but denies that to its code. */
export function grantNetworkInterfaces(service: Function): void {
  const actions = [
    "ec2:CreateNetworkInterface",
    "ec2:DescribeNetworkInterfaces",
    "ec2:DescribeSubnets",
    "ec2:DeleteNetworkInterface",
    "ec2:AssignPrivateIpAddresses",
    "ec2:UnassignPrivateIpAddresses",
  ];
  // Lambda requires these actions on all resources.
  // Only calls from the code carry the function's ARN.
  const calledFromCodeCondition = { Null: { "lambda:SourceFunctionArn": "false" } };
  allowActions(service, actions, ["*"]);
  service.addToRolePolicy(
    new PolicyStatement({
      effect: Effect.DENY,
      actions,
      resources: ["*"],
      conditions: calledFromCodeCondition,
    }),
  );
}

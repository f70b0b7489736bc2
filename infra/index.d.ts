import type { Connections, IVpc, SubnetSelection } from "aws-cdk-lib/aws-ec2";
import type { IEventBus } from "aws-cdk-lib/aws-events";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { Construct } from "constructs";

export interface CountersignProps {
  /**
   * The directory with countersign.yaml and the tables.
   * It is published if the stack has no workspace yet.
   */
  readonly workspace: string;
  /** False for an account whose Lambda concurrency limit is too low to reserve any. */
  readonly reserveConcurrency?: boolean;
  /** The VPC of a private ERP. Only the function that calls the ERP runs in it. */
  readonly vpc?: IVpc;
  /** By default, the VPC's private subnets. */
  readonly vpcSubnets?: SubnetSelection;
  /**
   * True adds VPC endpoints for DynamoDB, S3 and Secrets Manager. It must be set for isolated
   * subnets, where false means that the VPC already has them.
   */
  readonly vpcEndpoints?: boolean;
  /** The prefix of every secret's name. By default, `STACK/countersign/`. */
  readonly secretsPrefix?: string;
  /** Settings that the manual puts in cdk.json's context, such as `oidc`. */
  readonly context?: Record<string, unknown>;
}

/** A complete countersign deployment for one company. A stack can contain only one. */
export declare class Countersign extends Construct {
  /** The address of the console and the API. */
  readonly url: string;
  /** The event bus for alerts and job completion events. */
  readonly bus: IEventBus;
  /** The topic to which on-call staff subscribe. */
  readonly onCall: ITopic;
  /** With `vpc`, the security group from which the ERP must allow inbound traffic. */
  readonly erpConnections: Connections | undefined;

  constructor(scope: Construct, id: string, props: CountersignProps);
}

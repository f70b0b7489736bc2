import { Duration } from "aws-cdk-lib";
import { type IRole, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Architecture, Function, Runtime } from "aws-cdk-lib/aws-lambda";
import { LogGroup, RetentionDays } from "aws-cdk-lib/aws-logs";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import type { Construct } from "constructs";
import { METRICS_NAMESPACE } from "../contracts/governance/monitoring.ts";
import { bundleHandlerCode } from "./bundle.ts";
import { hasReservedConcurrency } from "./concurrency.ts";
import { allowActions } from "./grants.ts";
import { grantNetworkInterfaces, type Placement } from "./network.ts";
import { configureTracing } from "./tracing.ts";

export interface ServiceProps {
  /** The handler's path in `functions/`. */
  entry: string;
  timeoutSeconds: number;
  /** Reserved concurrency, which is also the maximum. */
  concurrency?: number;
  /** Set for a function that writes the same stores as another. By default, a new role is created. */
  role?: IRole;
  memoryMb?: number;
  environment?: Record<string, string>;
  /** Receives an event after three failed attempts. */
  deadLetterQueue?: IQueue;
  /** Set for a function that runs in a VPC. */
  placement?: Placement;
}

/** A countersign Lambda function. Its role initially may only write the function's logs. */
export class Service extends Function {
  constructor(scope: Construct, name: string, props: ServiceProps) {
    const logGroup = new LogGroup(scope, `${name}Logs`, { retention: RetentionDays.THREE_MONTHS });
    const assumedBy = new ServicePrincipal("lambda.amazonaws.com");
    super(scope, name, {
      code: bundleHandlerCode(props.entry),
      handler: "index.handler",
      runtime: Runtime.NODEJS_26_X,
      architecture: Architecture.ARM_64,
      memorySize: props.memoryMb ?? 1024,
      timeout: Duration.seconds(props.timeoutSeconds),
      reservedConcurrentExecutions: hasReservedConcurrency(scope) ? props.concurrency : undefined,
      role: props.role ?? new Role(scope, `${name}Role`, { assumedBy }),
      logGroup,
      deadLetterQueue: props.deadLetterQueue,
      ...props.placement,
      environment: {
        POWERTOOLS_SERVICE_NAME: name,
        POWERTOOLS_METRICS_NAMESPACE: METRICS_NAMESPACE,
        ...props.environment,
      },
    });
    logGroup.grantWrite(this);
    if (props.placement) grantNetworkInterfaces(this);
    configureTracing(this);
  }

  allowActions(actions: string[], resources: string[]): void {
    allowActions(this, actions, resources);
  }
}

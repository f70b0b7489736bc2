import { RemovalPolicy, Stack } from "aws-cdk-lib";
import { EventBus, Rule } from "aws-cdk-lib/aws-events";
import { LambdaFunction, SnsTopic } from "aws-cdk-lib/aws-events-targets";
import { ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Key } from "aws-cdk-lib/aws-kms";
import { Topic } from "aws-cdk-lib/aws-sns";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { agentRegistry } from "../contracts/agents/agent-registry.ts";
import { EVENT_SOURCE } from "../contracts/governance/messages.ts";
import { grantSendMail } from "./mail.ts";
import { Monitoring } from "./monitoring.ts";
import { createDurableQueue } from "./queue.ts";
import { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

interface AlertsProps {
  stores: Stores;
  orchestrator: Service;
  stateMachine: IStateMachine;
  publicUrl: string;
}

/** The event bus, and the rules that deliver its alerts to the owners and the on-call topic. */
export class Alerts extends Construct {
  readonly bus = new EventBus(this, "Bus");
  readonly onCall: Topic;
  /** The function that puts a job on hold when its execution fails, times out or is aborted. */
  readonly interruptionHandler: Service;
  readonly monitoring: Monitoring;

  constructor(
    scope: Construct,
    id: string,
    { stores, orchestrator, stateMachine, publicUrl }: AlertsProps,
  ) {
    super(scope, id);
    const deadLetterQueue = createDurableQueue(this, "DeadLetters");

    // Neither EventBridge nor CloudWatch can publish to a topic under the AWS-managed key.
    const masterKey = new Key(this, "Key", {
      enableKeyRotation: true,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    const alarmPrincipal = new ServicePrincipal("cloudwatch.amazonaws.com", {
      conditions: { StringEquals: { "aws:SourceAccount": Stack.of(this).account } },
    });
    for (const publisher of [new ServicePrincipal("events.amazonaws.com"), alarmPrincipal])
      masterKey.grant(publisher, "kms:Decrypt", "kms:GenerateDataKey*");
    this.onCall = new Topic(this, "OnCall", { masterKey, enforceSSL: true });
    // An explicit topic policy replaces the default one, which would have let alarms publish.
    this.onCall.grantPublish(alarmPrincipal);

    const mailer = new Service(this, "alerts", {
      entry: "queues/alerts/handler.ts",
      timeoutSeconds: 20,
      deadLetterQueue,
    });
    stores.grantRead(mailer, "workspace");
    grantSendMail(mailer, publicUrl);
    new Rule(this, "OnAlert", {
      eventBus: this.bus,
      eventPattern: { source: [EVENT_SOURCE], detailType: ["alert"] },
      targets: [new LambdaFunction(mailer), new SnsTopic(this.onCall)],
    });

    // This function writes job history,
    // so it shares the orchestrator's role, but not its concurrency.
    const interruptionHandler = new Service(this, "interrupted", {
      entry: "queues/interruptions/handler.ts",
      timeoutSeconds: agentRegistry.agents.orchestrator.timeoutSeconds,
      role: orchestrator.role,
      deadLetterQueue,
    });
    this.interruptionHandler = interruptionHandler;
    stores.grantWriter(interruptionHandler, "orchestrator");
    stores.grantRead(interruptionHandler, ...agentRegistry.agents.orchestrator.reads);
    new Rule(this, "OnInterruption", {
      eventPattern: {
        source: ["aws.states"],
        detailType: ["Step Functions Execution Status Change"],
        detail: {
          stateMachineArn: [stateMachine.stateMachineArn],
          status: ["FAILED", "TIMED_OUT", "ABORTED"],
        },
      },
      targets: [new LambdaFunction(interruptionHandler)],
    });

    const writers = [orchestrator, interruptionHandler];
    for (const writer of writers) {
      writer.addEnvironment("EVENT_BUS", this.bus.eventBusName);
      this.bus.grantPutEventsTo(writer);
    }

    const { onCall } = this;
    this.monitoring = new Monitoring(this, "Monitoring", {
      deployment: scope,
      stores,
      stateMachine,
      writers,
      onCall,
      publicUrl,
    });
  }
}

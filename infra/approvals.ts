import { Duration } from "aws-cdk-lib";
import { type IEventBus, Rule } from "aws-cdk-lib/aws-events";
import { SqsQueue } from "aws-cdk-lib/aws-events-targets";
import { SqsEventSource } from "aws-cdk-lib/aws-lambda-event-sources";
import type { Queue } from "aws-cdk-lib/aws-sqs";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { EVENT_SOURCE } from "../contracts/governance/messages.ts";
import { grantSendMail } from "./mail.ts";
import { createDurableQueue } from "./queue.ts";
import { grantSecrets } from "./secrets.ts";
import { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

const TIMEOUT_SECONDS = 20;
/** Attempts are two minutes apart, so a message is dead-lettered after two hours. */
const MAX_ATTEMPTS = 60;

/** The approval queue and its consumer. Only the consumer holds task tokens and starts executions. */
export class Approvals extends Construct {
  readonly queue: Queue;
  readonly #consumer: Service;

  constructor(
    scope: Construct,
    id: string,
    { stores, publicUrl }: { stores: Stores; publicUrl: string },
  ) {
    super(scope, id);
    this.queue = createDurableQueue(this, "Queue", {
      visibilityTimeout: Duration.seconds(6 * TIMEOUT_SECONDS),
      deadLetterQueue: {
        queue: createDurableQueue(this, "DeadLetters"),
        maxReceiveCount: MAX_ATTEMPTS,
      },
    });
    this.#consumer = new Service(this, "approvals", {
      entry: "queues/approvals/handler.ts",
      timeoutSeconds: TIMEOUT_SECONDS,
    });
    this.#consumer.addEventSource(
      new SqsEventSource(this.queue, { reportBatchItemFailures: true, maxConcurrency: 10 }),
    );
    stores.grantWriter(this.#consumer, "approvals");
    stores.grantRead(this.#consumer, "inbox", "history", "switches", "workspace", "orders");
    grantSendMail(this.#consumer, publicUrl);
    grantSecrets(this.#consumer, "slack");
  }

  /**
   * Routes `finished` events to the queue. A finished job sends no more wait messages, so the bus
   * triggers its final notifications.
   */
  subscribeToFinishedJobs(eventBus: IEventBus): void {
    new Rule(this, "OnFinished", {
      eventBus,
      eventPattern: { source: [EVENT_SOURCE], detailType: ["finished"] },
      targets: [new SqsQueue(this.queue)],
    });
  }

  /** Lets the consumer start and resume executions of `stateMachine`. */
  connectStateMachine(stateMachine: IStateMachine): void {
    this.#consumer.addEnvironment("STATE_MACHINE", stateMachine.stateMachineArn);
    stateMachine.grantStartExecution(this.#consumer);
    stateMachine.grant(this.#consumer, "states:SendTaskSuccess");
  }
}

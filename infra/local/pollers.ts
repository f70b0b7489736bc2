// Emulates Lambda's SQS event source.
import type { SQSBatchResponse } from "aws-lambda";
import type { Clock } from "./clock.ts";
import type { Fauxqs } from "./fauxqs.ts";
import type { LambdaHost } from "./lambda.ts";
import { buildQueuePath, parseLogicalId, type Template } from "./template.ts";

interface MappingProperties {
  EventSourceArn: string;
  FunctionName: string;
  BatchSize?: number;
  ScalingConfig?: { MaximumConcurrency: number };
}

interface Message {
  MessageId: string;
  ReceiptHandle: string;
  Body: string;
  Attributes: Record<string, string>;
}

interface PollerOptions {
  template: Template;
  fauxqs: Fauxqs;
  lambda: LambdaHost;
  clock: Clock;
  signal: AbortSignal;
}

async function pollQueue(mapping: MappingProperties, options: PollerOptions): Promise<void> {
  const {
    template,
    fauxqs: { callSqs },
    lambda,
    clock,
    signal,
  } = options;
  const { EventSourceArn, FunctionName, BatchSize = 10 } = mapping;
  const QueueUrl = buildQueuePath(EventSourceArn);
  const receiveInput = {
    QueueUrl,
    MaxNumberOfMessages: BatchSize,
    WaitTimeSeconds: 20,
    AttributeNames: ["All"],
  };
  const queues = template.listResources<{ VisibilityTimeout?: number }>("AWS::SQS::Queue");
  const { VisibilityTimeout = 30 } =
    queues.find(({ id }) => id === parseLogicalId(EventSourceArn))?.properties ?? {};
  while (!signal.aborted) {
    const { Messages = [] } = await callSqs<{ Messages?: Message[] }>(
      "ReceiveMessage",
      receiveInput,
    );
    if (Messages.length === 0) continue;
    const Records = Messages.map((message) => ({
      messageId: message.MessageId,
      receiptHandle: message.ReceiptHandle,
      body: message.Body,
      attributes: message.Attributes,
      messageAttributes: {},
      eventSource: "aws:sqs",
      eventSourceARN: EventSourceArn,
    }));
    const failedIds = await lambda.invokeFunction(FunctionName, { Records }).then(
      (response) =>
        (response as SQSBatchResponse | null)?.batchItemFailures.map(
          (failure) => failure.itemIdentifier,
        ) ?? [],
      () => Records.map(({ messageId }) => messageId),
    );
    for (const { messageId, receiptHandle } of Records) {
      const message = { QueueUrl, ReceiptHandle: receiptHandle };
      // fauxqs uses real time, so the message is requeued explicitly once `clock` passes the
      // visibility timeout.
      const requeueMessage = (): void =>
        void callSqs("ChangeMessageVisibility", { ...message, VisibilityTimeout: 1 }).catch(
          () => undefined,
        );
      if (failedIds.includes(messageId)) clock.runAfter(VisibilityTimeout * 1000, requeueMessage);
      else await callSqs("DeleteMessage", message);
    }
  }
}

/** Polls the queue of each event source mapping until `options.signal` aborts. */
export function startPollers(options: PollerOptions): void {
  for (const { properties } of options.template.listResources<MappingProperties>(
    "AWS::Lambda::EventSourceMapping",
  )) {
    for (
      let pollerIndex = 0;
      pollerIndex < (properties.ScalingConfig?.MaximumConcurrency ?? 5);
      pollerIndex += 1
    ) {
      pollQueue(properties, options).catch((error: unknown) => {
        if (!options.signal.aborted) throw error;
      });
    }
  }
}

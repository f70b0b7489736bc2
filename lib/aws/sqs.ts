import { SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { createClientConfig } from "./client-config.ts";

// By default, the host of `QueueUrl` would override an endpoint set in the environment.
const client = new SQSClient({ ...createClientConfig(), useQueueUrlAsEndpoint: false });

/** Sends `message` as JSON. */
export async function sendMessage(queueUrl: string, message: unknown): Promise<void> {
  await client.send(
    new SendMessageCommand({ QueueUrl: queueUrl, MessageBody: JSON.stringify(message) }),
  );
}

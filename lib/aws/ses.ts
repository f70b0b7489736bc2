import { SendEmailCommand, type SendEmailCommandInput, SESv2Client } from "@aws-sdk/client-sesv2";
import { createClientConfig } from "./client-config.ts";

/** Well below the timeout of each calling function, so that a hung call is recorded as a failure. */
const TIMEOUT_MS = 10_000;

/** One attempt: SQS or EventBridge is the one layer that retries. */
const client = new SESv2Client(createClientConfig({ timeoutMs: TIMEOUT_MS, maxAttempts: 1 }));

export async function sendEmail(input: SendEmailCommandInput): Promise<void> {
  await client.send(new SendEmailCommand(input));
}

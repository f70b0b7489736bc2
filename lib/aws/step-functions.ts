import {
  SendTaskSuccessCommand,
  type SendTaskSuccessCommandInput,
  SFNClient,
  StartExecutionCommand,
  type StartExecutionCommandInput,
} from "@aws-sdk/client-sfn";
import { createClientConfig } from "./client-config.ts";

const client = new SFNClient(createClientConfig());

export async function startExecution(input: StartExecutionCommandInput): Promise<void> {
  await client.send(new StartExecutionCommand(input));
}

export async function sendTaskSuccess(input: SendTaskSuccessCommandInput): Promise<void> {
  await client.send(new SendTaskSuccessCommand(input));
}

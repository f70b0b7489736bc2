import {
  EventBridgeClient,
  PutEventsCommand,
  type PutEventsCommandInput,
  type PutEventsCommandOutput,
} from "@aws-sdk/client-eventbridge";
import { createClientConfig } from "./client-config.ts";

const client = new EventBridgeClient(createClientConfig());

export const putEvents = (input: PutEventsCommandInput): Promise<PutEventsCommandOutput> =>
  client.send(new PutEventsCommand(input));

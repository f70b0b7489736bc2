import {
  GetObjectCommand,
  type GetObjectCommandInput,
  ListObjectsV2Command,
  type ListObjectsV2CommandInput,
  type ListObjectsV2CommandOutput,
  PutObjectCommand,
  type PutObjectCommandInput,
  S3Client,
} from "@aws-sdk/client-s3";
import { createClientConfig } from "./client-config.ts";

/** Includes the upload of the request body, which for a sanctions list is many megabytes. */
const TIMEOUT_MS = 10_000;

const client = new S3Client(createClientConfig({ timeoutMs: TIMEOUT_MS }));

export async function getObject(input: GetObjectCommandInput): Promise<Buffer> {
  const command = new GetObjectCommand(input);
  let bytes: Uint8Array = new Uint8Array();
  // Reading the body inside the SDK's retry middleware gets a truncated or stalled one retried.
  command.middlewareStack.add(
    (next) => async (args) => {
      const result = await next(args);
      bytes = (await result.output.Body?.transformToByteArray()) ?? bytes;
      return result;
    },
    { step: "finalizeRequest", priority: "low" },
  );
  await client.send(command);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export async function putObject(input: PutObjectCommandInput): Promise<void> {
  await client.send(new PutObjectCommand(input));
}

export const listObjects = (
  input: ListObjectsV2CommandInput,
): Promise<ListObjectsV2CommandOutput> => client.send(new ListObjectsV2Command(input));

// RSA keys whose private half never leaves KMS.
import { createPublicKey, hash, type KeyObject } from "node:crypto";
import { GetPublicKeyCommand, KMSClient, SignCommand } from "@aws-sdk/client-kms";
import { createClientConfig } from "./client-config.ts";

const client = new KMSClient(createClientConfig());

/** PKCS #1 v1.5 over SHA-256. Only the digest is sent, since KMS takes at most 4 KB of a message. */
export async function signMessage(keyId: string, message: string): Promise<Buffer> {
  const { Signature } = await client.send(
    new SignCommand({
      KeyId: keyId,
      MessageType: "DIGEST",
      Message: hash("sha256", message, "buffer"),
      SigningAlgorithm: "RSASSA_PKCS1_V1_5_SHA_256",
    }),
  );
  if (!Signature) throw new Error(`KMS returned no signature for key ${keyId}`);
  return Buffer.from(Signature);
}

export async function getPublicKey(keyId: string): Promise<KeyObject> {
  const { PublicKey } = await client.send(new GetPublicKeyCommand({ KeyId: keyId }));
  if (!PublicKey) throw new Error(`KMS returned no public key for key ${keyId}`);
  return createPublicKey({ key: Buffer.from(PublicKey), format: "der", type: "spki" });
}

// Emulates the signing actions of KMS.
import { createPublicKey, hash, type KeyObject, privateEncrypt } from "node:crypto";
import type { DatabaseSync } from "node:sqlite";
import type { GetPublicKeyRequest, SignRequest } from "@aws-sdk/client-kms";
import { ServiceError } from "./endpoint.ts";
import { loadOrCreateKey } from "./keys.ts";
import { parseLogicalId, type Template, throwUnsupported } from "./template.ts";

/** The PKCS #1 v1.5 prefix of a SHA-256 digest. Node's `sign` accepts only unhashed messages. */
const DIGEST_INFO = Buffer.from("3031300d060960864801650304020105000420", "hex");

/** Returns the KMS actions for the template's signing keys. Binary fields are in base64. */
export async function openKms(template: Template, database: DatabaseSync): Promise<object> {
  const keys = new Map<string, KeyObject>();
  for (const { id, properties } of template.listResources<{ KeySpec?: string }>("AWS::KMS::Key")) {
    if (properties.KeySpec === "RSA_2048")
      keys.set(id, await loadOrCreateKey(database, `key ${id}`));
  }

  function getKey(KeyId = ""): KeyObject {
    const key = keys.get(parseLogicalId(KeyId));
    if (!key) throw new ServiceError("NotFoundException", `${KeyId} is not an RSA 2048 key`);
    return key;
  }

  return {
    Sign(request: Omit<SignRequest, "Message"> & { Message: string }) {
      const { KeyId, Message, MessageType = "RAW", SigningAlgorithm } = request;
      if (
        !["RAW", "DIGEST"].includes(MessageType) ||
        SigningAlgorithm !== "RSASSA_PKCS1_V1_5_SHA_256"
      )
        throwUnsupported(`signing a ${MessageType} message with ${SigningAlgorithm}`);
      const bytes = Buffer.from(Message, "base64");
      const digest = MessageType === "RAW" ? hash("sha256", bytes, "buffer") : bytes;
      const signature = privateEncrypt(getKey(KeyId), Buffer.concat([DIGEST_INFO, digest]));
      return { KeyId, SigningAlgorithm, Signature: signature.toString("base64") };
    },
    GetPublicKey({ KeyId }: GetPublicKeyRequest) {
      const der = createPublicKey(getKey(KeyId)).export({ format: "der", type: "spki" });
      return { KeyId, PublicKey: der.toString("base64") };
    },
  };
}

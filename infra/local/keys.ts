import { createPrivateKey, generateKeyPair, type KeyObject } from "node:crypto";
import type { DatabaseSync } from "node:sqlite";
import { promisify } from "node:util";
import { readRuntimeValue, writeRuntimeValue } from "./database.ts";

/**
 * Returns the private RSA key `name`.
 * It is stored in `database`, so signatures stay valid after a restart.
 */
export async function loadOrCreateKey(database: DatabaseSync, name: string): Promise<KeyObject> {
  const storedPem = readRuntimeValue(database, name);
  if (storedPem) return createPrivateKey(storedPem);
  const { privateKey } = await promisify(generateKeyPair)("rsa", { modulusLength: 2048 });
  writeRuntimeValue(database, name, privateKey.export({ type: "pkcs8", format: "pem" }));
  return privateKey;
}

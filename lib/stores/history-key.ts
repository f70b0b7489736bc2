// The KMS key that signs histories. Only the orchestrator's role may sign with it.
import { requireEnv } from "./environment.ts";

export async function signHistoryHash(hash: string): Promise<Buffer> {
  const { signMessage } = await import("../aws/kms.ts");
  return signMessage(requireEnv("HISTORY_KEY"), hash);
}

async function fetchPublicKey(): Promise<string> {
  const { getPublicKey } = await import("../aws/kms.ts");
  const key = await getPublicKey(requireEnv("HISTORY_KEY"));
  return key.export({ format: "pem", type: "spki" });
}

let cachedPublicKey: string | undefined;

/** Returns the public key as PEM. It never changes, so each instance fetches it once. */
export const getHistoryPublicKey = async (): Promise<string> =>
  (cachedPublicKey ??= await fetchPublicKey());

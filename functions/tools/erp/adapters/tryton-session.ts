// A JSON-RPC client for Tryton. The URL's last path segment is the database name.
import * as z from "zod";
import { computeDigest } from "../../../../contracts/digest.ts";
import { ErpRefusalError } from "../adapter.ts";
import { createResponseError, type JsonResponse, sendJsonRequest } from "./http.ts";

export const TrytonCredentials = z.object({ username: z.string(), password: z.string() });

export type RpcClient = (method: string, ...params: unknown[]) => Promise<unknown>;

/** Tryton returns errors with HTTP 200. A `UserWarning` has its name before its message. */
const RefusalMessage = z.union([
  z
    .tuple([z.literal("UserError"), z.tuple([z.string()], z.unknown())])
    .transform(([, [text]]) => text),
  z
    .tuple([z.literal("UserWarning"), z.tuple([z.string(), z.string()], z.unknown())])
    .transform(([, [, text]]) => text),
]);
const RpcResponse = z.object({
  result: z.unknown().optional(),
  error: z.array(z.unknown()).optional(),
});

function unwrapResult(response: JsonResponse): unknown {
  const body = RpcResponse.safeParse(response.json).data;
  if (response.status !== 200 || !body) throw createResponseError("Tryton", response);
  if (!body.error) return body.result;
  const reason = RefusalMessage.safeParse(body.error).data;
  if (reason !== undefined) throw new ErpRefusalError(reason);
  throw new Error(`Tryton RPC call failed: ${String(body.error[0]).slice(0, 200)}`);
}

/** Signing in runs a deliberately slow password hash, so a session is reused until HTTP 401. */
const sessionCache = new Map<string, string>();

/** Returns an RPC function that signs in on first use, and again when its session is rejected. */
export function createRpcClient(
  baseUrl: string,
  credentials: z.infer<typeof TrytonCredentials>,
): RpcClient {
  const url = baseUrl.replace(/\/*$/, "/");
  const cacheKey = computeDigest([url, credentials]);
  const postRpc = (method: string, params: unknown[], headers = {}): Promise<JsonResponse> =>
    sendJsonRequest("POST", url, headers, { id: 1, method, params });

  async function signIn(): Promise<string> {
    const { username, password } = credentials;
    const response = await postRpc("common.db.login", [username, { password }]);
    const [userId, sessionKey] = z
      .tuple([z.int(), z.string()], z.unknown())
      .parse(unwrapResult(response));
    const session = `Session ${Buffer.from(`${username}:${userId}:${sessionKey}`).toString("base64")}`;
    sessionCache.set(cacheKey, session);
    return session;
  }

  return async (method, ...params) => {
    const cachedSession = sessionCache.get(cacheKey);
    const response = cachedSession
      ? await postRpc(method, params, { Authorization: cachedSession })
      : undefined;
    if (response && response.status !== 401) return unwrapResult(response);
    return unwrapResult(await postRpc(method, params, { Authorization: await signIn() }));
  };
}

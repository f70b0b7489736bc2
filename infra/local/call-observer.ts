// Lets an in-process test or benchmark observe each AWS call to the local endpoint.
import { channel } from "node:diagnostics_channel";
import type { IncomingMessage, ServerResponse } from "node:http";

export interface Call {
  /** The logical id of the caller's role, or `local` for the runtime's own clients. */
  role: string;
  /** The service name in the request's signature, such as `dynamodb`, `s3` or `states`. */
  service: string;
  /**
   * For example `PutItem`.
   * S3, Lambda and SES requests name no action, so this is their HTTP method.
   */
  action: string;
  /** Includes the query string. */
  path: string;
  /** The parsed body. An S3 object is not parsed. */
  input?: unknown;
  requestBytes: number;
  status: number;
}

const callChannel = channel("countersign:call");

/** Passes each completed call to `observer`. Returns a function that unsubscribes it. */
export function subscribeToCalls(observer: (call: Call) => void): () => void {
  const onCall = (call: unknown): void => observer(call as Call);
  callChannel.subscribe(onCall);
  return () => callChannel.unsubscribe(onCall);
}

function parseRequestBody(body: Buffer, contentType = ""): Record<string, unknown> | undefined {
  if (contentType.includes("form-urlencoded"))
    return Object.fromEntries(new URLSearchParams(body.toString()));
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

/** Publishes the call to the observers, if any, once `response` has finished. */
export function publishCall(
  { role, service }: Pick<Call, "role" | "service">,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  if (!callChannel.hasSubscribers) return;
  const { method = "", url: path = "", headers } = request;
  const chunks: Buffer[] = [];
  // Unlike `on`, this does not put the stream in flowing mode,
  // so the emulator still reads the whole body.
  request.prependListener("data", (chunk) => chunks.push(Buffer.from(chunk)));
  response.once("finish", () => {
    const body = Buffer.concat(chunks);
    const input = service === "s3" ? undefined : parseRequestBody(body, headers["content-type"]);
    const target = headers["x-amz-target"]?.toString().split(".").at(-1);
    const action = target ?? (service === "sns" ? String(input?.Action) : method);
    const status = response.statusCode;
    callChannel.publish({ role, service, action, path, input, requestBytes: body.length, status });
  });
}

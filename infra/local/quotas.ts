// AWS size limits that no emulator enforces.
// dynalite enforces DynamoDB's, and fauxqs those of SQS and SNS.
import type { Listener } from "./loopback.ts";

const KIB = 1024;
const MIB = 1024 * KIB;

/** Values are in bytes, unless the name implies a count or another unit. */
export const QUOTAS = {
  states: { payload: 256 * KIB, nameCharacters: 80, historyEvents: 25_000 },
  lambda: { payload: 6 * MIB, asynchronousPayload: MIB, environment: 4 * KIB },
  events: { entries: 10, request: MIB },
  gateway: { headers: 10 * KIB, seconds: 30 },
  ses: { message: 40 * MIB, recipients: 50 },
};

export const measureJsonBytes = (value: unknown): number =>
  Buffer.byteLength(JSON.stringify(value));

/** Wraps `invoke` to reject an oversized event before any function receives it. */
export const withPayloadLimit =
  (invoke: Listener): Listener =>
  (request, response) => {
    const { payload, asynchronousPayload } = QUOTAS.lambda;
    const maxBytes =
      request.headers["x-amz-invocation-type"] === "Event" ? asynchronousPayload : payload;
    if (Number(request.headers["content-length"] ?? 0) <= maxBytes)
      return invoke(request, response);
    return request
      .resume()
      .once("end", () =>
        response
          .writeHead(413, { "X-Amzn-ErrorType": "RequestTooLargeException" })
          .end(JSON.stringify({ message: `The event is over ${maxBytes} bytes.` })),
      );
  };

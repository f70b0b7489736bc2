// Receives clicks from Slack. Slack waits only 3 s for the response, so this handler neither calls
// Slack nor reads a job.
import { createHmac, timingSafeEqual } from "node:crypto";
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2 } from "aws-lambda";
import { parseClick } from "../../../lib/notifications/slack/click.ts";
import { readSlackSettings } from "../../../lib/notifications/slack/settings.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";

const MAX_REQUEST_AGE_SECONDS = 300;

/** Checks that Slack signed exactly `body`, within `MAX_REQUEST_AGE_SECONDS` of now. */
function hasValidSignature(
  headers: APIGatewayProxyEventV2["headers"],
  body: Buffer,
  secret: string,
): boolean {
  const { "x-slack-request-timestamp": timestamp, "x-slack-signature": signature = "" } = headers;
  const hmac = createHmac("sha256", secret).update(`v0:${timestamp}:`).update(body);
  const [expected, actual] = [Buffer.from(`v0=${hmac.digest("hex")}`), Buffer.from(signature)];
  const isFresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= MAX_REQUEST_AGE_SECONDS;
  return isFresh && actual.length === expected.length && timingSafeEqual(actual, expected);
}

export async function handleRequest(
  event: APIGatewayProxyEventV2,
): Promise<APIGatewayProxyStructuredResultV2> {
  const settings = await readSlackSettings();
  if (!settings) return { statusCode: 404 };
  const body = Buffer.from(event.body ?? "", event.isBase64Encoded ? "base64" : "utf8");
  if (!hasValidSignature(event.headers, body, settings.signingSecret)) return { statusCode: 401 };

  const click = parseClick(body.toString());
  if (click) {
    const { sendMessage } = await import("../../../lib/aws/sqs.ts");
    await sendMessage(requireEnv("CLICK_QUEUE"), click);
  }
  return { statusCode: 200 };
}

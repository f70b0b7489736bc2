// Consumes the click queue.
// Each click is submitted as an ordinary decision by the user who clicked.
import type { WebClient } from "@slack/web-api";
import type { SQSEvent, SQSRecord } from "aws-lambda";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { MAX_CLICK_ATTEMPTS } from "../../../contracts/governance/messages.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { authenticateCaller } from "../../../lib/application/caller.ts";
import { commandHandlers } from "../../../lib/application/requests/requests.ts";
import { buildSlackMessage } from "../../../lib/notifications/slack/blocks.ts";
import { Click } from "../../../lib/notifications/slack/click.ts";
import {
  createSlackClient,
  findMemberById,
  getSlackErrorCode,
} from "../../../lib/notifications/slack/client.ts";
import { readSlackSettings } from "../../../lib/notifications/slack/settings.ts";
import { logger } from "../../../lib/runtime/observability.ts";

async function submitClickDecision(
  slack: WebClient,
  { user, decision, asked }: Click,
): Promise<void> {
  const member = await findMemberById(slack, user);
  if (!member) {
    throw new HttpError(
      403,
      "Only a full member of this Slack, with a confirmed address, can decide here.",
    );
  }
  const { job, ...target } = asked;
  const caller = await authenticateCaller({ email: member.email, email_verified: true });
  await commandHandlers.decisions(caller, job, { decision, ...target });
}

const isRefusal = (error: unknown): error is Error =>
  error instanceof InvalidInputError || (error instanceof HttpError && error.status < 500);

async function handleRecord({ body, attributes }: SQSRecord): Promise<void> {
  const click = Click.parse(JSON.parse(body));
  const { job } = click.asked;
  logger.appendKeys({ job, user: click.user });
  const settings = await readSlackSettings();
  if (!settings)
    throw new Error("Cannot process the click: Slack was disabled after it was queued");
  const slack = createSlackClient(settings);

  async function notifyUser(subject: string, lead: string): Promise<void> {
    try {
      await slack.chat.postMessage({
        channel: click.user,
        ...buildSlackMessage({ job, subject, lead }),
      });
    } catch (error) {
      if (!getSlackErrorCode(error)) throw error;
      logger.warn("Slack rejected chat.postMessage for this user", { error });
    }
  }

  try {
    await submitClickDecision(slack, click);
  } catch (error) {
    if (isRefusal(error)) return notifyUser("Your click did not count", error.message);
    const attempt = Number(attributes.ApproximateReceiveCount);
    if (attempt === 1) {
      await notifyUser(
        "Your click has not counted yet",
        "It will be tried again, or you can open the request and decide there.",
      );
    } else if (attempt === MAX_CLICK_ATTEMPTS) {
      await notifyUser("Your click did not count", "Open the request and decide there.");
    }
    throw error;
  }
}

export async function consumeClickQueue({ Records }: SQSEvent): Promise<void> {
  for (const record of Records) await handleRecord(record);
}

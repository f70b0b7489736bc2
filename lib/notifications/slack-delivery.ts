// Sends notifications as Slack messages. It loads Slack's client, so it is imported lazily.
import { storedApprovalPayload } from "../../contracts/job/stored-types.ts";
import type { Person } from "../../contracts/workspace/tables.ts";
import { listWaivedFindings } from "../purchasing/approval/verdict.ts";
import { formatReport } from "../purchasing/request/format.ts";
import {
  buildApprovalPayload,
  buildJobTitle,
  type CurrentContext,
  getApprovalChain,
} from "../purchasing/request/selectors.ts";
import type { Job } from "../purchasing/request/state.ts";
import { buildJobReport } from "../purchasing/request/view.ts";
import { type DeliveryOutcome, PostedSlackMessage } from "../stores/deliveries.ts";
import type { Notification } from "./notifications.ts";
import {
  buildApproveButton,
  buildRejectButton,
  buildSlackMessage,
  isWithinMessageLimit,
  type SlackMessage,
} from "./slack/blocks.ts";
import { createSlackClient, findMemberByEmail, getSlackErrorCode } from "./slack/client.ts";
import type { SlackSettings } from "./slack/settings.ts";
import { buildJobNotification, formatBaseNet } from "./templates.ts";

/** Offers Approve only if the message shows the whole draft and approval needs no comment. */
function buildNotificationMessage(
  notification: Notification,
  job: Job,
  context: CurrentContext,
): SlackMessage {
  const { subject, lead, text } = buildJobNotification(notification, job, context);
  const summary = { job: job.id, subject, lead };
  if (notification.kind !== "sign") return buildSlackMessage({ ...summary, text });

  const step = getApprovalChain(job).signedBy.length + 1;
  const target = {
    job: job.id,
    revision: job.revision,
    step,
    seal: storedApprovalPayload.computeStableDigest(buildApprovalPayload(job)),
  };
  const buildRejectOnlyMessage = (reason: string, text: string): SlackMessage =>
    buildSlackMessage({ ...summary, lead: `${lead} ${reason}, so open it to approve.`, text }, [
      buildRejectButton(target),
    ]);

  const report = buildJobReport(job, context);
  const fullText = formatReport(report, context.workspace);
  if (!isWithinMessageLimit(fullText)) {
    const textWithoutDrafts = formatReport({ ...report, drafts: [] }, context.workspace);
    return buildRejectOnlyMessage("The draft is too long to show here", textWithoutDrafts);
  }
  if (job.verdict && listWaivedFindings(job.verdict).length > 0) {
    return buildRejectOnlyMessage("Approving sets a rule aside and needs a comment", fullText);
  }
  return buildSlackMessage({ ...summary, text: fullText }, [
    buildApproveButton(target),
    buildRejectButton(target),
  ]);
}

/** Sends `notification` as a direct message, if `recipient` is a member of the company's Slack. */
export async function postNotification(
  settings: SlackSettings,
  notification: Notification,
  recipient: Person,
  job: Job,
  context: CurrentContext,
): Promise<DeliveryOutcome> {
  const slack = createSlackClient(settings);
  const member = await findMemberByEmail(slack, recipient.email);
  if (!member)
    return { status: "skipped", error: "No full member of Slack has confirmed this address." };
  const { channel, ts } = await slack.chat.postMessage({
    channel: member.id,
    ...buildNotificationMessage(notification, job, context),
  });
  if (notification.kind !== "sign") return { status: "sent" };
  const about = `${buildJobTitle(job)}, ${formatBaseNet(job, context)}`;
  return {
    status: "sent",
    posted: PostedSlackMessage.parse({ channel, ts, about, heard: job.inputs.length }),
  };
}

/** Slack's error codes for a message that was deleted or can never be updated. */
const PERMANENT_UPDATE_ERRORS = [
  "message_not_found",
  "channel_not_found",
  "cant_update_message",
  "edit_window_closed",
];

/** Replaces an approval request's text with `closingText`, and removes every button except Open. */
export async function closeApprovalMessage(
  settings: SlackSettings,
  job: string,
  { channel, ts, about }: PostedSlackMessage,
  closingText: string,
): Promise<DeliveryOutcome> {
  try {
    await createSlackClient(settings).chat.update({
      channel,
      ts,
      ...buildSlackMessage({ job, subject: about, lead: closingText }),
    });
    return { status: "sent" };
  } catch (error) {
    if (!PERMANENT_UPDATE_ERRORS.includes(getSlackErrorCode(error) ?? "")) throw error;
    return {
      status: "skipped",
      error: `Slack can't change the message: ${getSlackErrorCode(error)}.`,
    };
  }
}

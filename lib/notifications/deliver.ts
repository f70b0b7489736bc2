// Sends, records and retries notifications in the same way on every channel.
import type { Person } from "../../contracts/workspace/tables.ts";
import { loadCurrentContext } from "../application/current-context.ts";
import { applyUnreadInputs, loadJob } from "../application/requests/load-job.ts";
import { getPeopleById } from "../purchasing/approval/approval-chain.ts";
import type { CurrentContext } from "../purchasing/request/selectors.ts";
import type { Job } from "../purchasing/request/state.ts";
import {
  type Delivery,
  type DeliveryOutcome,
  readDeliveries,
  recordDelivery,
} from "../stores/deliveries.ts";
import { sendNotificationMail } from "./mail.ts";
import { formatClosingText, listNotifications, type Notification } from "./notifications.ts";
import { readSlackSettings } from "./slack/settings.ts";
import { NO_ADDRESS } from "./supplier-mail.ts";
import { buildJobNotification } from "./templates.ts";

/** Resolves to `undefined` if the company does not use the channel. */
type AttemptResult = Promise<DeliveryOutcome | undefined>;

/** One message for one person on one channel. */
interface DeliveryAttempt extends Pick<Delivery, "notice" | "person" | "channel"> {
  sendMessage: () => AttemptResult;
}

const CHANNELS: Record<
  string,
  (
    notification: Notification,
    recipient: Person,
    job: Job,
    context: CurrentContext,
  ) => AttemptResult
> = {
  async mail(notification, recipient, job, context) {
    await sendNotificationMail(
      recipient.email,
      buildJobNotification(notification, job, context),
      context.workspace,
    );
    return { status: "sent" };
  },
  async slack(notification, recipient, job, context) {
    const settings = await readSlackSettings();
    return (
      settings &&
      (await import("./slack-delivery.ts")).postNotification(
        settings,
        notification,
        recipient,
        job,
        context,
      )
    );
  },
};

/**
 * Like `Promise.all`, but rejects only after all `promises` have settled, because Lambda freezes
 * pending work when the handler returns.
 */
export async function waitForAll(promises: Promise<void>[]): Promise<void> {
  await Promise.allSettled(promises);
  await Promise.all(promises);
}

/** Slack's rate-limit error carries `retryAfter`, in seconds. */
function toFailedOutcome(error: Error & { retryAfter?: number }): DeliveryOutcome {
  const { retryAfter } = error;
  return {
    status: "failed",
    error: String(error).slice(0, 300).toWellFormed(),
    retryAt: retryAfter ? new Date(Date.now() + retryAfter * 1000).toISOString() : undefined,
  };
}

/**
 * `NO_ADDRESS` is not retried: a buyer is asked to send the order,
 * so a later retry could duplicate it.
 */
const shouldRetry = ({ status, error }: DeliveryOutcome): boolean =>
  status === "failed" && error !== NO_ADDRESS;

/**
 * Runs the `attempts` that are not yet done, concurrently and independently. A failure is recorded
 * where users can see it and then thrown, so that the queue retries the message.
 */
export function runDeliveryAttempts(
  jobId: string,
  attempts: DeliveryAttempt[],
  deliveries: Delivery[],
): Promise<void> {
  const at = new Date().toISOString();
  const runs = attempts.map(async ({ sendMessage, ...delivery }) => {
    const previousDelivery = deliveries.find(({ notice }) => notice === delivery.notice);
    if (previousDelivery && !shouldRetry(previousDelivery)) return;
    const { retryAt = at } = previousDelivery ?? {};
    if (retryAt > at)
      throw new Error(`Delivery ${delivery.notice} is rate limited until ${retryAt}`);
    const outcome = await sendMessage().catch(toFailedOutcome);
    if (outcome) await recordDelivery(jobId, { ...delivery, at, ...outcome });
    if (outcome && shouldRetry(outcome))
      throw new Error(`Delivery ${delivery.notice} failed: ${outcome.error}`);
  });
  return waitForAll(runs);
}

/** Sends the `notifications` for the job's current state that have not been delivered yet. */
export async function deliverNotifications(
  job: Job,
  context: CurrentContext,
  notifications = listNotifications(job, context),
): Promise<void> {
  const attempts = notifications.flatMap((notification) => {
    const recipient = getPeopleById(context.workspace).get(notification.person);
    if (!recipient) return [];
    return Object.entries(CHANNELS).map(([channel, sendOnChannel]) => ({
      notice: `${notification.id}/${channel}/${recipient.id}`,
      person: recipient.id,
      channel,
      sendMessage: () => sendOnChannel(notification, recipient, job, context),
    }));
  });
  if (attempts.length > 0)
    await runDeliveryAttempts(job.id, attempts, await readDeliveries(job.id));
}

/** Replaces the buttons with the decision in each Slack message whose approval step is over. */
export async function closeDecidedMessages(jobId: string): Promise<void> {
  const settings = await readSlackSettings();
  if (!settings) return;
  const deliveries = await readDeliveries(jobId);
  if (!deliveries.some(({ posted }) => posted)) return;
  const [storedJob, { workspace }] = await Promise.all([loadJob(jobId), loadCurrentContext()]);
  const { inputs } = applyUnreadInputs(storedJob);
  const attempts = deliveries.flatMap(({ notice, person, channel, posted }) => {
    const closingText = posted && formatClosingText(inputs.slice(posted.heard), workspace);
    if (!closingText) return [];
    const sendMessage = async (): AttemptResult =>
      (await import("./slack-delivery.ts")).closeApprovalMessage(
        settings,
        jobId,
        posted,
        closingText,
      );
    return { notice: `closed/${notice}`, person, channel, sendMessage: sendMessage };
  });
  await runDeliveryAttempts(jobId, attempts, deliveries);
}

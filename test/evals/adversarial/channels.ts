// Renders a job on each user-facing channel.
import type { Product } from "./build.ts";

process.env.PUBLIC_URL = "https://countersign.example";

export async function renderChannels(product: Product, job: any, context: any) {
  const person = context.workspace.people.find(({ id }) => id === "buyer-1");
  const caller = { ...context, person, bundle: job.bundle };
  const notifications = product
    .listNotifications(job, context)
    .map((dueNotification) => product.buildJobNotification(dueNotification, job, context));
  const [notification] = notifications;
  const lines = (job.drafts ?? []).flatMap((draft) => draft.lines);
  return {
    page: String(await product.renderRequestPage(job, [], { form: {} }, caller)),
    mailHtml: String(await notification?.html),
    mailText: notification?.text,
    /** `text` is the only part of the message in which Slack interprets markup. */
    slack: notification && product.formatSlackMessage(notification).text,
    csv: product.writeTable([{ field: "description", kind: "text" }] as any, lines, {}),
  };
}

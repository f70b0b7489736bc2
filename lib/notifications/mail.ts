import { html } from "hono/html";
import type { HtmlEscapedString } from "hono/utils/html";
import type { DownloadFile } from "../../contracts/purchasing/documents.ts";
import { toSingleLine } from "../../contracts/single-line.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { requireEnv } from "../stores/environment.ts";

export type Html = HtmlEscapedString | Promise<HtmlEscapedString>;

/** A notification about one request. It has a single link, which has no side effects. */
export interface JobNotification {
  job: string;
  subject: string;
  /** One sentence that says what the reader should do. */
  lead: string;
  action: string;
  text?: string;
  html?: Html;
}

/** A notification that is not about a single request. It links to the console path `page`. */
export type SystemNotification = Omit<JobNotification, "job"> & { page: string };

export const buildRequestUrl = (jobId: string): string =>
  `${requireEnv("PUBLIC_URL")}/requests/${jobId}`;

const getNotificationUrl = (notification: JobNotification | SystemNotification): string =>
  "job" in notification
    ? buildRequestUrl(notification.job)
    : requireEnv("PUBLIC_URL") + notification.page;

/** Styles are inline, because mail clients drop style sheets. */
const renderMailLayout = (
  { subject, lead, action, html: body }: JobNotification | SystemNotification,
  caption: string,
  link: string,
): Html =>
  html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width" />
        <title>${toSingleLine(subject)}</title>
      </head>
      <body
        style="margin:0;padding:24px 12px;background:#f6f5f1;color:#1d2422;font:15px/1.5 system-ui,sans-serif"
      >
        <div
          style="max-width:620px;margin:auto;padding:24px;background:#fff;border:1px solid #e2e0d8;border-radius:10px;word-break:break-word"
        >
          <p style="margin:0;color:#5b6460;font-size:13px">${caption}</p>
          <h1 style="margin:4px 0 8px;font-size:20px;line-height:1.3">${toSingleLine(subject)}</h1>
          <p style="margin:0 0 16px">${toSingleLine(lead)}</p>
          <p style="margin:0 0 20px">
            <a
              href="${link}"
              style="display:inline-block;padding:10px 18px;background:#14594a;color:#fff;border-radius:6px;font-weight:600;text-decoration:none"
              >${action}</a
            >
          </p>
          ${body}
        </div>
      </body>
    </html>`;

interface MailMessage {
  from: string | undefined;
  to: string;
  subject: string;
  text: string;
  html?: string;
  attachments?: DownloadFile[];
}

/** Sends one message through SES. */
export async function sendMailMessage({
  from,
  to,
  subject,
  text,
  html,
  attachments,
}: MailMessage): Promise<void> {
  const toUtf8Content = (Data: string): { Data: string; Charset: string } => ({
    Data,
    Charset: "UTF-8",
  });
  const Simple = {
    Subject: toUtf8Content(toSingleLine(subject)),
    Body: {
      Text: toUtf8Content(`${text}\n`),
      Html: html === undefined ? undefined : toUtf8Content(html),
    },
    Attachments: attachments?.map(({ name, type, bytes }) => ({
      FileName: name,
      ContentType: type,
      RawContent: bytes,
      ContentDisposition: "ATTACHMENT" as const,
      // Without this, SES sends the attachment as 7-bit text.
      ContentTransferEncoding: "BASE64" as const,
    })),
  };
  const Destination = { ToAddresses: [to] };
  const { sendEmail } = await import("../aws/ses.ts");
  await sendEmail({ FromEmailAddress: from, Destination, Content: { Simple } });
}

/** Mails `notification` to an employee of the company. */
export async function sendNotificationMail(
  to: string,
  notification: JobNotification | SystemNotification,
  { settings }: Workspace,
): Promise<void> {
  const { subject, lead, action, text } = notification;
  const { name, email = `countersign@${to.split("@")[1]}` } = settings.company;
  const link = getNotificationUrl(notification);
  const [heading, caption] =
    "job" in notification
      ? [`Request ${notification.job}\n`, `${name} · request ${notification.job}`]
      : ["", name];
  // The link comes before any text that a user wrote.
  const plainText = [`${heading}${action}: ${link}`, toSingleLine(lead), text]
    .filter(Boolean)
    .join("\n\n");
  await sendMailMessage({
    from: email,
    to,
    subject,
    text: plainText,
    html: String(await renderMailLayout(notification, caption, link)),
  });
}

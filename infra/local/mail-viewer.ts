// Serves the mail that the stack has sent, as HTML pages and as JSON.
import { Hono } from "hono";
import { html } from "hono/html";
import { createProblemResponse } from "./gateway.ts";
import { type Html, renderLocalPage } from "./page.ts";
import type { Mail, Ses } from "./ses.ts";

const MAX_LISTED_MESSAGES = 200;

const renderInboxPage = (mail: Mail[]): Html =>
  renderLocalPage(
    "Mail",
    html`<p>
        No mail leaves this machine.
        ${mail.length > 0 ? "Everyone's is here, newest first." : "None has been sent yet."}
      </p>
      <div class="picks">
        ${mail.map(
          ({ id, subject, to, at, attachments }) =>
            html`<a href="/local/inbox/${id}"
              >${subject}<small
                >to ${to.join(", ")} ·
                ${new Date(at).toLocaleString()}${attachments.map(({ filename }) => ` · ${filename}`)}</small
              ></a
            >`,
        )}
      </div>`,
  );

/** Renders a message that has no HTML part. */
const renderTextMessagePage = ({ id, subject, to, text, attachments }: Mail): Html =>
  renderLocalPage(
    subject,
    html`<p>To ${to.join(", ")}</p>
      <p style="white-space: pre-wrap">${text}</p>
      <div class="picks">
        ${attachments.map(
          ({ filename, size }) =>
            html`<a href="/local/inbox/${id}/${encodeURIComponent(filename)}"
              >${filename}<small>${Math.ceil(size / 1000)} kB</small></a
            >`,
        )}
      </div>`,
  );

export function createMailViewerApp(ses: Ses): Hono {
  return new Hono()
    .get("/mail", (c) => c.json({ items: ses.listMail() }))
    .get("/inbox", (c) => c.html(renderInboxPage(ses.listRecentMail(MAX_LISTED_MESSAGES))))
    .get("/inbox/:id", (c) => {
      const mail = ses.findMail(c.req.param("id"));
      if (!mail) return createProblemResponse(c, 404, "There is no such message.");
      return c.html(mail.html || renderTextMessagePage(mail));
    })
    .get("/inbox/:id/:name", (c) => {
      const { id, name } = c.req.param();
      const attachment = ses.findMail(id)?.attachments.find(({ filename }) => filename === name);
      if (!attachment) return createProblemResponse(c, 404, "There is no such attachment.");
      return c.body(Buffer.from(attachment.content, "base64"), 200, {
        "Content-Type": attachment.contentType,
        "Content-Disposition": "attachment",
      });
    });
}

// Emulates SES with aws-ses-v2-local, and persists its mail across restarts.
import type { Server } from "node:http";
import { createRequire } from "node:module";
import type { DatabaseSync } from "node:sqlite";
import { buffer } from "node:stream/consumers";
import type { Listener } from "./loopback.ts";
import { QUOTAS } from "./quotas.ts";

const require = createRequire(import.meta.url);

export interface Mail {
  id: number;
  at: string;
  to: string[];
  subject: string;
  text: string;
  html: string;
  attachments: Attachment[];
}

interface Attachment {
  filename: string;
  contentType: string;
  /** In bytes. */
  size: number;
  /** In base64. */
  content: string;
}

interface SentEmail {
  destination: { to: string[] };
  subject: string;
  body: { text?: string; html?: string };
  attachments: Attachment[];
}

interface SendEmailRequest {
  /** To, Cc and Bcc. */
  Destination?: Record<string, string[]>;
}

/**
 * Attachments are already in base64,
 * so `requestBytes` approximates the size of the encoded message.
 */
function findQuotaViolation(
  { Destination = {} }: SendEmailRequest,
  requestBytes: number,
): string | undefined {
  const { message: maxBytes, recipients: maxRecipients } = QUOTAS.ses;
  if (requestBytes > maxBytes) return `The message is over ${maxBytes} bytes.`;
  const hasTooManyRecipients = Object.values(Destination).flat().length > maxRecipients;
  return hasTooManyRecipients ? `The message has over ${maxRecipients} recipients.` : undefined;
}

export class Ses {
  readonly #database: DatabaseSync;
  readonly #siteUrl: string;
  #server: Promise<Server> | undefined;

  constructor(database: DatabaseSync, siteUrl: string) {
    this.#database = database;
    this.#siteUrl = siteUrl;
    database.exec("CREATE TABLE IF NOT EXISTS mail (id INTEGER PRIMARY KEY, site TEXT, json TEXT)");
  }

  /** The emulator is slow to load, so it starts on the first message. */
  async #startEmulator(): Promise<Server> {
    // If `SMTP_TRANSPORT` is set, the emulator relays mail to a real server.
    delete process.env.SMTP_TRANSPORT;
    const server: Server = await require("aws-ses-v2-local").default({
      host: "127.0.0.1",
      port: 0,
    });
    // Only the request handler is needed.
    // The emulator's port would accept requests from any web page.
    return server.close();
  }

  readonly listener: Listener = async (request, response) => {
    // If the caller disconnects mid-request, no mail is sent.
    const rawBody = await buffer(request).catch(() => undefined);
    if (!rawBody) return;
    const body = (await new Response(rawBody).json().catch(() => ({}))) as SendEmailRequest;
    const message = findQuotaViolation(body, rawBody.length);
    if (message) {
      response
        .writeHead(400, { "X-Amzn-ErrorType": "BadRequestException" })
        .end(JSON.stringify({ message }));
      return;
    }
    const server = await (this.#server ??= this.#startEmulator());
    const sentEmails: SentEmail[] = require("aws-ses-v2-local/dist/store.js").getStoreReadonly()
      .emails;
    response.once("finish", () => {
      for (const { destination, subject, body, attachments } of sentEmails.splice(0)) {
        const mail = {
          at: new Date().toISOString(),
          to: destination.to,
          subject,
          text: body.text ?? "",
          html: body.html ?? "",
          attachments,
        };
        this.#database
          .prepare("INSERT INTO mail (site, json) VALUES (?, ?)")
          .run(this.#siteUrl, JSON.stringify(mail));
      }
    });
    server.emit("request", Object.assign(request, { body }), response);
  };

  /** Returns all mail, oldest first. */
  listMail(): Mail[] {
    return this.#selectMail("ORDER BY id");
  }

  /** Returns the latest `count` messages, newest first. */
  listRecentMail(count: number): Mail[] {
    return this.#selectMail("ORDER BY id DESC LIMIT ?", count);
  }

  findMail(id: string): Mail | undefined {
    return this.#selectMail("WHERE id = ?", id)[0];
  }

  /** Rewrites links to this run's URL, since the mail may have been sent from another port. */
  #selectMail(clause: string, ...values: (string | number)[]): Mail[] {
    const rows = this.#database.prepare(`SELECT * FROM mail ${clause}`).all(...values) as {
      id: number;
      site: string;
      json: string;
    }[];
    return rows.map(({ id, site, json }) => ({
      id,
      ...JSON.parse(json.replaceAll(`${site}/`, `${this.#siteUrl}/`)),
    }));
  }
}

// Builds Block Kit messages. Users' text goes only into rich text `text` elements, where Slack
// parses no markup, links or mentions.
import type { Button, KnownBlock, PlainTextElement, RichTextText } from "@slack/web-api";
import { toSingleLine } from "../../../contracts/single-line.ts";
import { buildRequestUrl, type JobNotification } from "../mail.ts";
import type { Click, DecisionTarget } from "./click.ts";

export interface SlackMessage {
  text: string;
  blocks: KnownBlock[];
  parse: "none";
  unfurl_links: false;
}

/** Slack's recommended message length, which is about 45 lines of a draft. */
const MAX_CHARACTERS = 4000;

export const isWithinMessageLimit = (text: string): boolean => text.length <= MAX_CHARACTERS;
const truncateText = (text: string): string =>
  isWithinMessageLimit(text) ? text : `${text.slice(0, MAX_CHARACTERS).toWellFormed()}…`;

const toPlainText = (text: string): PlainTextElement => ({ type: "plain_text", text });

const buildDecisionButton = (
  decision: Click["decision"],
  text: string,
  target: DecisionTarget,
): Button => ({
  type: "button",
  action_id: decision,
  text: toPlainText(text),
  value: JSON.stringify(target),
});

export const buildApproveButton = (target: DecisionTarget): Button => ({
  ...buildDecisionButton("approve", "Approve", target),
  style: "primary",
});

export const buildRejectButton = (target: DecisionTarget): Button => ({
  ...buildDecisionButton("reject", "Reject", target),
  style: "danger",
  confirm: {
    title: toPlainText("Reject this request?"),
    text: toPlainText("That ends it. To give a reason or send it back, open it instead."),
    confirm: toPlainText("Reject"),
    deny: toPlainText("Keep it"),
    style: "danger",
  },
});

/** An unindented line is a heading, so it is bold. */
const toRichTextLine = (line: string): RichTextText => ({
  type: "text",
  text: `${line}\n`,
  style: { bold: /^\S/.test(line) },
});

/** Slack does parse markup in the top-level `text`, which it shows in notifications. */
const escapeMarkup = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Builds a message from a notification's text, followed by `buttons` and an Open button. */
export function buildSlackMessage(
  { job, subject, lead, text }: Omit<JobNotification, "action">,
  buttons: Button[] = [],
): SlackMessage {
  const elements: RichTextText[] = [
    toRichTextLine(toSingleLine(subject)),
    { type: "text", text: `${truncateText(toSingleLine(lead))}\n` },
    ...(text ? ["", ...truncateText(text).split("\n")].map(toRichTextLine) : []),
  ];
  const openButton: Button = {
    type: "button",
    action_id: "open",
    text: toPlainText("Open"),
    url: buildRequestUrl(job),
  };
  return {
    text: escapeMarkup(toSingleLine(subject)),
    blocks: [
      { type: "rich_text", elements: [{ type: "rich_text_section", elements }] },
      { type: "actions", elements: [...buttons, openButton] },
      { type: "context", elements: [toPlainText(`Request ${job}`)] },
    ],
    parse: "none",
    unfurl_links: false,
  };
}

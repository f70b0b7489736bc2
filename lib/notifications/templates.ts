// Builds the subject, text and HTML of each kind of notification.
import { html } from "hono/html";
import type { Challenge } from "../../contracts/agents/contrarian.ts";
import type { DraftReport } from "../../contracts/api/views.ts";
import type { DraftLine, DraftOrder } from "../../contracts/purchasing/draft.ts";
import { toSingleLine } from "../../contracts/single-line.ts";
import { getPersonName } from "../purchasing/approval/approval-chain.ts";
import {
  appendNotes,
  formatLinePrice,
  formatLineQuantity,
  toLineParts,
} from "../purchasing/order/line-parts.ts";
import { formatChallenge, formatReport, OUTCOME_LABELS } from "../purchasing/request/format.ts";
import { listRoleMembers } from "../purchasing/request/permissions.ts";
import {
  buildJobTitle,
  type CurrentContext,
  findReassignmentTo,
  getStatusReason,
  isBuyerReviewHold,
  listCurrentSigners,
} from "../purchasing/request/selectors.ts";
import type { Job } from "../purchasing/request/state.ts";
import { buildJobReport } from "../purchasing/request/view.ts";
import { formatDecimal, formatMoney } from "../values/money.ts";
import type { Html, JobNotification } from "./mail.ts";
import type { Notification } from "./notifications.ts";
import { formatEndingText, formatErpRefusalText } from "./outcome-text.ts";

/**
 * The limit across all drafts, because mail clients clip long messages.
 * The console shows every line.
 */
const MAX_MAIL_LINES = 60;
const getMaxLinesPerDraft = (drafts: readonly DraftOrder[]): number =>
  Math.ceil(MAX_MAIL_LINES / drafts.length);

const CELL_STYLE = "padding:6px 0;border-top:1px solid #e2e0d8;vertical-align:top";
const AMOUNT_STYLE = "padding-left:12px;text-align:right;white-space:nowrap";
const HEADING_STYLE = "padding:20px 0 6px;vertical-align:bottom";
const MUTED_STYLE = "color:#5b6460;font-weight:400";

function renderLineRow(line: DraftLine): Html {
  const parts = toLineParts(line, "summary");
  const calculation = `${formatLineQuantity(parts)} × ${formatLinePrice(parts)}`;
  return html`<tr>
    <td style="${CELL_STYLE}">
      ${toSingleLine(appendNotes(parts.description, parts.itemNotes))}
      <div style="${MUTED_STYLE}">${toSingleLine(appendNotes(calculation, parts.lineNotes))}</div>
    </td>
    <td style="${CELL_STYLE};${AMOUNT_STYLE}">${parts.net}</td>
  </tr>`;
}

const renderTotalRow = (label: string, amount: string, style: string): Html =>
  html`<tr style="${style}">
    <td style="${CELL_STYLE}">${label}</td>
    <td style="${CELL_STYLE};${AMOUNT_STYLE}">${formatDecimal(amount)}</td>
  </tr>`;

const renderDraftRows = (
  { supplierName, currency, lines, net, tax, total }: DraftOrder,
  maxLines: number,
): Html =>
  html`<tbody>
    <tr>
      <th style="${HEADING_STYLE};text-align:left;font-size:15px">${toSingleLine(supplierName)}</th>
      <th style="${HEADING_STYLE};${AMOUNT_STYLE};${MUTED_STYLE}">${currency}</th>
    </tr>
    ${lines.slice(0, maxLines).map(renderLineRow)}
    ${
      lines.length > maxLines &&
      html`<tr>
        <td colspan="2" style="${CELL_STYLE}">…and ${lines.length - maxLines} more lines</td>
      </tr>`
    }
    ${renderTotalRow("Net", net, MUTED_STYLE)} ${renderTotalRow("Tax", tax, MUTED_STYLE)}
    ${renderTotalRow("Total", total, "font-weight:600")}
  </tbody>`;

function renderChallenge(challenge: Challenge): Html {
  const [heading, ...points] = formatChallenge(challenge);
  return html`<p style="margin:12px 0 0;${points.length > 0 ? "font-weight:600" : MUTED_STYLE}">
      ${heading}
    </p>
    ${points.map((point) => html`<p style="margin:6px 0">${toSingleLine(point)}</p>`)}`;
}

/** All drafts share one table, so that their amounts are aligned. */
const renderReport = ({ verdict, challenge, drafts, questions }: DraftReport): Html =>
  html`${verdict && html`<p style="margin:0"><b>Verdict: ${OUTCOME_LABELS[verdict.outcome]}</b></p>`}
    ${[
      ...(verdict?.findings.map(({ message }) => message) ?? []),
      ...questions.map(({ text }) => text),
    ].map(
      (remark) =>
        html`<p style="margin:6px 0;padding-left:10px;border-left:3px solid #c98a1b">
          ${toSingleLine(remark)}
        </p>`,
    )}
    ${challenge && renderChallenge(challenge)}
    <table
      style="width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums"
    >
      ${drafts.map((draft) => renderDraftRows(draft, getMaxLinesPerDraft(drafts)))}
    </table>`;

/**
 * Formats the net total in the company's currency,
 * which is the amount that approval limits apply to.
 */
export const formatBaseNet = (job: Job, { workspace }: CurrentContext): string =>
  formatMoney(job.baseNet ?? "0", workspace.settings.currency);

function buildSummary(
  { kind, person, detail = "" }: Notification,
  job: Job,
  context: CurrentContext,
): [subject: string, lead: string, action: string] {
  const { workspace } = context;
  const requester = getPersonName(job.requester, workspace);
  switch (kind) {
    case "sign": {
      const subject = {
        asked: "Please approve",
        reminded: "Reminder, please approve",
        escalated: "Overdue, please approve",
      }[job.stage];
      const absentSigner = listCurrentSigners(job, context).find(
        (signer) => signer.person === person,
      )?.for;
      const delegationNote = absentSigner
        ? ` You may sign for ${getPersonName(absentSigner, workspace)}.`
        : "";
      const reassignedBy = findReassignmentTo(person, job)?.by;
      const reassignmentNote = reassignedBy
        ? ` ${getPersonName(reassignedBy, workspace)} has reassigned this step to you.`
        : "";
      return [
        subject,
        `${requester} asks for ${formatBaseNet(job, context)} before tax. Nothing is ordered until it is signed.${delegationNote}${reassignmentNote}`,
        "Review and decide",
      ];
    }
    case "answer":
      return ["A question about your request", "Your request waits for your answer.", "Answer"];
    case "blocked":
      return [
        "Your request is held",
        "It can't go to its approvers as it stands.",
        "See the request",
      ];
    case "help":
      return [
        isBuyerReviewHold(job.hold) && job.stage === "reminded"
          ? "Reminder, a request needs a buyer"
          : "A request needs a buyer",
        `${requester}'s request can't go on. ${getStatusReason(job)}`,
        "See the request",
      ];
    case "ended":
      return [...formatEndingText(job, workspace), "See the request"];
    case "refused":
      return [
        ...formatErpRefusalText(job, listRoleMembers("buyer", workspace).includes(person)),
        "See the request",
      ];
    case "second":
      return ["A second person is needed", detail, "Review and decide"];
    case "unsent":
      return ["An order did not reach its supplier", detail, "See the request"];
  }
}

/** Builds the content of `notification`, for use on any channel. */
export function buildJobNotification(
  notification: Notification,
  job: Job,
  context: CurrentContext,
): JobNotification {
  const [subject, lead, action] = buildSummary(notification, job, context);
  const content = { job: job.id, subject: `${subject}: ${buildJobTitle(job)}`, lead, action };
  if (!["sign", "answer", "blocked"].includes(notification.kind)) return content;
  const report = buildJobReport(job, context);
  return {
    ...content,
    text: formatReport(report, context.workspace, getMaxLinesPerDraft(report.drafts)),
    html: renderReport(report),
  };
}

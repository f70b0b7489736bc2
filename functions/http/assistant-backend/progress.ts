import type { RequestProgress } from "../../../contracts/api/assistants.ts";
import { toSingleLine } from "../../../contracts/single-line.ts";
import { buildRequestUrl } from "../../../lib/notifications/mail.ts";
import { formatNameAlternatives, formatReport } from "../../../lib/purchasing/request/format.ts";
import type { CurrentContext } from "../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../lib/purchasing/request/state.ts";
import { buildRequestView } from "../../../lib/purchasing/request/view.ts";
import { formatMoney } from "../../../lib/values/money.ts";

/** The limit per draft in the text. The structured data includes every line. */
const MAX_TEXT_LINES = 20;

/** Returns a request's progress, as structured data and as text. */
export function buildRequestProgress(job: Job, context: CurrentContext): RequestProgress {
  const view = buildRequestView(job, context);
  const { id, status, reason, waitingOn, orders } = view;
  const url = buildRequestUrl(id);
  const statusLines = [
    `Request ${id}: ${status}`,
    ...(reason ? [reason] : []),
    ...(waitingOn.length > 0
      ? [`To be signed by ${formatNameAlternatives(waitingOn, context.workspace)}`]
      : []),
    ...orders.map(
      (order) => `${order.number}: ${order.status}, ${formatMoney(order.total, order.currency)}`,
    ),
    url,
  ];
  const report = formatReport(view, context.workspace, MAX_TEXT_LINES);
  return {
    ...view,
    url,
    text: `${statusLines.map(toSingleLine).join("\n")}\n\n${report}`.trimEnd(),
  };
}

import { html } from "hono/html";
import type { BudgetLine } from "../../../../contracts/job/events.ts";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { formatMoney, sumDecimals } from "../../../../lib/values/money.ts";
import { renderBar } from "./bar.ts";

function renderBudgetLine({ costCentre, amount, left }: BudgetLine, currency: string): Html {
  const isOverBudget = left.startsWith("-");
  return html`<div class="share">
    <b>${costCentre}</b>
    <span class="${isOverBudget && "block"}"
      >${formatMoney(left.replace("-", ""), currency)} ${isOverBudget ? "over" : "left"}</span
    >
    ${isOverBudget ? renderBar({ over: "1" }, "1") : renderBar({ reserved: amount }, sumDecimals([amount, left]).toFixed())}
    <small>after this request's ${formatMoney(amount, currency)}</small>
  </div>`;
}

/** Shows each cost centre's remaining budget as of the request's budget check. */
export const renderBudgetCard = (lines: BudgetLine[], { settings }: Workspace): Html | false =>
  lines.length > 0 &&
  html`<section class="card">
    <h2>Budget <small>when it was checked</small></h2>
    ${lines.map((line) => renderBudgetLine(line, settings.currency))}
  </section>`;

import { html } from "hono/html";
import type { BudgetView } from "../../../../contracts/api/views.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { formatMoney, sumDecimals } from "../../../../lib/values/money.ts";
import { renderBar } from "../components/bar.ts";
import { formatDate } from "../dates.ts";
import { renderHeading, renderLayout } from "./layout.ts";

function renderBudgetChart(budget: BudgetView, currency: string): Html {
  const { costCentre, from, until, amount, committed, reserved, available } = budget;
  const period = [from && `from ${formatDate(from)}`, until && `until ${formatDate(until)}`];
  const isOverBudget = available.startsWith("-");
  const barTotal = isOverBudget ? sumDecimals([committed, reserved]).toFixed() : amount;
  const figures = [
    ["committed", "Ordered", committed],
    ["reserved", "Reserved", reserved],
    isOverBudget ? ["over", "Over by", available.slice(1)] : ["available", "Left", available],
  ] as const;
  const summary = figures
    .map(([, label, value]) => `${label} ${formatMoney(value, currency)}`)
    .join(", ");
  return html`<section class="card">
    <h2>
      ${costCentre}
      <small>${formatMoney(amount, currency)} ${period.filter(Boolean).join(" ")}</small>
    </h2>
    ${renderBar({ committed, reserved }, barTotal, `${costCentre}: ${summary}`)}
    <dl class="legend">
      ${figures.map(
        ([kind, label, value]) =>
          html`<div class="${kind}">
            <dt>${label}</dt>
            <dd>${formatMoney(value, currency)}</dd>
          </div>`,
      )}
    </dl>
  </section>`;
}

export const renderBudgetsPage = (budgets: BudgetView[], caller: Caller): Html =>
  renderLayout(
    { title: "Budgets", path: "/budgets", caller },
    html`${renderHeading("Budgets", "/budgets.csv")}
      <p class="lead">Before tax. A request reserves its money while it waits to be signed.</p>
      ${budgets.map((budget) => renderBudgetChart(budget, caller.workspace.settings.currency))}
      ${budgets.length === 0 && html`<p class="card empty">No budget of yours applies today.</p>`}`,
  );

import { html } from "hono/html";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { SpendItem, SpendPage } from "../../../../lib/application/reports/spend.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { canViewAllJobs } from "../../../../lib/purchasing/request/permissions.ts";
import {
  formatDecimal,
  formatMoney,
  roundAmount,
  sumDecimals,
} from "../../../../lib/values/money.ts";
import { renderBar } from "../components/bar.ts";
import { formatDate } from "../dates.ts";
import { renderHeading, renderLayout, renderNextPageLink } from "./layout.ts";

interface Total {
  label: string;
  net: string;
}

/** Above this number of days, the chart groups by month. */
const MAX_DAILY_BARS = 14;

const sumBaseNet = (items: SpendItem[], currency: string): string =>
  roundAmount(sumDecimals(items.map(({ baseNet }) => baseNet)), currency);

const computeTotals = (
  items: SpendItem[],
  getLabel: (item: SpendItem) => string,
  currency: string,
): Total[] =>
  [...Map.groupBy(items, getLabel)].map(([label, group]) => ({
    label,
    net: sumBaseNet(group, currency),
  }));

/** Renders a table with a bar in each row, so that one element is both chart and figures. */
function renderChart(dimension: string, totals: Total[], currency: string): Html {
  const maxNet = String(Math.max(...totals.map(({ net }) => Number(net))));
  return html`<section class="card">
    <h2>By ${dimension.toLowerCase()}</h2>
    <table class="chart">
      <thead>
        <tr>
          <th>${dimension}</th>
          <th class="figure" colspan="2">Net, ${currency}</th>
        </tr>
      </thead>
      <tbody>
        ${totals.map(
          ({ label, net }) =>
            html`<tr>
              <th scope="row">${label}</th>
              <td>${renderBar({ committed: net }, maxNet)}</td>
              <td class="figure">${formatDecimal(net)}</td>
            </tr>`,
        )}
      </tbody>
    </table>
  </section>`;
}

function renderCharts({ items, days }: SpendPage, { person, workspace }: Caller): Html {
  const { currency } = workspace.settings;
  const [lastDay, firstDay = lastDay] = [days[0], days.at(-1)];
  if (!firstDay || !lastDay)
    return html`<p class="card empty">There are no requests to add up.</p>`;
  const byDay = computeTotals(items, ({ day }) => formatDate(day), currency);
  const byMonth = computeTotals(items, ({ day }) => formatDate(day).replace(/^\d+ /, ""), currency);
  const bySupplier = computeTotals(items, ({ supplier }) => supplier, currency).toSorted(
    (a, b) => Number(b.net) - Number(a.net),
  );
  return html`<p class="sum">
      ${formatMoney(sumBaseNet(items, currency), currency)} <small>ordered, before tax</small>
    </p>
    <p class="lead">
      From ${days.length} of ${canViewAllJobs(person) ? "the company's" : "your"} requests, made
      from ${formatDate(firstDay)} to ${formatDate(lastDay)}. A period's whole spend is under
      <a href="/budgets">Budgets</a>.
    </p>
    ${
      items.length > 0 && [
        renderChart("Supplier", bySupplier, currency),
        byDay.length > MAX_DAILY_BARS
          ? renderChart("Month", byMonth, currency)
          : renderChart("Day", byDay, currency),
      ]
    }`;
}

export const renderSpendPage = (spend: SpendPage, caller: Caller): Html =>
  renderLayout(
    { title: "Spend", path: "/spend", caller },
    html`${renderHeading("Recent spend")} ${renderCharts(spend, caller)}
    ${renderNextPageLink(spend.next, "Earlier requests")}`,
  );

import type { DraftLine } from "../../contracts/purchasing/draft.ts";
import type { OrderBookEntry } from "../stores/orders.ts";
import {
  allocateShares,
  applyPercentage,
  computeProRata,
  normalizeDecimal,
} from "../values/money.ts";

export interface AllocatedLine extends DraftLine {
  tax: string;
  /** The net amount in the company's currency, at the approved exchange rate. */
  baseNet?: string;
  /** The final net amount. It is set once the order is closed. */
  finalNet?: string;
}

/** Returns an order's lines, each with its share of the amounts that are computed per order. */
export function allocateOrderAmounts(
  { order, details: { draft } }: OrderBookEntry,
  baseCurrency: string,
): AllocatedLine[] {
  const { lines, currency, rate } = draft;
  const taxes = new Map(
    [...Map.groupBy(lines, (line) => normalizeDecimal(line.taxRate))].flatMap(
      ([percent, taxedLines]) =>
        allocateShares(taxedLines, currency, (net) => applyPercentage(net, percent)),
    ),
  );
  // Lines are ordered by cost centre, as they were when the budgets were charged.
  const linesByCostCentre = [...Map.groupBy(lines, (line) => line.costCentre).values()].flat();
  const baseNets = new Map(
    rate ? allocateShares(linesByCostCentre, baseCurrency, (net) => net.times(rate)) : [],
  );
  const finalNets = new Map(
    order.status === "closed"
      ? allocateShares(linesByCostCentre, currency, (net) =>
          computeProRata(net, order.net, draft.net, currency),
        )
      : [],
  );
  return lines.map((line) => ({
    ...line,
    tax: taxes.get(line) as string,
    baseNet: baseNets.get(line),
    finalNet: finalNets.get(line),
  }));
}

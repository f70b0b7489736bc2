// State transitions of an order book entry.
import type { NewOrder, Order, OrderKey } from "../../../contracts/purchasing/order.ts";
import type { OrderBookEntry } from "../../../lib/stores/orders.ts";
import { computeProRata, sumAmounts } from "../../../lib/values/money.ts";

export const buildOrderKey = ({ request, draft: { supplier, currency } }: NewOrder): OrderKey => ({
  request,
  supplier,
  currency,
});

/** Builds a placed entry with the approved amounts, which budgets and documents use. */
export function buildPlacedEntry(
  number: string,
  details: NewOrder,
  previousOrder?: Order,
  erp?: Order["erp"],
): OrderBookEntry {
  const { net, tax, total } = details.draft;
  const order: Order = {
    number,
    ...buildOrderKey(details),
    net,
    tax,
    total,
    status: "placed",
    placedAt: previousOrder?.placedAt ?? new Date().toISOString(),
    revision: details.revision,
    erp,
  };
  return { order, details };
}

export const toCancelledEntry = ({ order, details }: OrderBookEntry): OrderBookEntry => ({
  order: { ...order, status: "cancelled" },
  details,
});

/** Closes the entry at its final `net`, with the tax adjusted pro rata. */
export function toClosedEntry({ order, details }: OrderBookEntry, net: string): OrderBookEntry {
  const tax = computeProRata(order.tax, net, order.net, order.currency);
  return {
    order: { ...order, status: "closed", net, tax, total: sumAmounts([net, tax]) },
    details,
  };
}

import { HttpError } from "../../../contracts/api/http-error.ts";
import type { Page } from "../../../contracts/api/views.ts";
import type { Order } from "../../../contracts/purchasing/order.ts";
import { canViewAllJobs } from "../../purchasing/request/permissions.ts";
import {
  type ListedOrder,
  listOrderBook,
  listRequestOrders,
  type OrderBookEntry,
  readOrder,
} from "../../stores/orders.ts";
import type { Caller } from "../caller.ts";
import { loadAuthorizedJob } from "../requests/requests.ts";

/** Returns a page of the order book entries that the caller may view. */
export const listVisibleOrderEntries = (
  { person }: Caller,
  next?: string,
): Promise<Page<ListedOrder>> =>
  listOrderBook(canViewAllJobs(person) ? "all" : { person: person.id }, next);

/** Lists the orders of `request`, or without it all orders that the caller may view. */
export async function listOrders(
  caller: Caller,
  { request, next }: { request?: string; next?: string },
): Promise<Page<Order>> {
  if (request === undefined) {
    const page = await listVisibleOrderEntries(caller, next);
    return { ...page, items: page.items.map(({ order }) => order) };
  }
  await loadAuthorizedJob(caller, request);
  return { items: await listRequestOrders(request) };
}

/** Returns an order's book entry, or throws a 404. Callers must authorize against its request. */
export async function requireOrderEntry(number: string): Promise<OrderBookEntry> {
  const entry = await readOrder(number.slice(0, 100));
  if (!entry) throw new HttpError(404, "There is no such order.");
  return entry;
}

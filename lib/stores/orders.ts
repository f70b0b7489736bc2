// Claims on order numbers, and the order book. Only the ERP tool writes them.
import type { Page } from "../../contracts/api/views.ts";
import { toCanonicalJson } from "../../contracts/digest.ts";
import type { NewOrder, Order, OrderKey } from "../../contracts/purchasing/order.ts";
import { OrderClaimV1, OrderDetailsV1, OrderV1 } from "../../contracts/storage/format-1/orders.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import type { ErpSettings } from "../../contracts/workspace/erp.ts";
import { decodeRowBody, encodeRowBody, hasRowBody } from "./row-body.ts";
import {
  getRow,
  getRows,
  incrementCounter,
  IS_NEW,
  isNewOr,
  putRow,
  queryAllRows,
  queryRows,
  type Row,
} from "./table.ts";

const BOOK_PARTITION = "book";
const PAGE_SIZE = 100;

const buildClaimKey = ({ request, supplier, currency }: OrderKey): Row => ({
  shelf: `request/${request}`,
  key: `${currency}/${supplier}`,
});

const storedOrder = defineStoredType("order", OrderV1).bindTo<Order>();
const storedDetails = defineStoredType("order details", OrderDetailsV1).bindTo<NewOrder>();
const storedClaim = defineStoredType("order claim", OrderClaimV1).bindTo<Omit<OrderClaim, "key">>();

const toOrder = (row: Row): Order => storedOrder.fromRow(row);

/** Numbers increase and are never reused. A race between two attempts leaves a harmless gap. */
async function allocateOrderNumber(): Promise<string> {
  const issuedCount = await incrementCounter(
    "orders",
    { shelf: "counter", key: "order" },
    "issued",
  );
  return `PO-${String(issuedCount).padStart(8, "0")}`;
}

/** The only purchase in an external ERP that may be confirmed for an order, and its source data. */
export interface CandidatePurchase {
  erp: ErpSettings;
  id: string;
  details: NewOrder;
}

export interface OrderClaim {
  key: OrderKey;
  number: string;
  /** Incremented on every write, so that an attempt that read an earlier version can't write. */
  version: number;
  candidate?: CandidatePurchase;
}

export async function readClaim(key: OrderKey): Promise<OrderClaim | undefined> {
  const row = await getRow("orders", buildClaimKey(key));
  if (!row) return undefined;
  const candidate: unknown = hasRowBody(row) ? JSON.parse(await decodeRowBody(row)) : undefined;
  return { key, ...storedClaim.fromRow({ ...row, candidate }) };
}

/** Returns the claim for `key`, creating it if needed. Every attempt gets the same order number. */
export async function claimOrder(key: OrderKey): Promise<OrderClaim> {
  const existingClaim = await readClaim(key);
  if (existingClaim) return existingClaim;
  const newClaim = { number: await allocateOrderNumber(), version: 0 };
  return (await putRow("orders", { ...buildClaimKey(key), ...storedClaim.toRow(newClaim) }, IS_NEW))
    ? { key, ...newClaim }
    : claimOrder(key);
}

/** Writes the claim's next version. Returns false if it has changed since it was read. */
export async function updateClaim({ key, ...claim }: OrderClaim): Promise<boolean> {
  const { version } = claim;
  const { candidate, ...fields } = storedClaim.toRow({ ...claim, version: version + 1 });
  const body = candidate && (await encodeRowBody(toCanonicalJson(candidate), "orders"));
  const row = { ...buildClaimKey(key), ...fields, ...body };
  return putRow("orders", row, isNewOr("version", "=", version));
}

/** An order, and the details from which it was placed. */
export interface OrderBookEntry {
  order: Order;
  details: NewOrder;
}

/** Writes a new order, or replaces `previousOrder`. Returns false if the stored order differs. */
export async function writeOrder(
  { order, details }: OrderBookEntry,
  previousOrder?: Order,
): Promise<boolean> {
  const key = order.number;
  const formatState = ({ revision, status }: Order): string => `${revision} ${status}`;
  const row = {
    shelf: BOOK_PARTITION,
    key,
    ...storedOrder.toRow(order),
    state: formatState(order),
    // The body is versioned apart from the row. No `detailsFormat` means format 1.
    ...(storedDetails.format > 1 && { detailsFormat: storedDetails.format }),
    ...(await encodeRowBody(toCanonicalJson(storedDetails.write(details)), "orders")),
  };
  // Write the per-person index rows first, so that a stored order is never missing from a list.
  const people = new Set(
    previousOrder?.revision === order.revision ? [] : [details.requester, ...details.signers],
  );
  await Promise.all(
    [...people].map((person) =>
      putRow("orders", { shelf: `person/${person}`, key, number: key }, IS_NEW),
    ),
  );
  return putRow(
    "orders",
    row,
    previousOrder ? isNewOr("state", "=", formatState(previousOrder)) : IS_NEW,
  );
}

const loadBookEntry = async (row: Row): Promise<OrderBookEntry> => ({
  order: toOrder(row),
  details: storedDetails.read(JSON.parse(await decodeRowBody(row)), row.detailsFormat ?? 1),
});

export async function readOrder(number: string): Promise<OrderBookEntry | undefined> {
  const row = await getRow("orders", { shelf: BOOK_PARTITION, key: number });
  return row && loadBookEntry(row);
}

const getReferencedRows = (pointers: readonly Row[]): Promise<Row[]> =>
  getRows(
    "orders",
    pointers.map(({ number }) => ({ shelf: BOOK_PARTITION, key: number })),
  );

/** A listed order. Its details may be in S3, so they are loaded on demand. */
export interface ListedOrder {
  order: Order;
  loadEntry(): Promise<OrderBookEntry>;
}

/** Lists all orders, or one person's, newest first. */
export async function listOrderBook(
  scope: { person: string } | "all",
  cursor?: string,
): Promise<Page<ListedOrder>> {
  const partitionKey = scope === "all" ? BOOK_PARTITION : `person/${scope.person}`;
  const { items, next } = await queryRows("orders", partitionKey, {
    newestFirst: true,
    limit: PAGE_SIZE,
    next: cursor,
  });
  const rows = scope === "all" ? items : await getReferencedRows(items);
  return {
    items: rows.map((row) => ({ order: toOrder(row), loadEntry: () => loadBookEntry(row) })),
    next,
  };
}

/** Lists a request's orders, sorted by number. */
export async function listRequestOrders(requestId: string): Promise<Order[]> {
  const rows = await getReferencedRows(await queryAllRows("orders", `request/${requestId}`));
  return rows.map(toOrder).toSorted((a, b) => a.number.localeCompare(b.number));
}

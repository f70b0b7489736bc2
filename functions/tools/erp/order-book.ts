// The ERP tool's operations. Each is idempotent and returns the order as the order book stores it.
import { computeDigest } from "../../../contracts/digest.ts";
import {
  type ErpResponse,
  type NewOrder,
  type Order,
  type OrderKey,
  type SupplierLookup,
} from "../../../contracts/purchasing/order.ts";
import { claimOrder, readClaim, readOrder, writeOrder } from "../../../lib/stores/orders.ts";
import { ErpRefusalError, ManualActionRequiredError } from "./adapter.ts";
import { connectToErp } from "./connect.ts";
import { buildOrderKey, toClosedEntry } from "./entries.ts";
import { cancelPlacement, type CompanyConfig, type OrderState, placeOrder } from "./placement.ts";
import { toErpSupplier } from "./purchase.ts";

const ORDER_CLOSED_MESSAGE = "It is closed.";

async function readOrderState(key: OrderKey): Promise<OrderState | undefined> {
  const claim = await readClaim(key);
  return claim && { claim, entry: await readOrder(claim.number) };
}

/** Awaits `operation` and returns its refusal or hold, if any. Other errors are rethrown. */
async function captureBlocker(operation: Promise<unknown>): Promise<ErpResponse | undefined> {
  try {
    await operation;
    return undefined;
  } catch (error) {
    if (error instanceof ErpRefusalError) return { refused: error.message };
    if (error instanceof ManualActionRequiredError) return { held: error.message };
    throw error;
  }
}

const readOrderByKey = async (key: OrderKey): Promise<Order | undefined> =>
  (await readOrderState(key))?.entry?.order;

/** Returns `{}` if the ERP has the supplier. The embedded order book accepts every supplier. */
export async function findSupplier(
  lookup: SupplierLookup,
  company: CompanyConfig,
): Promise<ErpResponse> {
  const { erp } = await company.loadSettings();
  if (!erp) return {};
  const supplierSearch = connectToErp(erp, company.readSecret).then((client) =>
    client.findSupplier(toErpSupplier(erp, lookup)),
  );
  return (await captureBlocker(supplierSearch)) ?? {};
}

/** Creates exactly one order, however often it is called and wherever an earlier call failed. */
export async function createOrder(details: NewOrder, company: CompanyConfig): Promise<ErpResponse> {
  const claim = await claimOrder(buildOrderKey(details));
  const existingEntry = await readOrder(claim.number);
  const blocker = !existingEntry && (await captureBlocker(placeOrder({ claim }, details, company)));
  if (blocker) return blocker;
  const entry = existingEntry ?? (await readOrder(claim.number));
  if (computeDigest(entry?.details.draft) !== computeDigest(details.draft))
    return { refused: `${claim.number} was placed from a different draft.` };
  return { order: entry?.order };
}

/** Replaces the order with `details`, unless it is closed or already at that revision or later. */
export async function amendOrder(details: NewOrder, company: CompanyConfig): Promise<ErpResponse> {
  const orderState = await readOrderState(buildOrderKey(details));
  const previousOrder = orderState?.entry?.order;
  if (!previousOrder || previousOrder.revision >= details.revision) return { order: previousOrder };
  if (previousOrder.status === "closed")
    return { order: previousOrder, refused: ORDER_CLOSED_MESSAGE };

  const blocker = await captureBlocker(placeOrder(orderState, details, company));
  if (!blocker) return amendOrder(details, company);
  const order = await readOrderByKey(buildOrderKey(details));
  // A refusal would imply that the previous order is still valid, so the result is a hold.
  return order?.status === "cancelled"
    ? {
        held: `${order.number} is cancelled, and not yet replaced. ${blocker.refused ?? blocker.held}`,
      }
    : { order, ...blocker };
}

export async function cancelOrder(key: OrderKey, company: CompanyConfig): Promise<ErpResponse> {
  const orderState = await readOrderState(key);
  const previousOrder = orderState?.entry?.order;
  if (!orderState) return {};
  if (previousOrder?.status === "closed")
    return { order: previousOrder, refused: ORDER_CLOSED_MESSAGE };

  const blocker = await captureBlocker(cancelPlacement(orderState, company));
  const order = await readOrderByKey(key);
  const isDone = blocker || !order || order.status === "cancelled";
  return isDone ? { order, ...blocker } : cancelOrder(key, company);
}

/** Updates only the order book, because an external ERP has its own receipts and invoices. */
export async function closeOrder(receipt: OrderKey & { net: string }): Promise<ErpResponse> {
  const { net, ...key } = receipt;
  const entry = (await readOrderState(key))?.entry;
  if (entry?.order.status !== "placed") return { order: entry?.order };
  const closedEntry = toClosedEntry(entry, net);
  return (await writeOrder(closedEntry, entry.order))
    ? { order: closedEntry.order }
    : closeOrder(receipt);
}

// Mails new, amended and cancelled orders to their suppliers.
import type { Order } from "../../contracts/purchasing/order.ts";
import type { StoredJob } from "../application/requests/load-job.ts";
import { loadPurchaseOrder } from "../documents/load-purchase-order.ts";
import { listRoleMembers } from "../purchasing/request/permissions.ts";
import type { CurrentContext } from "../purchasing/request/selectors.ts";
import { type Delivery, type DeliveryOutcome, readDeliveries } from "../stores/deliveries.ts";
import { type OrderBookEntry, readOrder } from "../stores/orders.ts";
import { deliverNotifications, runDeliveryAttempts, waitForAll } from "./deliver.ts";
import type { Notification } from "./notifications.ts";
import { NO_ADDRESS, sendOrderToSupplier } from "./supplier-mail.ts";

const buildVersionKey = ({ number, revision, status }: Order): string =>
  `order/${number}/${revision}/${status}`;

/**
 * Mails one version of an order once.
 * Notifies buyers if the supplier has no address, or if sending fails twice.
 */
async function deliverOrder(
  entry: OrderBookEntry,
  { job, history }: StoredJob,
  context: CurrentContext,
  deliveries: Delivery[],
): Promise<void> {
  const { order, details } = entry;
  const versionKey = buildVersionKey(order);
  const supplierName = details.draft.supplierName;
  const notifyBuyers = (reason: string): Promise<void> => {
    const subject =
      order.status === "cancelled" ? `The cancellation of ${order.number}` : order.number;
    const detail = `${subject} was not mailed to ${supplierName}. ${reason}`;
    const id = `unsent/${versionKey}`;
    const notifications = listRoleMembers("buyer", context.workspace).map(
      (buyer): Notification => ({
        id,
        kind: "unsent",
        person: buyer,
        detail,
      }),
    );
    return deliverNotifications(job, context, notifications);
  };
  const attemptDelivery = async (): Promise<DeliveryOutcome> =>
    // The skip is recorded, so enabling `mailToSupplier` never sends earlier orders.
    context.workspace.settings.orders.mailToSupplier
      ? sendOrderToSupplier(await loadPurchaseOrder(entry, history, context))
      : { status: "skipped", error: "orders.mailToSupplier is off." };

  await runDeliveryAttempts(
    job.id,
    [{ notice: versionKey, person: supplierName, channel: "mail", sendMessage: attemptDelivery }],
    deliveries,
  ).finally(async () => {
    if (!context.workspace.settings.orders.mailToSupplier) return;
    const isThisVersion = (delivery: Delivery): boolean => delivery.notice === versionKey;
    const { status, error } = (await readDeliveries(job.id)).find(isThisVersion) ?? {};
    if (error === NO_ADDRESS) await notifyBuyers(`${error} Please send them its PDF yourself.`);
    else if (status === "failed" && deliveries.some(isThisVersion))
      await notifyBuyers(
        `${error} It is tried for two hours. After that, send them its PDF yourself.`,
      );
  });
}

/** Mails each supplier the current version of its order, unless it was already delivered. */
export async function deliverOrders(storedJob: StoredJob, context: CurrentContext): Promise<void> {
  const { id, orders } = storedJob.job;
  if (orders.length === 0) return;
  const deliveries = await readDeliveries(id);
  const attempts: Promise<void>[] = [];
  for (const { number } of orders) {
    const entry = await readOrder(number);
    if (!entry || entry.order.status === "closed") continue;
    attempts.push(deliverOrder(entry, storedJob, context, deliveries));
    // Orders are sent serially: each is recorded before the next PDF is rendered,
    // so a timeout loses nothing.
    await Promise.allSettled(attempts.slice(-1));
  }
  await waitForAll(attempts);
}

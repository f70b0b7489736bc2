import type { ChainedRecord } from "../../contracts/job/events.ts";
import type { CurrentContext } from "../purchasing/request/selectors.ts";
import type { OrderBookEntry } from "../stores/orders.ts";
import { readSnapshot } from "../stores/workspace.ts";
import { buildPurchaseOrder, type PurchaseOrder } from "./purchase-order.ts";

/**
 * Combines the order in `entry` with its revision number, issue time and terms, which come from the
 * request's `history`.
 */
export async function loadPurchaseOrder(
  entry: OrderBookEntry,
  history: readonly ChainedRecord[],
  { workspace, now }: CurrentContext,
): Promise<PurchaseOrder> {
  const { number, revision, status } = entry.order;
  let snapshotId = "";
  const versions = history.flatMap(({ at, events }) =>
    events.flatMap((event) => {
      if ("bundle" in event) snapshotId = event.bundle;
      return "order" in event && event.order?.number === number
        ? [{ ...event.order, at, bundle: snapshotId }]
        : [];
    }),
  );
  const earlierRevisions = new Set(
    versions.map((version) => version.revision).filter((version) => version < revision),
  );
  const currentVersions = versions.filter((version) => version.revision === revision);
  // The order book can briefly be ahead of `history`, so `at` defaults to `now`.
  const { at = now } =
    currentVersions.find((version) => status !== "cancelled" || version.status === status) ?? {};
  const { settings } = await readSnapshot(currentVersions[0]?.bundle ?? snapshotId);
  const issue = { revision: earlierRevisions.size + 1, at, terms: settings.orders };
  return buildPurchaseOrder(entry, issue, workspace);
}

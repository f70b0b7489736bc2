import type { DownloadFile } from "../../../contracts/purchasing/documents.ts";
import { ORDER_RENDERERS } from "../../documents/formats.ts";
import { loadPurchaseOrder } from "../../documents/load-purchase-order.ts";
import type { Caller } from "../caller.ts";
import { loadAuthorizedJob } from "../requests/requests.ts";
import { requireOrderEntry } from "./orders.ts";

/** Renders an order's current state as a file, if the caller may view its request. */
export async function buildOrderDocument(
  caller: Caller,
  number: string,
  format: keyof typeof ORDER_RENDERERS,
): Promise<DownloadFile> {
  const entry = await requireOrderEntry(number);
  const { history } = await loadAuthorizedJob(caller, entry.order.request);
  return ORDER_RENDERERS[format](await loadPurchaseOrder(entry, history, caller));
}

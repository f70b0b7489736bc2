// The mail to a supplier. It contains no link, and nothing from the request except the order.
import { ORDER_RENDERERS } from "../documents/formats.ts";
import type { PurchaseOrder } from "../documents/purchase-order.ts";
import type { DeliveryOutcome } from "../stores/deliveries.ts";
import { formatMoney } from "../values/money.ts";
import { sendMailMessage } from "./mail.ts";

export const NO_ADDRESS = "suppliers.csv has no e-mail address for this supplier.";

function formatSubject({ number, status, revision, buyer }: PurchaseOrder): string {
  if (status === "cancelled") return `Cancelled: purchase order ${number} from ${buyer.name}`;
  return revision > 1
    ? `Amended: purchase order ${number}, revision ${revision}, from ${buyer.name}`
    : `Purchase order ${number} from ${buyer.name}`;
}

function formatBody(order: PurchaseOrder): string {
  const { number, buyer, seller, currency, neededBy, caution } = order;
  const terms = [
    `Total: ${formatMoney(order.total, currency)}, of which ${formatMoney(order.tax, currency)} is tax`,
    ...(neededBy ? [`Needed by: ${neededBy}`] : []),
    `Please quote ${number} on every delivery note and invoice.`,
  ];
  return [
    `To ${seller.name}`,
    caution ?? `Please supply our order ${number}. If you already have it, this is only a copy.`,
    ...(order.status === "placed" ? [terms.join("\n")] : []),
    "It is attached as a PDF and, for your order system, as UBL.",
    [buyer.name, ...buyer.address, `Our reference: ${order.request}`].join("\n"),
  ].join("\n\n");
}

/** Sends an order, or its amendment or cancellation, to the address in suppliers.csv. */
export async function sendOrderToSupplier(order: PurchaseOrder): Promise<DeliveryOutcome> {
  const { buyer, seller } = order;
  if (!seller.email) return { status: "failed", error: NO_ADDRESS };
  await sendMailMessage({
    from: buyer.email,
    to: seller.email,
    subject: formatSubject(order),
    text: formatBody(order),
    attachments: [await ORDER_RENDERERS.pdf(order), await ORDER_RENDERERS.ubl(order)],
  });
  return { status: "sent" };
}

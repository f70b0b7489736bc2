import { DOWNLOAD_ROUTES, type DownloadFile } from "../../contracts/purchasing/documents.ts";
import type { PurchaseOrder } from "./purchase-order.ts";

/** The base name is unique to each version of an order. */
const buildBaseName = ({ number, revision, status }: PurchaseOrder): string =>
  [number, revision > 1 && `rev${revision}`, status !== "placed" && status]
    .filter(Boolean)
    .join("-");

/** Renders an order as a file, by format. Each format's library is loaded on first use. */
export const ORDER_RENDERERS = {
  pdf: async (order) => ({
    name: `${buildBaseName(order)}.pdf`,
    type: DOWNLOAD_ROUTES.getOrderPdf.type,
    bytes: await (await import("./pdf.ts")).renderOrderPdf(order),
  }),
  ubl: async (order) => ({
    name: `${buildBaseName(order)}.xml`,
    type: DOWNLOAD_ROUTES.getOrderUbl.type,
    bytes: Buffer.from((await import("./ubl.ts")).renderOrderUbl(order)),
  }),
} satisfies Record<string, (order: PurchaseOrder) => Promise<DownloadFile>>;

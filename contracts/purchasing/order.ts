// Placed orders, and the tasks that create and change them.
import * as z from "zod";
import { Amount, Currency, IsoDate, Name, Timestamp } from "../values.ts";
import { ApprovalPayload, DraftOrder } from "./draft.ts";

export const ErpSystem = z.enum(["tryton", "erpnext", "odoo", "mcp"]);

/** An order as lists show it. */
export const Order = z.strictObject({
  number: z.string(),
  request: z.string(),
  supplier: Name,
  currency: Currency,
  net: Amount,
  tax: Amount,
  total: Amount,
  status: z.enum(["placed", "closed", "cancelled"]),
  placedAt: Timestamp,
  /** The request revision from which the order was last placed or amended. */
  revision: z.int(),
  /** The order's id, name and total in an external ERP. Absent for the embedded order book. */
  erp: z
    .strictObject({ system: ErpSystem, id: z.string(), name: z.string(), total: Amount })
    .optional(),
});
export type Order = z.infer<typeof Order>;

/** A request has at most one order for each supplier and currency. */
export const OrderKey = Order.pick({ request: true, supplier: true, currency: true });
export type OrderKey = z.infer<typeof OrderKey>;

export const NewOrder = z.strictObject({
  request: z.string(),
  revision: z.int(),
  draft: DraftOrder,
  requester: Name,
  signers: z.array(Name).min(1),
  neededBy: IsoDate.optional(),
});
export type NewOrder = z.infer<typeof NewOrder>;

/** The ERP's result: the `order`, or its own message in `refused`. Anything else is a tool failure. */
export const ErpResponse = z.strictObject({
  order: Order.optional(),
  refused: z.string().optional(),
  /** The outcome is indeterminate: a person must check the ERP before the step is retried. */
  held: z.string().optional(),
});
export type ErpResponse = z.infer<typeof ErpResponse>;

/** Identifies an order within one request. */
export const OrderSubject = OrderKey.omit({ request: true });
export type OrderSubject = z.infer<typeof OrderSubject>;

export const formatOrderSubject = ({ supplier, currency }: OrderSubject): string =>
  `${currency}/${supplier}`;

export const OrderTask = z.strictObject({
  draft: DraftOrder,
  /** The approval payload that the approvers signed. */
  seal: ApprovalPayload,
  neededBy: IsoDate.optional(),
});
export type OrderTask = z.infer<typeof OrderTask>;

/** With `seal`, an approved amendment removed the order. Without it, the request was cancelled. */
export const WithdrawTask = OrderSubject.extend({ seal: ApprovalPayload.optional() });
export type WithdrawTask = z.infer<typeof WithdrawTask>;

export const CloseTask = OrderSubject.extend({ net: Amount });
export type CloseTask = z.infer<typeof CloseTask>;

export const SupplierLookup = DraftOrder.pick({ supplier: true, supplierName: true });
export type SupplierLookup = z.infer<typeof SupplierLookup>;

/** `refused` is the reason that the ERP can't accept an order for `supplier`. */
export const SupplierLookupResult = z.strictObject({
  supplier: Name,
  refused: z.string().optional(),
});
export type SupplierLookupResult = z.infer<typeof SupplierLookupResult>;

/** The order's state after a requested change. `order` is absent if none was ever placed. */
export const OrderChange = OrderSubject.extend(ErpResponse.omit({ held: true }).shape);
export type OrderChange = z.infer<typeof OrderChange>;

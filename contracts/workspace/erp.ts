// The `erp` section of countersign.yaml, and the requests and responses common to all ERPs.
import * as z from "zod";
import { DraftLine } from "../purchasing/draft.ts";
import { ErpSystem } from "../purchasing/order.ts";
import { Amount, createTextSchema, Currency, Digest, IsoDate, Name, TaxRate } from "../values.ts";
import { ModelSpec } from "./models.ts";

/** Credentials are sent to this URL, so it must be https or loopback. */
export const ErpUrl = ModelSpec.shape.url.unwrap();

/** Builds the schema of a list that maps countersign's `keyFields` to the ERP's `name`. */
const createMappingSchema = <Ours extends z.ZodRawShape>(
  keyFields: Ours,
): z.ZodDefault<z.ZodArray<z.ZodObject<Ours & { name: typeof Name }, z.core.$strict>>> =>
  z.array(z.strictObject({ ...keyFields, name: Name })).default([]);

export const ErpSettings = z.strictObject({
  system: ErpSystem,
  url: ErpUrl,
  /** The ERP company that places the orders. Required only if the ERP has several. */
  company: Name.optional(),
  /** The Odoo database, if `url` serves several. */
  database: Name.optional(),
  /** ERPNext's precision for rates, if it exceeds the currency's. */
  priceDecimals: z.int().min(0).max(9).optional(),
  /** Pins a custom MCP server to a version, and to a digest of its tools' schemas. */
  pin: z.strictObject({ version: createTextSchema(100), schemas: Digest }).optional(),

  warehouse: Name.optional(),
  paymentTerms: Name.optional(),
  suppliers: createMappingSchema({ id: Name }),
  costCentres: createMappingSchema({ costCentre: Name }),
  taxes: createMappingSchema({ rate: TaxRate }),
  /** In `accounts` and `fallbackItems`, an entry without `category` is the default. */
  accounts: createMappingSchema({ category: Name.optional() }),
  fallbackItems: createMappingSchema({ category: Name.optional() }),
});
export type ErpSettings = z.infer<typeof ErpSettings>;

export const PurchaseLine = DraftLine.pick({
  description: true,
  quantity: true,
  unit: true,
  unitPrice: true,
  discount: true,
  taxRate: true,
  net: true,
}).extend({
  /** The catalogue's sku, or else the fallback item. */
  item: z.string().optional(),
  tax: z.string().optional(),
  account: z.string().optional(),
  costCentre: z.string().optional(),
});
export type PurchaseLine = z.infer<typeof PurchaseLine>;

/** An approved draft, mapped to the ERP's names. */
export const NewPurchase = z.strictObject({
  /** The countersign order number. */
  reference: z.string(),
  request: z.string(),
  supplier: z.strictObject({ id: z.string(), name: z.string() }),
  currency: z.string(),
  /** The value of one unit of `currency` in the company's currency. */
  rate: Amount.optional(),
  date: IsoDate,
  neededBy: IsoDate.optional(),
  company: z.string().optional(),
  warehouse: z.string().optional(),
  paymentTerms: z.string().optional(),
  /** Human-readable text: the request, the ship-to address and the terms. */
  notes: z.array(z.string()),
  lines: z.array(PurchaseLine),
});
export type NewPurchase = z.infer<typeof NewPurchase>;

/** A purchase order as the ERP stores it. */
export const Purchase = z.object({
  /** Never reused, even after this purchase is removed. */
  id: z.string().min(1).max(300),
  /** The display name in the ERP. */
  name: z.string().max(300),
  state: z.enum(["draft", "confirmed", "cancelled"]),
  currency: Currency,
  net: Amount,
  total: Amount,
});
export type Purchase = z.infer<typeof Purchase>;

export const ErpSupplier = z.object({
  id: z.string(),
  name: z.string(),
  isBlocked: z.boolean(),
  country: z.string().optional(),
  currency: z.string().optional(),
  email: z.string().optional(),
  vatNumber: z.string().optional(),
});
export type ErpSupplier = z.infer<typeof ErpSupplier>;

export const ErpPrice = z.object({
  sku: z.string(),
  description: z.string(),
  /** The `id` of an `ErpSupplier`. */
  supplier: z.string(),
  unit: z.string(),
  price: Amount,
  currency: z.string(),
  fromQuantity: Amount.optional(),
  validFrom: IsoDate.optional(),
  validUntil: IsoDate.optional(),
});
export type ErpPrice = z.infer<typeof ErpPrice>;

const PurchaseId = Purchase.pick({ id: true });
const ToolOutcome = z.object({ refused: z.string().optional() });

/** The tools of a company's custom MCP server. Only an import calls `read_catalogue`. */
export const ERP_TOOLS = {
  find_purchases: {
    input: NewPurchase.pick({ reference: true }),
    output: z.object({ purchases: z.array(Purchase) }),
  },
  read_purchase: { input: PurchaseId, output: z.object({ purchase: Purchase.optional() }) },
  create_purchase: { input: NewPurchase, output: ToolOutcome.extend(PurchaseId.partial().shape) },
  confirm_purchase: { input: PurchaseId, output: ToolOutcome },
  cancel_purchase: { input: PurchaseId, output: ToolOutcome },
  remove_purchase: { input: PurchaseId, output: ToolOutcome },
  find_supplier: { input: NewPurchase.shape.supplier, output: ToolOutcome },
  read_catalogue: {
    input: z.object({}),
    output: z.object({ suppliers: z.array(ErpSupplier), prices: z.array(ErpPrice) }),
  },
} as const;
export type ErpCatalogue = z.infer<typeof ERP_TOOLS.read_catalogue.output>;

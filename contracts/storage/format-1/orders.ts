// Format 1 of the order book and order claims. Frozen.
import * as z from "zod";
import { DraftOrderV1 } from "./drafts.ts";
import { number, optionalNumber, optionalString, string, strings } from "./primitives.ts";

export const ErpSystemV1 = z.lazy(() => z.enum(["tryton", "erpnext", "odoo", "mcp"]));

export const ErpSettingsV1 = z.lazy(() =>
  z.object({
    system: ErpSystemV1,
    url: string,
    company: optionalString,
    database: optionalString,
    priceDecimals: optionalNumber,
    pin: z.object({ version: string, schemas: string }).optional(),
    warehouse: optionalString,
    paymentTerms: optionalString,
    suppliers: z.array(z.object({ id: string, name: string })),
    costCentres: z.array(z.object({ costCentre: string, name: string })),
    taxes: z.array(z.object({ rate: string, name: string })),
    accounts: z.array(z.object({ category: optionalString, name: string })),
    fallbackItems: z.array(z.object({ category: optionalString, name: string })),
  }),
);

export const OrderV1 = z.lazy(() =>
  z.object({
    number: string,
    request: string,
    supplier: string,
    currency: string,
    net: string,
    tax: string,
    total: string,
    status: z.enum(["placed", "closed", "cancelled"]),
    placedAt: string,
    revision: number,
    erp: z.object({ system: ErpSystemV1, id: string, name: string, total: string }).optional(),
  }),
);

export const OrderDetailsV1 = z.lazy(() =>
  z.object({
    request: string,
    revision: number,
    draft: DraftOrderV1,
    requester: string,
    signers: strings,
    neededBy: optionalString,
  }),
);

export const OrderClaimV1 = z.lazy(() =>
  z.object({
    number: string,
    version: number,
    candidate: z.object({ erp: ErpSettingsV1, id: string, details: OrderDetailsV1 }).optional(),
  }),
);

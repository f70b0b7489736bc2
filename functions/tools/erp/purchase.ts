// Maps an approved draft to the ERP's names, and compares the ERP's totals with the draft's.
import Big from "big.js";
import type { DraftLine, DraftOrder } from "../../../contracts/purchasing/draft.ts";
import type { NewOrder, SupplierLookup } from "../../../contracts/purchasing/order.ts";
import type {
  ErpSettings,
  NewPurchase,
  Purchase,
  PurchaseLine,
} from "../../../contracts/workspace/erp.ts";
import type { Settings } from "../../../contracts/workspace/workspace.ts";
import { toLocalDate } from "../../../lib/values/calendar.ts";
import { getCurrencyDecimals, sumDecimals } from "../../../lib/values/money.ts";
import { normalizeName } from "../../../lib/values/names.ts";

const isSameName = (left = "", right = ""): boolean => normalizeName(left) === normalizeName(right);

const findNameForCategory = (
  mappings: ErpSettings["accounts"],
  line: DraftLine,
): string | undefined =>
  (
    mappings.find(({ category }) => isSameName(category, line.category)) ??
    mappings.find(({ category }) => !category)
  )?.name;

function toPurchaseLine(erp: ErpSettings, line: DraftLine): PurchaseLine {
  const { description, quantity, unit, unitPrice, discount, taxRate, net } = line;
  return {
    description,
    quantity,
    unit,
    unitPrice,
    discount,
    taxRate,
    net,
    item: line.sku ?? findNameForCategory(erp.fallbackItems, line),
    account: findNameForCategory(erp.accounts, line),
    tax: erp.taxes.find(({ rate }) => new Big(rate).eq(taxRate))?.name,
    costCentre: erp.costCentres.find(({ costCentre }) => isSameName(costCentre, line.costCentre))
      ?.name,
  };
}

/** Returns the supplier with its ERP name, which `erp.suppliers` can override. */
export const toErpSupplier = (
  { suppliers }: ErpSettings,
  { supplier, supplierName }: SupplierLookup,
): NewPurchase["supplier"] => ({
  id: supplier,
  name: suppliers.find(({ id }) => isSameName(id, supplier))?.name ?? supplierName,
});

/** Builds the purchase to create in the ERP. `reference` is our order number. */
export function buildNewPurchase(
  reference: string,
  { request, draft, neededBy }: NewOrder,
  erp: ErpSettings,
  { company, orders }: Settings,
): NewPurchase {
  const shipTo = orders.shipTo ?? company.address;
  return {
    reference,
    request,
    supplier: toErpSupplier(erp, draft),
    currency: draft.currency,
    rate: draft.rate,
    date: toLocalDate(new Date().toISOString(), company.timeZone),
    neededBy,
    company: erp.company,
    warehouse: erp.warehouse,
    paymentTerms: erp.paymentTerms,
    notes: [
      `Order ${reference}, from request ${request}`,
      ...(shipTo ? [`Ship to: ${shipTo}`] : []),
      ...(orders.paymentTerms ? [`Payment terms: ${orders.paymentTerms}`] : []),
    ],
    lines: draft.lines.map((line) => toPurchaseLine(erp, line)),
  };
}

/** The largest error from rounding a unit price to four decimal places. */
const MAX_PRICE_ROUNDING_ERROR = "0.00005";
/** A rounded price that changes a line's net by more than this fraction is a different price. */
const MAX_RELATIVE_ERROR = "0.0001";

/** Whether the net and total of `purchase` match `draft`, allowing for price, line and tax rounding. */
export function matchesDraftTotals(purchase: Purchase, draft: DraftOrder): boolean {
  const minorUnit = new Big(10).pow(-getCurrencyDecimals(draft.currency));
  const lineTolerances = draft.lines.map(({ quantity, net, taxRate }) => {
    const priceError = new Big(quantity).times(MAX_PRICE_ROUNDING_ERROR);
    const maxError = new Big(net).times(MAX_RELATIVE_ERROR);
    const onNet = minorUnit.plus(priceError.lt(maxError) ? priceError : maxError);
    return { onNet, onTotal: onNet.plus(onNet.times(taxRate).div(100)).plus(minorUnit) };
  });
  const isWithinTolerance = (field: "net" | "total", tolerances: Big[]): boolean =>
    new Big(purchase[field]).minus(draft[field]).abs().lte(sumDecimals(tolerances));
  return (
    purchase.currency === draft.currency &&
    isWithinTolerance(
      "net",
      lineTolerances.map(({ onNet }) => onNet),
    ) &&
    isWithinTolerance(
      "total",
      lineTolerances.map(({ onTotal }) => onTotal),
    )
  );
}

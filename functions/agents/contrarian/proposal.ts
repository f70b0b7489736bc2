// Finds alternative ways to buy the requested items. This module never sees the draft.
import Big from "big.js";
import type { PurchaseRequest, RequestLine } from "../../../contracts/purchasing/request.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { findBestPurchase, type Purchase } from "../../../lib/purchasing/order/offers.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import { computeLineNet, getExchangeRate } from "../../../lib/values/money.ts";
import { isSameUnit } from "../../../lib/values/units.ts";

/** An alternative may raise the quantity by at most 50%, however low its price is. */
const MAX_QUANTITY_RATIO = "1.5";
/** The count is limited because each alternative is evaluated by redrafting the whole request. */
const MAX_ALTERNATIVES = 5;

export interface Alternative {
  kind: "cheaper-supplier" | "price-break";
  /** The request's line, and the line that would replace it. */
  requestedLine: RequestLine;
  replacementLine: RequestLine;
  purchase: Purchase;
  /** The cost of each line in the company's currency, before freight and quotes. */
  requestedCost: Big;
  cost: Big;
}

interface PurchaseTerms {
  supplier: string;
  quantity: string;
  unit: string;
  unitPrice: string;
  currency: string;
}

const toPurchaseTerms = ({ offer, quantity, currency }: Purchase): PurchaseTerms => ({
  supplier: offer.supplier,
  quantity,
  unit: offer.unit,
  unitPrice: offer.price,
  currency,
});

function findLineAlternatives(
  requestedLine: RequestLine,
  day: string,
  snapshot: Workspace,
  currentWorkspace: Workspace,
): Alternative[] {
  if (requestedLine.kind === "unsourced" || !requestedLine.sku) return [];
  const { sku, costCentre, discount } = requestedLine;
  const offers = getWorkspaceIndex(snapshot).listOffers(sku);
  if (requestedLine.kind === "catalogue" && offers.length < 2) return [];
  const computeBaseCost = (terms: PurchaseTerms, lineDiscount?: string): Big | undefined => {
    const rate = getExchangeRate(terms.currency, snapshot.settings);
    const net = computeLineNet({ ...terms, discount: lineDiscount }, terms.currency);
    return rate ? new Big(net).times(rate) : undefined;
  };
  const requestedTerms =
    requestedLine.kind === "priced"
      ? requestedLine
      : toPurchaseTerms(findBestPurchase(requestedLine, snapshot, day) as Purchase);
  const requestedCost = computeBaseCost(requestedTerms, discount);
  const maxQuantity = new Big(requestedTerms.quantity).times(MAX_QUANTITY_RATIO);

  return offers.flatMap((offer): Alternative[] => {
    const { supplier, fromQuantity = "0" } = offer;
    const status = getWorkspaceIndex(currentWorkspace).findSupplier(supplier)?.status;
    if (status !== "approved" && status !== "preferred") return [];
    const isPriceBreak = new Big(fromQuantity).gt(requestedLine.quantity);
    const selection = {
      sku,
      supplier,
      quantity: isPriceBreak ? fromQuantity : requestedLine.quantity,
    };
    const purchase = findBestPurchase(selection, snapshot, day);
    if (purchase?.offer !== offer || (offer.validUntil ?? day) < day) return [];
    if (!isSameUnit(offer.unit, requestedTerms.unit) || maxQuantity.lt(purchase.quantity))
      return [];
    const isSameSupplier = supplier === requestedTerms.supplier;
    const isUnchanged = isSameSupplier && new Big(purchase.quantity).eq(requestedTerms.quantity);
    if (isUnchanged && requestedLine.kind === "catalogue") return [];
    // `discount` was agreed for the requested line, so it is not applied to an alternative.
    const cost = computeBaseCost(toPurchaseTerms(purchase));
    if (!cost || !requestedCost) return [];
    const replacementLine = { kind: "catalogue", ...selection, costCentre } as const;
    const kind = isPriceBreak ? "price-break" : "cheaper-supplier";
    return [
      {
        kind,
        requestedLine,
        replacementLine,
        purchase,
        requestedCost,
        cost,
      },
    ];
  });
}

/**
 * Returns the alternatives that save the most, using only valid prices from suppliers that are
 * approved in `currentWorkspace`.
 */
export function proposeAlternatives(
  { lines }: PurchaseRequest,
  day: string,
  snapshot: Workspace,
  currentWorkspace: Workspace,
): Alternative[] {
  const computeSaving = ({ requestedCost, cost }: Alternative): Big => requestedCost.minus(cost);
  return lines
    .flatMap((line) => findLineAlternatives(line, day, snapshot, currentWorkspace))
    .toSorted((a, b) => computeSaving(b).cmp(computeSaving(a)))
    .slice(0, MAX_ALTERNATIVES);
}

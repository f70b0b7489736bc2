// Selects the catalogue offer and the order quantity for an item.
import Big from "big.js";
import type { PriceSource } from "../../../contracts/purchasing/draft.ts";
import type { Offer } from "../../../contracts/workspace/tables.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { getExchangeRate, normalizeDecimal } from "../../values/money.ts";
import { getWorkspaceIndex } from "../workspace/workspace-index.ts";

export interface Purchase {
  offer: Offer;
  currency: string;
  /** The requested quantity, raised to the offer's minimum and pack size. */
  quantity: string;
  /** The quoted price that replaces the offer's price. */
  quoted?: { price: string; source: PriceSource };
}

export type QuotedPriceLookup = (purchase: Purchase) => Purchase["quoted"];

/** Returns the smallest quantity that the offer allows at or above `requestedQuantity`. */
function roundUpQuantity(requestedQuantity: Big, { minimum, pack }: Offer): Big {
  const minQuantity =
    minimum !== undefined && requestedQuantity.lt(minimum) ? new Big(minimum) : requestedQuantity;
  const remainder = minQuantity.mod(pack ?? minQuantity);
  return remainder.eq(0) ? minQuantity : minQuantity.minus(remainder).plus(pack ?? 0);
}

/**
 * Selects the rows of one supplier that apply to `requestedQuantity`. A quantity below the first
 * price break is raised to that break.
 */
function selectApplicableOffers(
  rows: readonly Offer[],
  requestedQuantity: Big,
): { offer: Offer; quantity: Big }[] {
  const reachedBreaks = rows
    .map((offer) => ({ offer, quantity: roundUpQuantity(requestedQuantity, offer) }))
    .filter(({ offer, quantity }) => quantity.gte(offer.fromQuantity ?? 0));
  if (reachedBreaks.length > 0) return reachedBreaks;
  return rows.map((offer) => ({
    offer,
    quantity: roundUpQuantity(new Big(offer.fromQuantity ?? 0), offer),
  }));
}

/** Explains which of the offer's terms raised `requestedQuantity`. */
export function explainRaisedQuantity(
  { minimum, fromQuantity, pack }: Offer,
  requestedQuantity: string,
): string {
  const minQuantity = [minimum, fromQuantity].find(
    (floor) => floor && new Big(requestedQuantity).lt(floor),
  );
  return [
    minQuantity && `the least that can be ordered is ${normalizeDecimal(minQuantity)}`,
    pack && `it is sold in ${normalizeDecimal(pack)}s`,
  ]
    .filter(Boolean)
    .join(" and ");
}

export const getOfferCurrency = (offer: Offer, workspace: Workspace): string =>
  offer.currency ??
  getWorkspaceIndex(workspace).findSupplier(offer.supplier)?.currency ??
  workspace.settings.currency;

/**
 * Picks the purchase with the lowest `penalty`,
 * then the lowest line cost in the company's currency.
 */
function pickBestPurchase(
  purchases: Purchase[],
  workspace: Workspace,
  day: string,
): Purchase | undefined {
  if (purchases.length === 1) return purchases[0];
  const rankedPurchases = purchases
    .map((purchase) => {
      const { offer, currency, quantity, quoted } = purchase;
      const rate = getExchangeRate(currency, workspace.settings);
      const status = getWorkspaceIndex(workspace).findSupplier(offer.supplier)?.status;
      const isExpired = !quoted && (offer.validUntil ?? day) < day;
      return {
        purchase,
        penalty: 4 * Number(status === "blocked") + 2 * Number(!rate) + Number(isExpired),
        cost: new Big(quantity).times(quoted?.price ?? offer.price).times(rate ?? 1),
        preferred: Number(status === "preferred"),
      };
    })
    .toSorted((a, b) => a.penalty - b.penalty || a.cost.cmp(b.cost) || b.preferred - a.preferred);
  return rankedPurchases[0]?.purchase;
}

/**
 * Finds the cheapest way to buy `item`, with each supplier's quote replacing its catalogue price. A
 * blocked supplier, an expired price or a currency without a rate is chosen only if there is no
 * alternative, and policy then reports it. A preferred supplier wins a tie.
 */
export function findBestPurchase(
  item: { sku: string; quantity: string; supplier?: string },
  workspace: Workspace,
  day: string,
  quotes?: QuotedPriceLookup,
): Purchase | undefined {
  const rows = getWorkspaceIndex(workspace)
    .listOffers(item.sku)
    .filter(({ supplier }) => supplier === (item.supplier ?? supplier));
  const bestPerSupplier = [...Map.groupBy(rows, (offer) => offer.supplier).values()].flatMap(
    (supplierOffers) => {
      const cataloguePurchases = selectApplicableOffers(supplierOffers, new Big(item.quantity)).map(
        ({ offer, quantity }) => ({
          offer,
          currency: getOfferCurrency(offer, workspace),
          quantity: normalizeDecimal(quantity),
        }),
      );
      const bestOption = pickBestPurchase(cataloguePurchases, workspace, day);
      return bestOption ? [{ ...bestOption, quoted: quotes?.(bestOption) }] : [];
    },
  );
  return pickBestPurchase(bestPerSupplier, workspace, day);
}

/** Whether `price` is 50% to 200% of `cataloguePrice`. Any other price is a mistake or manipulation. */
export const isPlausiblePrice = (price: Big, cataloguePrice: Big): boolean =>
  price.times(2).gte(cataloguePrice) && price.lte(cataloguePrice.times(2));

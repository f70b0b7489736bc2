// Policy findings about prices that an approver should check.
import Big from "big.js";
import type { PolicyTask } from "../../../contracts/agents/policy.ts";
import type { Finding } from "../../../contracts/purchasing/draft.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import {
  computeDiscountedPrice,
  formatMoney,
  getExchangeRate,
  roundAmount,
} from "../../values/money.ts";
import { isSameUnit } from "../../values/units.ts";
import { findBestPurchase, isPlausiblePrice } from "../order/offers.ts";
import { includeFindingIf } from "./verdict.ts";

/**
 * Compares a requester's own prices and discounts with the catalogue. Without this check, they
 * could bring any quantity under an approval threshold.
 */
export function checkUnusualPrices({ drafts, day }: PolicyTask, snapshot: Workspace): Finding[] {
  return drafts.flatMap(({ lines, rate, currency, supplier }) =>
    lines.flatMap(
      ({ sku, quantity, unit, unitPrice, discount = "0", source, description }): Finding[] => {
        const cataloguePurchase =
          sku &&
          (source.kind === "request" || discount !== "0") &&
          findBestPurchase({ sku, quantity }, snapshot, day);
        const catalogueRate =
          cataloguePurchase && getExchangeRate(cataloguePurchase.currency, snapshot.settings);
        if (!cataloguePurchase || !catalogueRate || !rate) return [];
        const discountedPrice = computeDiscountedPrice({ unitPrice, discount });
        const [basePrice, baseCataloguePrice] = [
          discountedPrice.times(rate),
          new Big(cataloguePurchase.offer.price).times(catalogueRate),
        ];
        const hasCatalogueUnit = isSameUnit(cataloguePurchase.offer.unit, unit);
        // A different unit, such as a box, can explain a higher price but never a lower one.
        return includeFindingIf(
          !isPlausiblePrice(basePrice, baseCataloguePrice) &&
            (hasCatalogueUnit || basePrice.lt(baseCataloguePrice)),
          {
            code: "price-unusual",
            supplier,
            message: `${description}: ${formatMoney(roundAmount(discountedPrice, currency), currency)} is not within 50% to 200% of the catalogue's ${formatMoney(cataloguePurchase.offer.price, cataloguePurchase.currency)}${hasCatalogueUnit ? "" : `, whose unit is ${cataloguePurchase.offer.unit}`}.`,
          },
        );
      },
    ),
  );
}

/** Finds items whose price differs from the previous revision, after a quote or a catalogue change. */
export function checkChangedPrices({ drafts, earlier }: PolicyTask): Finding[] {
  const previousPrices = new Map(
    earlier.map((line) => [
      `${line.quantity} ${line.sku}`,
      formatMoney(line.unitPrice, line.currency),
    ]),
  );
  return drafts.flatMap(({ lines, currency, supplier }) =>
    lines.flatMap(({ sku, quantity, unitPrice, description, source }) => {
      const [previousPrice, currentPrice] = [
        previousPrices.get(`${quantity} ${sku}`),
        formatMoney(unitPrice, currency),
      ];
      const message = `${description}: the price was ${previousPrice} in the revision before, and is now ${currentPrice}.`;
      return includeFindingIf(
        previousPrice && previousPrice !== currentPrice && source.kind !== "request",
        {
          code: "price-changed",
          supplier,
          message,
        },
      );
    }),
  );
}

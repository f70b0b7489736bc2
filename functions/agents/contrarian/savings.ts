// Compares the proposed alternatives with the draft.
import Big from "big.js";
import type { ChallengeTask } from "../../../contracts/agents/contrarian.ts";
import type { RequestLine } from "../../../contracts/purchasing/request.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { draftOrders } from "../../../lib/purchasing/order/drafting.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import {
  computeBaseNet,
  formatDecimal,
  formatMoney,
  normalizeUnitPrice,
  roundAmount,
} from "../../../lib/values/money.ts";
import { normalizeName } from "../../../lib/values/names.ts";
import { type CandidateObjection, truncateName } from "./objections.ts";
import type { Alternative } from "./proposal.ts";

/** A saving below this percentage of the line's cost is not worth an approver's time. */
const MIN_SAVING_PERCENT = 1;

/**
 * Returns an objection for each alternative that makes the whole request cheaper, including freight
 * and quoted prices.
 */
export function findSavingsObjections(
  alternatives: readonly Alternative[],
  { request, drafts, day }: ChallengeTask,
  snapshot: Workspace,
): CandidateObjection[] {
  const baseCurrency = snapshot.settings.currency;
  const computeRequestNet = (lines: RequestLine[]): string | undefined =>
    computeBaseNet(draftOrders({ lines }, snapshot, day, { onOrder: drafts }), baseCurrency);
  const currentNet = alternatives.length > 0 && computeRequestNet(request.lines);
  if (!currentNet) return [];
  const draftedSkus = new Set(
    drafts.flatMap(({ lines }) => lines.map(({ sku = "" }) => normalizeName(sku))),
  );

  return alternatives.flatMap(
    ({ kind, requestedLine, replacementLine, purchase, requestedCost }): CandidateObjection[] => {
      const { offer, quantity, currency } = purchase;
      if (!draftedSkus.has(normalizeName(offer.sku)) || requestedCost.eq(0)) return [];
      const alternativeNet =
        computeRequestNet(
          request.lines.map((line) => (line === requestedLine ? replacementLine : line)),
        ) ?? currentNet;
      const amountAtRisk = new Big(currentNet).minus(alternativeNet);
      const percent = amountAtRisk.times(100).div(requestedCost).toNumber();
      if (percent < MIN_SAVING_PERCENT) return [];

      const itemName = truncateName(offer.description);
      const supplierName = truncateName(
        getWorkspaceIndex(snapshot).findSupplier(offer.supplier)?.name ?? offer.supplier,
      );
      const price = formatMoney(normalizeUnitPrice(offer.price, currency), currency);
      const breakSuffix =
        kind === "price-break" ? ` from ${formatDecimal(offer.fromQuantity ?? quantity)}` : "";
      const saving = roundAmount(amountAtRisk, baseCurrency);
      return [
        {
          kind,
          assumption:
            kind === "price-break"
              ? `Ordering less of ${itemName} costs less.`
              : `No approved supplier sells ${itemName} for less.`,
          evidence: `${supplierName} lists it at ${price}${breakSuffix}. The request would come to ${formatMoney(alternativeNet, baseCurrency)} instead of ${formatMoney(currentNet, baseCurrency)}, with any freight.`,
          proposal: `Order ${formatDecimal(quantity)} from ${supplierName} at that price, and save ${formatMoney(saving, baseCurrency)}.`,
          saving,
          // The prices are certain, but the requester may have had a reason, so this is never 100.
          conviction: Math.min(Math.round(60 + 2 * percent), 95),
          amountAtRisk,
        },
      ];
    },
  );
}

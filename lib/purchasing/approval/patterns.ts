// Detects duplicate and split purchases across one person's recent requests.
import type Big from "big.js";
import { computeDigest } from "../../../contracts/digest.ts";
import type { DraftOrder, Finding, PastRequest } from "../../../contracts/purchasing/draft.ts";
import type { Settings } from "../../../contracts/workspace/workspace.ts";
import { countDaysBetween } from "../../values/calendar.ts";
import { computeBaseNet, formatMoney, roundAmount, sumDecimals } from "../../values/money.ts";
import { normalizeName } from "../../values/names.ts";

const LOOK_BACK_DAYS = 14;

/** Summarizes `drafts` for comparison with later requests. The order of lines is ignored. */
export function fingerprintDrafts(
  drafts: readonly DraftOrder[],
  baseCurrency: string,
): PastRequest["drafts"] {
  return drafts.map((draft) => {
    const goods = draft.lines.map(
      (line) => `${line.quantity} ${normalizeName(line.sku ?? line.description)}`,
    );
    return {
      supplier: draft.supplier,
      baseNet: computeBaseNet([draft], baseCurrency) ?? "0",
      goods: computeDigest(goods.toSorted()).slice(0, 12),
    };
  });
}

const sumBaseNet = (drafts: PastRequest["drafts"]): Big =>
  sumDecimals(drafts.map(({ baseNet }) => baseNet));

/** Finds goods that were already requested, and purchases that exceed a limit only in total. */
export function checkPurchasePatterns(
  {
    drafts,
    past,
    day,
  }: { drafts: readonly DraftOrder[]; past: readonly PastRequest[]; day: string },
  { currency, approvals, quotes }: Settings,
): Finding[] {
  const fingerprints = fingerprintDrafts(drafts, currency);
  const recentRequests = past.filter(
    (request) => Math.abs(countDaysBetween(request.day, day)) <= LOOK_BACK_DAYS,
  );
  const limits = [...approvals, ...(quotes ? [quotes] : [])].flatMap(({ above }) => above ?? []);

  return fingerprints.flatMap(({ supplier, goods, baseNet }, index): Finding[] => {
    const supplierName = drafts[index]?.supplierName;
    const earlierDrafts = recentRequests.flatMap((request) =>
      request.drafts
        .filter((draft) => normalizeName(draft.supplier) === normalizeName(supplier))
        .map((draft) => ({ ...draft, request })),
    );
    const duplicateRequest = earlierDrafts.find((draft) => draft.goods === goods)?.request;
    if (duplicateRequest) {
      const message = `The same goods from ${supplierName} are in request ${duplicateRequest.id} of ${duplicateRequest.day}.`;
      return [{ code: "duplicate", supplier, message }];
    }
    return limits
      .filter((limit) => sumBaseNet(fingerprints).lte(limit))
      .flatMap((limit): Finding[] => {
        const draftsWithinLimit = earlierDrafts.filter(({ request }) =>
          sumBaseNet(request.drafts).lte(limit),
        );
        const combinedNet = sumBaseNet(draftsWithinLimit).plus(baseNet);
        if (combinedNet.lte(limit)) return [];
        const ids = [...new Set(draftsWithinLimit.map(({ request }) => request.id))].join(", ");
        const formatBaseAmount = (value: Big.BigSource): string =>
          formatMoney(roundAmount(value, currency), currency);
        const message = `With ${ids}, recent purchases from ${supplierName} come to ${formatBaseAmount(combinedNet)}, though each stays within the limit of ${formatBaseAmount(limit)}.`;
        return [{ code: "split", supplier, message }];
      })
      .slice(-1);
  });
}

// The lines stored in a job's summary, for comparison with the requester's later requests.
import Big from "big.js";
import type { PastLine } from "../../../contracts/agents/contrarian.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import type { DraftLine, DraftOrder } from "../../../contracts/purchasing/draft.ts";
import { formatOrderSubject, type Order } from "../../../contracts/purchasing/order.ts";
import { computeDiscountedPrice, normalizeUnitPrice } from "../../values/money.ts";
import { normalizeName } from "../../values/names.ts";

/** At about 40 bytes each, these add a quarter of a write capacity unit to a summary. */
const MAX_STORED_LINES = 6;

export interface GoodsLine {
  line: DraftLine;
  draft: DraftOrder;
  /** The line's net amount in the company's currency. */
  baseNet: Big;
}

/** Lists all lines except freight, most expensive first. */
export const listGoodsLines = (drafts: readonly DraftOrder[]): GoodsLine[] =>
  drafts
    .flatMap((draft) =>
      draft.lines
        .filter(({ source }) => source.kind !== "freight")
        .map((line) => ({ line, draft, baseNet: new Big(line.net).times(draft.rate ?? 0) })),
    )
    .toSorted((a, b) => b.baseNet.cmp(a.baseNet));

/** Hashes a line's item and unit. The hash does not depend on the supplier. */
export const hashItem = ({ sku, description, unit }: DraftLine): string =>
  computeDigest([normalizeName(sku ?? description), normalizeName(unit)]).slice(0, 10);

/** Builds the summary entries for the most expensive lines, each with its order's status. */
export const buildPastLines = (
  drafts: readonly DraftOrder[],
  orders: readonly Order[],
): PastLine[] =>
  listGoodsLines(drafts)
    .slice(0, MAX_STORED_LINES)
    .flatMap(({ line, draft }): PastLine[] => {
      const { currency } = draft;
      const stage =
        orders.find((order) => formatOrderSubject(order) === formatOrderSubject(draft))?.status ??
        "asked";
      if (stage === "cancelled") return [];
      return [
        [
          hashItem(line),
          line.quantity,
          normalizeUnitPrice(computeDiscountedPrice(line), currency),
          currency,
          stage,
        ],
      ];
    });

// Compares the draft with its requester's past purchases. A reader of the result may not have
// access to those requests, so it omits their ids, dates, suppliers and quantities.
import Big from "big.js";
import type { ChallengeTask, PastLine } from "../../../contracts/agents/contrarian.ts";
import type { Settings } from "../../../contracts/workspace/workspace.ts";
import {
  type GoodsLine,
  hashItem,
  listGoodsLines,
} from "../../../lib/purchasing/approval/past-lines.ts";
import { countDaysBetween } from "../../../lib/values/calendar.ts";
import {
  computeDiscountedPrice,
  formatMoney,
  getExchangeRate,
  normalizeUnitPrice,
} from "../../../lib/values/money.ts";
import { type CandidateObjection, truncateName } from "./objections.ts";

/** Closing an order is optional, so an order older than this is assumed to be delivered. */
const MAX_OPEN_ORDER_DAYS = 30;
/** A smaller increase is normal price drift. */
const MIN_PRICE_INCREASE_PERCENT = 5;

/** One item's past lines, newest first. */
type ItemHistory = readonly { day: string; line: PastLine }[];

function checkOpenOrder(
  { line, baseNet }: GoodsLine,
  history: ItemHistory,
  today: string,
): CandidateObjection[] {
  const openOrder = history.find(
    ({ day, line: [, , , , stage] }) =>
      stage !== "closed" && Math.abs(countDaysBetween(day, today)) <= MAX_OPEN_ORDER_DAYS,
  );
  if (!openOrder) return [];
  const isPlaced = openOrder.line[4] === "placed";
  return [
    {
      kind: "open-order",
      assumption: `${truncateName(line.description)} is not already on its way.`,
      evidence: `The requester has it ${isPlaced ? "on an order that is still open" : "in another request that is not yet ordered"}.`,
      proposal: "Ask the requester whether both are needed.",
      conviction: isPlaced ? 50 : 40,
      amountAtRisk: baseNet,
    },
  ];
}

/** Larger past orders are ignored, because their quantity may have justified a lower price. */
function checkLastPrice(
  { line, draft }: GoodsLine,
  history: ItemHistory,
  settings: Settings,
): CandidateObjection[] {
  const lastOrder = history.find(
    ({ line: [, quantity, , , stage] }) =>
      stage !== "asked" && new Big(quantity).lte(line.quantity),
  );
  if (!lastOrder || !draft.rate) return [];
  const [, , price, currency] = lastOrder.line;
  const lastBasePrice = new Big(price).times(getExchangeRate(currency, settings) ?? 0);
  if (lastBasePrice.eq(0)) return [];
  const priceIncrease = computeDiscountedPrice(line).times(draft.rate).minus(lastBasePrice);
  const percent = priceIncrease.times(100).div(lastBasePrice).toNumber();
  if (percent < MIN_PRICE_INCREASE_PERCENT) return [];
  const formattedPrice = formatMoney(
    normalizeUnitPrice(computeDiscountedPrice(line), draft.currency),
    draft.currency,
  );
  return [
    {
      kind: "last-price",
      assumption: `${formattedPrice} is the going price of ${truncateName(line.description)}.`,
      evidence: `It was last ordered at ${formatMoney(price, currency)}.`,
      proposal: `Ask ${truncateName(draft.supplierName)} to match that.`,
      conviction: Math.min(Math.round(40 + percent), 75),
      amountAtRisk: priceIncrease.times(line.quantity),
    },
  ];
}

/** Returns objections for goods that are already on order, or that cost less last time. */
export function findHistoryObjections(
  { drafts, past, day }: ChallengeTask,
  settings: Settings,
): CandidateObjection[] {
  const historyByItem = Map.groupBy(
    past.flatMap((request) => request.lines.map((line) => ({ day: request.day, line }))),
    ({ line: [item] }) => item,
  );
  if (historyByItem.size === 0) return [];
  return listGoodsLines(drafts).flatMap((goods) => {
    const history = historyByItem.get(hashItem(goods.line)) ?? [];
    return [...checkOpenOrder(goods, history, day), ...checkLastPrice(goods, history, settings)];
  });
}

// Reservations and commitments in a cost centre's ledger. These functions do no I/O.
import Big from "big.js";
import type { LedgerType } from "../../../contracts/governance/state.ts";
import type { BudgetLine } from "../../../contracts/job/events.ts";
import type { Finding } from "../../../contracts/purchasing/draft.ts";
import { CommitmentsV1 } from "../../../contracts/storage/format-1/ledgers.ts";
import { defineStoredType } from "../../../contracts/storage/stored-type.ts";
import type { Budget } from "../../../contracts/workspace/tables.ts";
import { isInDateRange } from "../../values/calendar.ts";
import { formatMoney, normalizeDecimal, sumDecimals } from "../../values/money.ts";

/** One entry for each budget period that has orders. */
type OrderedAmounts = { first: string; last: string; amount: string }[];

/** The totals of one shard of a large ledger, with its reservations summed by date. */
interface ShardTotals {
  version: number;
  held: Record<string, string>;
  ordered: OrderedAmounts;
}

/**
 * A cost centre's reserved and ordered amounts. Each has its request's date rather than a period
 * name, so that changing a period's dates in the workspace loses no amount.
 */
export interface Commitments {
  /**
   * Reservations by job id: the request's date, the amount,
   * and the settlement that will consume it.
   */
  holds: Record<string, [string, string, number]>;
  ordered: OrderedAmounts;
  /** The totals of the shards, which are stored in other items. */
  parts?: Record<string, ShardTotals>;
  /** Set only on a shard, and incremented on each change. */
  version?: number;
}
export const Commitments: LedgerType<Commitments> = {
  ...defineStoredType("cost centre ledger", CommitmentsV1).bindTo<Commitments>(),
  createEmpty: () => ({ holds: {}, ordered: [] }),
};

export const buildCostCentreLedgerKey = (costCentre: string): string =>
  `cost-centre/${costCentre.toLowerCase()}`;

/** Finds the budget of `costCentre` whose period includes `day`. */
export const findBudget = (
  budgets: readonly Budget[],
  costCentre: string,
  day: string,
): Budget | undefined =>
  budgets.find(
    (budget) =>
      budget.costCentre.toLowerCase() === costCentre.toLowerCase() &&
      isInDateRange(day, budget.from, budget.until),
  );

const overlapsBudgetPeriod = (
  { first, last }: { first: string; last: string },
  budget?: Budget,
): boolean => (budget?.from ?? last) <= last && first <= (budget?.until ?? first);

export function computeLedgerTotals({ version = 0, holds, ordered }: Commitments): ShardTotals {
  const reservationsByDay = Map.groupBy(Object.values(holds), ([day]) => day);
  const dailyTotals = [...reservationsByDay].map(([day, reservations]) => [
    day,
    normalizeDecimal(sumDecimals(reservations.map(([, amount]) => amount))),
  ]);
  return { version, held: Object.fromEntries(dailyTotals), ordered };
}

/** Computes the reserved, committed and available amounts of `budget`, across all shards. */
export function computeBudgetBalance(
  ledger: Commitments,
  budget: Budget,
): { reserved: Big; committed: Big; available: Big } {
  const shards = [computeLedgerTotals(ledger), ...Object.values(ledger.parts ?? {})];
  const reservations = shards
    .flatMap(({ held }) => Object.entries(held))
    .filter(([day]) => isInDateRange(day, budget.from, budget.until));
  const orderedAmounts = shards
    .flatMap((shard) => shard.ordered)
    .filter((entry) => overlapsBudgetPeriod(entry, budget));
  const reserved = sumDecimals(reservations.map(([, amount]) => amount));
  const committed = sumDecimals(orderedAmounts.map(({ amount }) => amount)).plus(budget.spent);
  return {
    reserved,
    committed,
    available: new Big(budget.amount).minus(reserved).minus(committed),
  };
}

export function releaseReservation(ledger: Commitments, jobId: string): Commitments {
  const { [jobId]: _, ...holds } = ledger.holds;
  return { ...ledger, holds };
}

/** Computes what would remain of `budget` if the job's reservation were replaced by `amount`. */
export const computeRemainingBudget = (
  ledger: Commitments,
  budget: Budget | undefined,
  jobId: string,
  amount: string,
): Big =>
  (budget
    ? computeBudgetBalance(releaseReservation(ledger, jobId), budget).available
    : new Big(0)
  ).minus(amount);

/** Identifies the job that owns a reservation, and the settlement that will consume it. */
export interface ReservationOwner {
  id: string;
  day: string;
  settlementCount: number;
}

/** Sets the job's reservation to `amount`. It replaces any earlier one, so it is idempotent. */
export const setReservation = (
  ledger: Commitments,
  { id, day, settlementCount }: ReservationOwner,
  amount: string,
): Commitments => ({
  ...ledger,
  holds: { ...ledger.holds, [id]: [day, amount, settlementCount] },
});

/**
 * Consumes the job's reservation and adds `amount`, which may be negative, to the ordered total. A
 * retry finds no matching reservation, so the change is applied only once.
 */
export function commitReservation(
  ledger: Commitments,
  budget: Budget | undefined,
  owner: ReservationOwner,
  amount: Big,
): Commitments {
  const { id: jobId, day, settlementCount } = owner;
  if (ledger.holds[jobId]?.[2] !== settlementCount) return ledger;
  if (amount.eq(0)) return releaseReservation(ledger, jobId);
  const period = ledger.ordered.find(
    ({ first, last }) =>
      budget &&
      [first, last].every((boundary) => isInDateRange(boundary, budget.from, budget.until)),
  );
  const days = [day, period?.first ?? day, period?.last ?? day].toSorted();
  const mergedPeriod = {
    first: days[0] ?? day,
    last: days[2] ?? day,
    amount: normalizeDecimal(amount.plus(period?.amount ?? 0)),
  };
  const otherPeriods = ledger.ordered.filter((entry) => entry !== period);
  return { ...releaseReservation(ledger, jobId), ordered: [...otherPeriods, mergedPeriod] };
}

/** Builds the finding for a budget line that exceeds `budget`, or has none. */
export function buildOverBudgetFinding(
  { costCentre, amount, left }: BudgetLine,
  budget: Budget | undefined,
  { day, currency }: { day: string; currency: string },
): Finding {
  const message = budget
    ? `${costCentre} is over budget by ${formatMoney(left.slice(1), currency)}: this request takes ${formatMoney(amount, currency)} from it.`
    : `${costCentre} has no budget for ${day}.`;
  return { code: "over-budget", message };
}

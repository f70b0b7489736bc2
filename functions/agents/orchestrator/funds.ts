// Reserves and settles a job's funds in the cost centre ledgers. Every write is idempotent.
import Big from "big.js";
import type { Ledgers } from "../../../contracts/governance/state.ts";
import type { BudgetLine, JobEvent } from "../../../contracts/job/events.ts";
import type { Finding } from "../../../contracts/purchasing/draft.ts";
import { formatOrderSubject, type OrderSubject } from "../../../contracts/purchasing/order.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import {
  buildCostCentreLedgerKey,
  buildOverBudgetFinding,
  type Commitments,
  commitReservation,
  computeRemainingBudget,
  findBudget,
  releaseReservation,
  setReservation,
} from "../../../lib/purchasing/budget/budgets.ts";
import { listClosedDrafts } from "../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../lib/purchasing/request/state.ts";
import {
  computeCostCentreShares,
  computeProRata,
  roundAmount,
  sumDecimals,
} from "../../../lib/values/money.ts";
import { updateCommitments } from "./commitments.ts";

type Shares = Job["committed"];
type LedgerUpdate = (ledger: Commitments, costCentre: string) => Commitments;

const sumCostCentreShares = (costCentre: string, shares: Shares): Big =>
  sumDecimals(
    shares
      .filter(
        (share) =>
          buildCostCentreLedgerKey(share.costCentre) === buildCostCentreLedgerKey(costCentre),
      )
      .map((share) => share.amount),
  );

const updateLedgers = (
  { id }: Job,
  costCentres: readonly string[],
  ledgers: Ledgers,
  update: LedgerUpdate,
): Promise<unknown> =>
  Promise.all(
    costCentres.map((centre) =>
      updateCommitments(centre, id, (ledger) => update(ledger, centre), ledgers),
    ),
  );

/**
 * Reserves the draft's share of every budget, or of none. An amendment reserves only its increase.
 * A blocked or shadow draft is checked against the budgets, but reserves nothing.
 */
export async function reserveFunds(
  job: Job,
  isShadow: boolean,
  workspace: Workspace,
  ledgers: Ledgers,
): Promise<JobEvent> {
  const { currency } = workspace.settings;
  const { id, day } = job;
  const lines: BudgetLine[] = [];
  const findings: Finding[] = [];
  const shouldReserve = (): boolean =>
    !isShadow && job.verdict?.outcome !== "block" && findings.length === 0;

  // A closed order's funds are spent: they need no reservation and cannot cover other lines.
  const closedSubjects = new Set(listClosedDrafts(job).map(formatOrderSubject));
  const isOpen = (order: OrderSubject): boolean => !closedSubjects.has(formatOrderSubject(order));
  const committedShares = computeOrderShares(
    { ...job, orders: job.orders.filter(isOpen) },
    currency,
  );

  for (const [costCentre, share] of computeCostCentreShares(
    job.drafts?.filter(isOpen) ?? [],
    currency,
  ) ?? []) {
    const increase = new Big(share).minus(sumCostCentreShares(costCentre, committedShares));
    const isCovered = job.previousRevision !== undefined && increase.lte(0);
    const requiredAmount = roundAmount(isCovered ? 0 : increase, currency);
    const budget = findBudget(workspace.budgets, costCentre, day);
    const isWithinBudget = (ledger: Commitments): boolean =>
      isCovered || (!!budget && computeRemainingBudget(ledger, budget, id, requiredAmount).gte(0));
    const ledger = await updateCommitments(
      costCentre,
      id,
      (current) =>
        shouldReserve() && isWithinBudget(current)
          ? setReservation(current, job, requiredAmount)
          : current,
      ledgers,
    );
    const line = {
      costCentre,
      amount: requiredAmount,
      left: roundAmount(computeRemainingBudget(ledger, budget, id, requiredAmount), currency),
    };
    lines.push(line);
    if (!isWithinBudget(ledger))
      findings.push(buildOverBudgetFinding(line, budget, { day, currency }));
  }
  const reservedLedgerKeys = new Set(
    shouldReserve() ? lines.map(({ costCentre }) => buildCostCentreLedgerKey(costCentre)) : [],
  );
  await updateLedgers(
    job,
    job.costCentres.filter((centre) => !reservedLedgerKeys.has(buildCostCentreLedgerKey(centre))),
    ledgers,
    (ledger) => releaseReservation(ledger, id),
  );
  return { type: "budgeted", lines, findings, shadow: isShadow || undefined };
}

/**
 * Before placed orders change, ensures that each cost centre has a reservation for
 * the settlement to consume.
 */
export async function reserveForSettlement(job: Job, ledgers: Ledgers): Promise<JobEvent> {
  await updateLedgers(job, job.costCentres, ledgers, (ledger) =>
    setReservation(ledger, job, ledger.holds[job.id]?.[1] ?? "0"),
  );
  return { type: "earmarked" };
}

/**
 * Computes each cost centre's share of the orders,
 * reduced pro rata for one closed at a lower amount.
 */
function computeOrderShares({ orders, orderedDrafts }: Job, baseCurrency: string): Shares {
  const shares = orders.flatMap((order) => {
    const draft = orderedDrafts[formatOrderSubject(order)];
    if (!draft || order.status === "cancelled") return [];
    const draftShares = [...(computeCostCentreShares([draft], baseCurrency) ?? [])];
    // The shares are differences of a rounded running total, so they sum to the total exactly.
    const computeRunningTotal = (count: number): string =>
      computeProRata(
        sumDecimals(draftShares.slice(0, count).map(([, share]) => share)),
        order.net,
        draft.net,
        baseCurrency,
      );
    return draftShares.map(([costCentre], index) => ({
      costCentre,
      amount: roundAmount(
        new Big(computeRunningTotal(index + 1)).minus(computeRunningTotal(index)),
        baseCurrency,
      ),
    }));
  });
  const costCentreByKey = new Map(
    shares.map(({ costCentre }) => [buildCostCentreLedgerKey(costCentre), costCentre]),
  );
  return [...costCentreByKey.values()].map((costCentre) => ({
    costCentre,
    amount: roundAmount(sumCostCentreShares(costCentre, shares), baseCurrency),
  }));
}

/** Commits the orders' amounts, releases the remaining reservations, and returns `finished`. */
export async function settleFunds(
  job: Job,
  workspace: Workspace,
  ledgers: Ledgers,
): Promise<JobEvent> {
  const committed = computeOrderShares(job, workspace.settings.currency);
  await updateLedgers(job, job.costCentres, ledgers, (ledger, centre) => {
    const difference = sumCostCentreShares(centre, committed).minus(
      sumCostCentreShares(centre, job.committed),
    );
    return commitReservation(
      ledger,
      findBudget(workspace.budgets, centre, job.day),
      job,
      difference,
    );
  });
  const isOnOrder = job.orders.some(({ status }) => status !== "cancelled");
  return {
    type: "finished",
    status: isOnOrder ? "ordered" : (job.ending?.type ?? "cancelled"),
    committed,
  };
}

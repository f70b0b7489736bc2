import type { BudgetView } from "../../../contracts/api/views.ts";
import {
  buildCostCentreLedgerKey,
  Commitments,
  computeBudgetBalance,
} from "../../purchasing/budget/budgets.ts";
import { canViewAllJobs } from "../../purchasing/request/permissions.ts";
import { openLedgers } from "../../stores/ledgers.ts";
import { isInDateRange } from "../../values/calendar.ts";
import { roundAmount } from "../../values/money.ts";
import type { Caller } from "../caller.ts";

/** Lists today's budgets: all for oversight roles, otherwise those the caller owns or spends from. */
export function listBudgets({ person, workspace, today }: Caller): Promise<BudgetView[]> {
  const ledgers = openLedgers();
  const { currency } = workspace.settings;
  const views = workspace.budgets
    .filter(({ from, until }) => isInDateRange(today, from, until))
    .filter(
      ({ owner, costCentre }) =>
        canViewAllJobs(person) || owner === person.id || costCentre === person.costCentre,
    )
    .map(async (budget): Promise<BudgetView> => {
      const { costCentre, from, until } = budget;
      const { reserved, committed, available } = computeBudgetBalance(
        await ledgers.read(buildCostCentreLedgerKey(costCentre), Commitments),
        budget,
      );
      return {
        costCentre,
        from,
        until,
        amount: roundAmount(budget.amount, currency),
        reserved: roundAmount(reserved, currency),
        committed: roundAmount(committed, currency),
        available: roundAmount(available, currency),
      };
    });
  return Promise.all(views);
}

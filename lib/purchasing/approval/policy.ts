// The purchasing policy: checks drafts and produces a verdict and the approval steps.
import type { PolicyTask } from "../../../contracts/agents/policy.ts";
import type {
  DraftLine,
  DraftOrder,
  Finding,
  PolicyVerdict,
} from "../../../contracts/purchasing/draft.ts";
import { formatOrderSubject } from "../../../contracts/purchasing/order.ts";
import type { Settings, Workspace } from "../../../contracts/workspace/workspace.ts";
import {
  computeBaseNet,
  computeLineNet,
  computeOrderTotals,
  getExchangeRate,
} from "../../values/money.ts";
import { isSameOrder } from "../order/drafting.ts";
import { buildScreeningResult } from "../supplier/screening-record.ts";
import { describeHit, findOpenHit, screenSupplier } from "../supplier/suppliers.ts";
import { getWorkspaceIndex } from "../workspace/workspace-index.ts";
import {
  applyReassignments,
  describeStep,
  findUnsignableStep,
  selectApprovalSteps,
} from "./approval-chain.ts";
import { checkPurchasePatterns } from "./patterns.ts";
import { checkChangedPrices, checkUnusualPrices } from "./prices.ts";
import { checkQuoteCount, checkRejectedQuotes } from "./quote-findings.ts";
import { buildVerdict, includeFindingIf } from "./verdict.ts";

function checkArithmetic(draft: DraftOrder, settings: Settings): Finding[] {
  const { supplier, supplierName, currency, lines, rate } = draft;
  const { net, tax, total } = computeOrderTotals(lines, currency);
  const hasCorrectTotals =
    lines.every((line) => line.net === computeLineNet(line, currency)) &&
    [net, tax, total].join() === [draft.net, draft.tax, draft.total].join() &&
    rate === getExchangeRate(currency, settings);
  return [
    ...includeFindingIf(!hasCorrectTotals, {
      code: "totals-wrong",
      supplier,
      message: `The order for ${supplierName} does not add up from its lines.`,
    }),
    ...includeFindingIf(rate === undefined, {
      code: "no-rate",
      supplier,
      message: `The workspace has no rate from ${currency} to ${settings.currency}.`,
    }),
  ];
}

function checkLine(line: DraftLine, day: string): Finding[] {
  const validUntil = line.source.kind === "catalogue" ? line.source.validUntil : undefined;
  return [
    ...includeFindingIf(line.raised, {
      code: "quantity-raised",
      message: `${line.description}: ${line.raised?.from} raised to ${line.quantity}, because ${line.raised?.because}.`,
    }),
    ...includeFindingIf(validUntil && validUntil < day, {
      code: "price-expired",
      message: `${line.description}: the price was valid until ${validUntil}.`,
    }),
  ];
}

/** Whether a sanctioned owner affects its company depends on its share, so a person decides. */
const checkParentCompanies = (
  draft: DraftOrder,
  parents: readonly string[],
  currentWorkspace: Workspace,
): Finding[] =>
  parents
    .flatMap((parent) => findOpenHit(draft, currentWorkspace, parent) ?? [])
    .map((hit) => ({
      code: "sanctions-possible",
      supplier: draft.supplier,
      message: `An owner of ${draft.supplierName} may be sanctioned. ${describeHit(hit)}`,
    }));

/**
 * `currentWorkspace` determines whether a supplier is new, so a research report cannot make an
 * unapproved supplier count as approved.
 */
function checkSupplier(
  draft: DraftOrder,
  task: PolicyTask,
  currentWorkspace: Workspace,
): Finding[] {
  const { supplier, supplierName } = draft;
  const status = getWorkspaceIndex(currentWorkspace).findSupplier(supplier)?.status ?? "new";
  const { standing: supplierStatus, parents = [] } =
    task.reports.find((report) => report.supplier === supplier) ?? {};
  const { refused } = task.lookups?.find((lookup) => lookup.supplier === supplier) ?? {};
  return [
    ...screenSupplier(draft, currentWorkspace),
    ...checkParentCompanies(draft, parents, currentWorkspace),
    ...includeFindingIf(refused, {
      code: "supplier-not-in-erp",
      supplier,
      message: `The ERP could take no order for ${supplierName}. ${refused}`,
    }),
    ...includeFindingIf(status === "new", {
      code: "supplier-new",
      supplier,
      message: `${supplierName} is not an approved supplier.`,
    }),
    ...includeFindingIf((supplierStatus ?? "unverified") === "unverified", {
      code: "supplier-unverified",
      supplier,
      message: `${supplierName} could not be checked, and is unverified.`,
    }),
  ];
}

const checkClosedOrders = ({ closed, drafts }: PolicyTask): Finding[] =>
  closed
    .filter(
      (order) =>
        !isSameOrder(
          order,
          drafts.find((draft) => formatOrderSubject(draft) === formatOrderSubject(order)),
        ),
    )
    .map(({ supplier, supplierName }) => ({
      code: "order-closed",
      supplier,
      message: `The order to ${supplierName} is closed and can't change. Leave its lines out, or send a new request for more.`,
    }));

/**
 * Evaluates drafts against the rules in the job's `snapshot`, and the people and suppliers in
 * `currentWorkspace`. Budgets are checked separately, when funds are reserved.
 */
export function evaluatePolicy(
  fullTask: PolicyTask,
  snapshot: Workspace,
  currentWorkspace: Workspace,
): PolicyVerdict {
  // A closed order counts towards the request's amount, but is not evaluated again.
  const closedSubjects = new Set(fullTask.closed.map(formatOrderSubject));
  const task = {
    ...fullTask,
    drafts: fullTask.drafts.filter((draft) => !closedSubjects.has(formatOrderSubject(draft))),
  };
  const { drafts, requester, editors, day, today } = task;
  const { settings } = snapshot;
  const baseNet = computeBaseNet(fullTask.drafts, settings.currency);
  const suppliers = [...new Map(drafts.map((draft) => [draft.supplier, draft])).values()];
  const findingsOnSuppliers = suppliers.flatMap((draft) =>
    checkSupplier(draft, task, currentWorkspace),
  );
  const newSupplier = findingsOnSuppliers.some(({ code }) => code === "supplier-new");
  const steps = selectApprovalSteps(settings.approvals, {
    drafts,
    baseNet: baseNet ?? "0",
    newSupplier,
  });
  const chain = {
    requester,
    day,
    steps: applyReassignments(steps, task.handovers ?? []),
    signedBy: [],
    editors,
    stage: "asked" as const,
  };
  const blockedStep = findUnsignableStep(chain, currentWorkspace, today);

  const findings: Finding[] = [
    ...task.unsourced.map((description): Finding => ({
      code: "needs-sourcing",
      message: `A buyer has to find a supplier and a price for: ${description}`,
    })),
    ...drafts.flatMap((draft) => checkArithmetic(draft, settings)),
    ...findingsOnSuppliers,
    ...drafts.flatMap(({ lines }) => lines.flatMap((line) => checkLine(line, day))),
    ...checkUnusualPrices(task, snapshot),
    ...checkChangedPrices(task),
    ...checkClosedOrders(fullTask),
    ...checkRejectedQuotes(task),
    ...checkQuoteCount(baseNet, task, settings, currentWorkspace),
    ...checkPurchasePatterns(task, settings),
    ...(blockedStep
      ? [
          {
            code: "no-approver",
            message: `Nobody can sign as ${describeStep(blockedStep)}.`,
          } as const,
        ]
      : []),
  ];
  const { currency, tax, rates, dailyRates, approvals, quotes } = settings;
  return {
    verdict: buildVerdict(findings),
    steps,
    baseNet,
    screening: buildScreeningResult(suppliers, task, currentWorkspace),
    rules: { currency, tax, rates, dailyRates, approvals, quotes },
  };
}

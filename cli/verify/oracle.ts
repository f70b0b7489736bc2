// Computes a request's expected result from the rules in the manual. It shares no code with
// drafting or policy, so that a bug there is not reproduced here.
import Big from "big.js";
import { FINDING_SEVERITY, type FindingCode } from "../../contracts/purchasing/draft.ts";
import { MINOR_UNITS } from "../../contracts/values.ts";
import type { Offer, Person, Supplier } from "../../contracts/workspace/tables.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import type { ExpectedResult } from "./expected-result.ts";

/** A catalogue item, or a line with its own `unitPrice`. */
export type RequestedLine = { quantity: string; discount?: string } & (
  | { sku: string; supplier?: string; unitPrice?: undefined }
  | {
      sku?: string;
      description: string;
      supplier: string;
      unitPrice: string;
      currency: string;
      category?: string;
    }
);

/** One person's request for one cost centre. Names are spelt exactly as in the workspace. */
export interface Purchase {
  by: Person;
  costCentre: string;
  lines: RequestedLine[];
}

/** A workspace whose exchange rates are all fixed, on one date. */
export interface OracleContext {
  workspace: Workspace;
  today: string;
  /** The catalogue's rows, grouped by `sku`. */
  offersBySku: ReadonlyMap<string, Offer[]>;
  /** Every name on a sanctions list. */
  listedNames: ReadonlySet<string>;
}

interface PricedLine {
  supplier: string;
  currency: string;
  sku?: string;
  quantity: Big;
  price: string;
  discount?: string;
  tax: string;
  category?: string;
  findingCodes: FindingCode[];
}

interface Order {
  supplier: string;
  currency: string;
  lines: (PricedLine & { net: Big })[];
  net: Big;
  tax: Big;
}

const getDecimalPlaces = (currency: string): number => MINOR_UNITS.get(currency) ?? 2;
const roundAmount = (value: Big, currency: string): Big =>
  value.round(getDecimalPlaces(currency), Big.roundHalfUp);
const formatAmount = (value: Big, currency: string): string =>
  value.toFixed(getDecimalPlaces(currency));
const sumAmounts = (values: Big[]): Big =>
  values.reduce((sum, value) => sum.plus(value), new Big(0));
const isSameName = (a: string | undefined, b: string): boolean =>
  a?.toLowerCase() === b.toLowerCase();
const includeCodeIf = (condition: unknown, code: FindingCode): FindingCode[] =>
  condition ? [code] : [];

const findSupplier = (id: string, { workspace }: OracleContext): Supplier | undefined =>
  workspace.suppliers.find((supplier) => supplier.id === id);

export const getExchangeRate = (
  currency: string,
  { workspace: { settings } }: OracleContext,
): string | undefined => (currency === settings.currency ? "1" : settings.rates[currency]);

export const getSupplierCurrency = (supplier: string, context: OracleContext): string =>
  findSupplier(supplier, context)?.currency ?? context.workspace.settings.currency;

function buildLineFromOffer(
  row: Offer,
  minQuantity: Big.BigSource,
  requested: RequestedLine,
  context: OracleContext,
): PricedLine {
  const raisedQuantity = new Big(row.minimum ?? 0).gt(minQuantity)
    ? new Big(row.minimum ?? 0)
    : new Big(minQuantity);
  const quantity = row.pack
    ? raisedQuantity.div(row.pack).round(0, Big.roundUp).times(row.pack)
    : raisedQuantity;
  const isExpired = row.validUntil && row.validUntil < context.today;
  return {
    ...row,
    currency: row.currency ?? getSupplierCurrency(row.supplier, context),
    quantity,
    discount: requested.discount,
    tax: row.tax ?? context.workspace.settings.tax,
    findingCodes: [
      ...includeCodeIf(!quantity.eq(requested.quantity), "quantity-raised"),
      ...includeCodeIf(isExpired, "price-expired"),
    ],
  };
}

/** Returns every catalogue option for the `requested` line, best first. */
function rankPurchaseOptions(requested: RequestedLine, context: OracleContext): PricedLine[] {
  const rows = (context.offersBySku.get(requested.sku ?? "") ?? []).filter(
    ({ supplier }) => !requested.supplier || supplier === requested.supplier,
  );
  const options = [...Map.groupBy(rows, ({ supplier }) => supplier).values()].flatMap(
    (supplierRows) => {
      const eligibleLines = supplierRows.flatMap((row) => {
        const line = buildLineFromOffer(row, requested.quantity, requested, context);
        return line.quantity.gte(row.fromQuantity ?? 0) ? line : [];
      });
      return eligibleLines.length > 0
        ? eligibleLines
        : supplierRows.map((row) =>
            buildLineFromOffer(row, row.fromQuantity ?? 0, requested, context),
          );
    },
  );
  const scoreStatus = (line: PricedLine, status: string): number =>
    Number(findSupplier(line.supplier, context)?.status === status);
  const scoreMissingRate = (line: PricedLine): number =>
    Number(!getExchangeRate(line.currency, context));
  const scoreExpiry = (line: PricedLine): number =>
    Number(line.findingCodes.includes("price-expired"));
  const computeCost = (line: PricedLine): Big =>
    line.quantity.times(line.price).times(getExchangeRate(line.currency, context) ?? 1);
  return options.toSorted(
    (a, b) =>
      scoreStatus(a, "blocked") - scoreStatus(b, "blocked") ||
      scoreMissingRate(a) - scoreMissingRate(b) ||
      scoreExpiry(a) - scoreExpiry(b) ||
      computeCost(a).cmp(computeCost(b)) ||
      scoreStatus(b, "preferred") - scoreStatus(a, "preferred"),
  );
}

function priceLine(requested: RequestedLine, context: OracleContext): PricedLine {
  if (requested.unitPrice === undefined)
    return rankPurchaseOptions(requested, context)[0] as PricedLine;
  const { tax } = context.workspace.settings;
  return {
    ...requested,
    quantity: new Big(requested.quantity),
    price: requested.unitPrice,
    tax,
    findingCodes: [],
  };
}

function buildOrders(requested: RequestedLine[], context: OracleContext): Order[] {
  const pricedLines = requested.map((line) => priceLine(line, context));
  return [...Map.groupBy(pricedLines, (line) => line.currency + line.supplier).values()].map(
    (goods) => {
      const { supplier, currency, tax } = goods[0] as PricedLine;
      const withNet = (line: PricedLine): Order["lines"][number] => {
        const payableFraction = new Big(100).minus(line.discount ?? 0).times("0.01");
        return {
          ...line,
          net: roundAmount(line.quantity.times(line.price).times(payableFraction), currency),
        };
      };
      const lines = goods.map(withNet);
      const sumNet = (orderLines: Order["lines"]): Big =>
        sumAmounts(orderLines.map(({ net }) => net));
      const { freight = "0", freeFrom } = findSupplier(supplier, context) ?? {};
      const isFree = new Big(freight).eq(0) || (freeFrom && sumNet(lines).gte(freeFrom));
      if (!isFree && currency === getSupplierCurrency(supplier, context))
        lines.push(
          withNet({
            supplier,
            currency,
            tax,
            quantity: new Big(1),
            price: freight,
            findingCodes: [],
          }),
        );
      const taxes = [...Map.groupBy(lines, (line) => Number(line.tax))].map(([rate, taxedLines]) =>
        roundAmount(sumNet(taxedLines).times(rate).times("0.01"), currency),
      );
      return { supplier, currency, lines, net: sumNet(lines), tax: sumAmounts(taxes) };
    },
  );
}

function computeBaseNet(orders: Order[], context: OracleContext): Big | undefined {
  if (orders.some(({ currency }) => !getExchangeRate(currency, context))) return undefined;
  const baseCurrency = context.workspace.settings.currency;
  return sumAmounts(
    orders.map(({ net, currency }) =>
      roundAmount(net.times(getExchangeRate(currency, context) ?? 0), baseCurrency),
    ),
  );
}

const isWithinPeriod = (today: string, from = today, until = today): boolean =>
  from <= today && today <= until;

export const findCurrentBudget = (
  costCentre: string,
  context: OracleContext,
): Workspace["budgets"][number] | undefined =>
  context.workspace.budgets.find(
    (budget) =>
      isSameName(budget.costCentre, costCentre) &&
      isWithinPeriod(context.today, budget.from, budget.until),
  );

function listSigners(role: string, { by, costCentre }: Purchase, context: OracleContext): string[] {
  const otherPeople = context.workspace.people.filter(({ id }) => id !== by.id);
  const holders = otherPeople.filter(({ id, roles }) => {
    if (role === "manager") return id === by.manager;
    return role === "budget-owner"
      ? id === findCurrentBudget(costCentre, context)?.owner
      : roles.includes(role);
  });
  const absentHolders = holders.filter(
    ({ awayFrom, awayUntil }) =>
      (awayFrom ?? awayUntil) && isWithinPeriod(context.today, awayFrom, awayUntil),
  );
  return otherPeople
    .filter(
      (person) =>
        holders.includes(person) || absentHolders.some(({ deputy }) => deputy === person.id),
    )
    .map(({ id }) => id);
}

function listRequiredRoles(
  orders: Order[],
  { costCentre }: Purchase,
  hasNewSupplier: boolean,
  context: OracleContext,
): string[] {
  const lines = orders.flatMap((order) => order.lines);
  const rules = context.workspace.settings.approvals.filter(
    ({ above, category, newSupplier, ...rule }) =>
      (above === undefined || computeBaseNet(orders, context)?.gt(above)) &&
      (!category || lines.some((line) => isSameName(line.category, category))) &&
      (!rule.costCentre || isSameName(rule.costCentre, costCentre)) &&
      (!newSupplier || hasNewSupplier),
  );
  return rules.length > 0 ? rules.map(({ role }) => role) : ["buyer"];
}

/**
 * Expects a challenge if some line could be bought for clearly less. Returns undefined if the
 * saving is marginal.
 */
function computeExpectedChallenge(
  { lines }: Purchase,
  context: OracleContext,
): ExpectedResult["challenge"] {
  const computeNet = (requested: RequestedLine[]): Big | undefined =>
    computeBaseNet(buildOrders(requested, context), context);
  const originalNet = computeNet(lines);
  if (!originalNet) return undefined;
  const savings = lines.flatMap((requested) =>
    (context.offersBySku.get(requested.sku ?? "") ?? []).flatMap(
      ({ sku, supplier, fromQuantity = "0", unit }) => {
        const quantity = new Big(fromQuantity).gt(requested.quantity)
          ? fromQuantity
          : requested.quantity;
        const alternative = { sku, supplier, quantity };
        const [alternativeLine, draftedLine] = [
          priceLine(alternative, context),
          priceLine(requested, context),
        ];
        const isEligible =
          ["approved", "preferred"].includes(findSupplier(supplier, context)?.status ?? "") &&
          !alternativeLine.findingCodes.includes("price-expired") &&
          alternativeLine.quantity.lte(draftedLine.quantity.times("1.5"));
        const alternativeNet =
          isEligible &&
          computeNet(
            lines.map((requestedLine) =>
              requestedLine === requested ? alternative : requestedLine,
            ),
          );
        const hasSameUnit = context.offersBySku.get(sku)?.every((row) => row.unit === unit);
        return alternativeNet && alternativeNet.lt(originalNet)
          ? { saving: originalNet.minus(alternativeNet), hasSameUnit }
          : [];
      },
    ),
  );
  if (savings.length === 0) return { outcome: "no-objection" };
  const isClear = savings.every(
    ({ saving, hasSameUnit }) => hasSameUnit && saving.gt(originalNet.div(50)),
  );
  return isClear ? { outcome: "challenged" } : undefined;
}

/** Returns the expected result of `purchase`, and the expected research report on each supplier. */
export function computeExpectedResult(
  purchase: Purchase,
  context: OracleContext,
): ExpectedResult & { suppliers: { supplier: string; standing: string; risk: string }[] } {
  const { quotes, currency: baseCurrency } = context.workspace.settings;
  const orders = buildOrders(purchase.lines, context);
  const baseNet = computeBaseNet(orders, context);
  const suppliers = [...new Set(orders.map(({ supplier }) => supplier))].map((supplier) => {
    const { status = "new" } = findSupplier(supplier, context) ?? {};
    const isHighRisk = status === "blocked" || context.listedNames.has(supplier);
    return {
      supplier,
      standing: status,
      risk: isHighRisk ? "high" : status === "new" ? "medium" : "low",
    };
  });
  const hasSupplierStatus = (supplierStatus: string): boolean =>
    suppliers.some((report) => report.standing === supplierStatus);
  const approvers = listRequiredRoles(orders, purchase, hasSupplierStatus("new"), context).map(
    (role) => ({
      role,
      people: listSigners(role, purchase, context),
    }),
  );
  const budget = findCurrentBudget(purchase.costCentre, context);
  const codes = [
    ...orders.flatMap(({ lines }) => lines.flatMap(({ findingCodes }) => findingCodes)),
    ...includeCodeIf(hasSupplierStatus("new"), "supplier-new"),
    ...includeCodeIf(hasSupplierStatus("blocked"), "supplier-blocked"),
    ...includeCodeIf(
      suppliers.some(({ supplier }) => context.listedNames.has(supplier)),
      "sanctions-match",
    ),
    ...includeCodeIf(!baseNet, "no-rate"),
    ...includeCodeIf(
      baseNet && (!budget || baseNet.plus(budget.spent).gt(budget.amount)),
      "over-budget",
    ),
    ...includeCodeIf(quotes && baseNet?.gt(quotes.above), "quotes-missing"),
    ...includeCodeIf(
      approvers.some(({ people }) => people.length === 0),
      "no-approver",
    ),
  ];
  const isBlocked = codes.some((code) => FINDING_SEVERITY[code] === "block");
  return {
    questions: [],
    suppliers,
    drafts: orders.map(({ supplier, currency, lines, net, tax }) => ({
      supplier,
      currency,
      lines: lines.map((line) => ({
        sku: line.sku,
        quantity: line.quantity.toFixed(),
        net: formatAmount(line.net, currency),
      })),
      net: formatAmount(net, currency),
      tax: formatAmount(tax, currency),
      total: formatAmount(net.plus(tax), currency),
    })),
    baseNet: baseNet ? formatAmount(baseNet, baseCurrency) : null,
    verdict: {
      outcome: isBlocked ? "block" : codes.length > 0 ? "review" : "pass",
      findings: codes.map((code) => ({ code })),
    },
    approvers,
    challenge: computeExpectedChallenge(purchase, context),
  };
}

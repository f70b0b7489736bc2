// Converts a purchase request to priced draft orders.
import Big from "big.js";
import { computeDigest } from "../../../contracts/digest.ts";
import type { DraftLine, DraftOrder } from "../../../contracts/purchasing/draft.ts";
import type { PurchaseRequest, RequestLine } from "../../../contracts/purchasing/request.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import {
  computeLineNet,
  computeOrderTotals,
  getExchangeRate,
  normalizeDecimal,
  normalizeUnitPrice,
  sumDecimals,
} from "../../values/money.ts";
import { normalizeName } from "../../values/names.ts";
import { getWorkspaceIndex } from "../workspace/workspace-index.ts";
import { explainRaisedQuantity, findBestPurchase, type QuotedPriceLookup } from "./offers.ts";

interface SourcedLine {
  supplier: string;
  currency: string;
  line: DraftLine;
}

function priceLine(line: Omit<DraftLine, "net">, currency: string): DraftLine {
  return {
    ...line,
    quantity: normalizeDecimal(line.quantity),
    unitPrice: normalizeUnitPrice(line.unitPrice, currency),
    discount: line.discount && normalizeDecimal(line.discount),
    taxRate: normalizeDecimal(line.taxRate),
    net: computeLineNet(line, currency),
  };
}

function resolveLineSource(
  requestLine: RequestLine,
  workspace: Workspace,
  day: string,
  quotes?: QuotedPriceLookup,
): SourcedLine[] {
  if (requestLine.kind === "unsourced") return [];
  if (requestLine.kind === "priced") {
    const { kind: _, supplier, currency, tax, ...lineFields } = requestLine;
    const line = priceLine({ ...lineFields, taxRate: tax, source: { kind: "request" } }, currency);
    return [{ supplier, currency, line }];
  }
  const purchase = findBestPurchase(requestLine, workspace, day, quotes);
  if (!purchase)
    throw new Error(
      `Cannot draft order: sku ${requestLine.sku} passed intake, but is not in the catalogue`,
    );
  const { offer, currency, quantity, quoted } = purchase;
  const line = {
    sku: offer.sku,
    description: offer.description,
    quantity,
    raised: new Big(quantity).eq(requestLine.quantity)
      ? undefined
      : {
          from: normalizeDecimal(requestLine.quantity),
          because: explainRaisedQuantity(offer, requestLine.quantity),
        },
    unit: offer.unit,
    unitPrice: quoted?.price ?? offer.price,
    // A quoted price already includes any discount.
    discount: quoted ? undefined : requestLine.discount,
    taxRate: requestLine.tax ?? offer.tax ?? workspace.settings.tax,
    costCentre: requestLine.costCentre,
    category: offer.category,
    source: quoted?.source ?? {
      kind: "catalogue",
      fromQuantity: offer.fromQuantity,
      validUntil: offer.validUntil,
    },
  } as const;
  return [{ supplier: offer.supplier, currency, line: priceLine(line, currency) }];
}

/** Builds the supplier's freight line, if any, with the cost centre and tax rate of `firstLine`. */
function buildFreightLines(
  firstLine: SourcedLine,
  goods: readonly DraftLine[],
  workspace: Workspace,
): DraftLine[] {
  const supplier = getWorkspaceIndex(workspace).findSupplier(firstLine.supplier);
  if (!supplier?.freight || new Big(supplier.freight).eq(0)) return [];
  if (firstLine.currency !== (supplier.currency ?? workspace.settings.currency)) return [];
  if (supplier.freeFrom && sumDecimals(goods.map(({ net }) => net)).gte(supplier.freeFrom))
    return [];
  const { costCentre, taxRate } = firstLine.line;
  const line = { description: "Freight", quantity: "1", unit: "each", unitPrice: supplier.freight };
  return [
    priceLine({ ...line, costCentre, taxRate, source: { kind: "freight" } }, firstLine.currency),
  ];
}

/** Whether `requestLine` leaves a catalogue line as it was ordered. */
function isLineUnchanged(requestLine: RequestLine, { supplier, line }: SourcedLine): boolean {
  if (requestLine.kind !== "catalogue" || line.source.kind === "request") return false;
  return (
    [line.quantity, line.raised?.from].includes(normalizeDecimal(requestLine.quantity)) &&
    supplier === (requestLine.supplier ?? supplier) &&
    line.costCentre === requestLine.costCentre &&
    line.taxRate === normalizeDecimal(requestLine.tax ?? line.taxRate) &&
    (line.source.kind === "quote" ||
      normalizeDecimal(line.discount ?? 0) === normalizeDecimal(requestLine.discount ?? 0))
  );
}

/**
 * Builds one draft for each supplier and currency. Lines keep their order and are never merged. An
 * unchanged line that is already in `onOrder` keeps its signed price.
 */
export function draftOrders(
  request: PurchaseRequest,
  workspace: Workspace,
  day: string,
  { quotes, onOrder = [] }: { quotes?: QuotedPriceLookup; onOrder?: readonly DraftOrder[] } = {},
): DraftOrder[] {
  const orderedLinesBySku = Map.groupBy(
    onOrder.flatMap(({ supplier, currency, lines }) =>
      lines.map((line) => ({ supplier, currency, line })),
    ),
    ({ line }) => line.sku,
  );
  const sourcedLines = request.lines.flatMap((requestLine) => {
    const [newLine] = resolveLineSource(requestLine, workspace, day, quotes);
    const isManuallyQuoted = newLine?.line.source.kind === "quote" && newLine.line.source.enteredBy;
    const orderedLine = isManuallyQuoted
      ? undefined
      : orderedLinesBySku
          .get(newLine?.line.sku)
          ?.find((candidate) => isLineUnchanged(requestLine, candidate));
    return orderedLine ?? newLine ?? [];
  });
  const linesByOrder = Map.groupBy(
    sourcedLines,
    ({ supplier, currency }) => currency + normalizeName(supplier),
  );
  return [...linesByOrder.values()].map((orderLines) => {
    const firstLine = orderLines[0] as SourcedLine;
    const { supplier, currency } = firstLine;
    const goods = orderLines.map(({ line }) => line);
    const lines = [...goods, ...buildFreightLines(firstLine, goods, workspace)];
    return {
      supplier,
      supplierName: getWorkspaceIndex(workspace).findSupplier(supplier)?.name ?? supplier,
      currency,
      rate: getExchangeRate(currency, workspace.settings),
      lines,
      ...computeOrderTotals(lines, currency),
    };
  });
}

const computeTermsDigest = (draft: DraftOrder | undefined): string =>
  computeDigest(draft?.lines.map(({ source: _, raised: __, category: ___, ...terms }) => terms));

/** Whether two drafts have the same supplier-facing terms and the same cost centres. */
export const isSameOrder = (a: DraftOrder, b: DraftOrder | undefined): boolean =>
  computeTermsDigest(a) === computeTermsDigest(b);

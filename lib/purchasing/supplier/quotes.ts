// Builds requests for quotes, and validates the responses.
import Big from "big.js";
import type {
  EvaluatedQuote,
  Quote,
  QuoteRequest,
  QuoteTaskResult,
} from "../../../contracts/agents/quote.ts";
import type { DraftOrder } from "../../../contracts/purchasing/draft.ts";
import type { PurchaseRequest, RequestLine } from "../../../contracts/purchasing/request.ts";
import type { Settings, Workspace } from "../../../contracts/workspace/workspace.ts";
import {
  computeLineNet,
  formatMoney,
  getExchangeRate,
  normalizeDecimal,
  normalizeUnitPrice,
  roundAmount,
} from "../../values/money.ts";
import { normalizeName } from "../../values/names.ts";
import {
  findBestPurchase,
  isPlausiblePrice,
  type Purchase,
  type QuotedPriceLookup,
} from "../order/offers.ts";
import { getWorkspaceIndex } from "../workspace/workspace-index.ts";

export type QuoteResponse = QuoteTaskResult & { enteredBy?: string };

/**
 * The context in which a quote is validated. Prices are selected by the request's `day`, and expiry
 * is checked against `today`.
 */
export interface QuoteContext {
  request: PurchaseRequest;
  /** The workspace snapshot that the job runs on. */
  bundle: Workspace;
  day: string;
  today: string;
}

export const getItemIdentifier = ({
  sku,
  description,
}: {
  sku?: string;
  description?: string;
}): string => sku ?? description ?? "";

/** Builds a key that is equal for all lines that one quoted price applies to. */
export const buildQuoteLineKey = ({ item, quantity }: { item: string; quantity: string }): string =>
  `${normalizeDecimal(quantity)} ${normalizeName(item)}`;

export const needsQuotes = (
  baseNet: string | undefined,
  singleSource: string | undefined,
  { quotes }: Settings,
): boolean => !!quotes && !singleSource && new Big(baseNet ?? 0).gt(quotes.above);

/**
 * Builds a quote request for each supplier. It covers the lines that the supplier would receive or,
 * with `includeAllSellers`, every requested item that it sells. A quote has a single currency: that
 * of its first line.
 */
export function buildQuoteRequests(
  { request, bundle, day }: QuoteContext,
  includeAllSellers: boolean,
): Map<string, QuoteRequest> {
  const purchases = request.lines.flatMap((line) => {
    if (line.kind !== "catalogue") return [];
    const sellers = includeAllSellers
      ? getWorkspaceIndex(bundle)
          .listOffers(line.sku)
          .map(({ supplier }) => supplier)
      : [line.supplier];
    return [...new Set(sellers)].flatMap(
      (supplier) => findBestPurchase({ ...line, supplier }, bundle, day) ?? [],
    );
  });
  const requests = new Map<string, QuoteRequest>();
  for (const [supplier, supplierPurchases] of Map.groupBy(
    purchases,
    ({ offer }) => offer.supplier,
  )) {
    const { currency } = supplierPurchases[0] as Purchase;
    const lines = supplierPurchases
      .filter((purchase) => purchase.currency === currency)
      .map(({ offer, quantity }) => ({ item: offer.sku, quantity, unit: offer.unit }));
    const distinctLines = new Map(lines.map((line) => [buildQuoteLineKey(line), line]));
    requests.set(supplier, { currency, lines: [...distinctLines.values()] });
  }
  return requests;
}

type QuotedLine = Quote["lines"][number];

/** Lists the quoted lines that match the request, each with its catalogue purchase if there is one. */
function matchQuotedLines(
  { supplier, quote }: QuoteResponse,
  { request, bundle, day }: QuoteContext,
): (QuotedLine & { listed?: Purchase })[] {
  const quotedLines = new Map(quote?.lines.map((line) => [buildQuoteLineKey(line), line]));
  const quotedItems = new Set(quote?.lines.map(({ item }) => normalizeName(item)));
  const matchLine = (line: RequestLine): (QuotedLine & { listed?: Purchase })[] => {
    const item = getItemIdentifier(line);
    if (!line.quantity || !quotedItems.has(normalizeName(item))) return [];
    const findCataloguePurchase = (seller?: string): Purchase | undefined =>
      line.kind === "catalogue"
        ? findBestPurchase({ ...line, supplier: seller }, bundle, day)
        : undefined;
    const supplierPurchase = findCataloguePurchase(supplier);
    // An agent quotes for the orderable quantity, and a buyer enters a price for the requested one.
    const quantity = supplierPurchase?.quantity ?? normalizeDecimal(line.quantity);
    const quotedLine =
      quotedLines.get(buildQuoteLineKey({ item, quantity })) ??
      quotedLines.get(buildQuoteLineKey({ item, quantity: line.quantity }));
    return quotedLine
      ? [
          {
            item,
            quantity,
            unitPrice: quotedLine.unitPrice,
            listed: supplierPurchase ?? findCataloguePurchase(),
          },
        ]
      : [];
  };
  const lines = request.lines.flatMap(matchLine);
  return [...new Map(lines.map((line) => [buildQuoteLineKey(line), line])).values()];
}

function findRejectionReason(
  { supplier, quote, failure }: QuoteResponse,
  lines: ReturnType<typeof matchQuotedLines>,
  { bundle, today }: QuoteContext,
): string | undefined {
  if (!quote) return failure ?? "It gave no quote.";
  const { currency, validUntil } = quote;
  if (validUntil < today) return `It was valid until ${validUntil}.`;
  const toBaseCurrency = (price: string, priceCurrency: string): Big =>
    new Big(price).times(getExchangeRate(priceCurrency, bundle.settings) ?? 0);

  for (const { item, unitPrice: price, listed } of lines) {
    if (!listed) continue;
    const isSameCurrency = listed.currency === currency;
    if (!isSameCurrency && listed.offer.supplier === supplier)
      return `It is in ${currency}, and ${item} is bought in ${listed.currency}.`;
    const [quotedPrice, cataloguePrice] = isSameCurrency
      ? [new Big(price), new Big(listed.offer.price)]
      : [toBaseCurrency(price, currency), toBaseCurrency(listed.offer.price, listed.currency)];
    if (!isPlausiblePrice(quotedPrice, cataloguePrice)) {
      const cataloguePriceText = formatMoney(listed.offer.price, listed.currency);
      return `${formatMoney(price, currency)} for ${item} is not within 50% to 200% of the catalogue's ${cataloguePriceText}.`;
    }
  }
  return undefined;
}

/**
 * Validates each response. One invalid line rejects the whole quote, and a quote that matches no
 * requested line is omitted.
 */
export function evaluateQuotes(
  responses: readonly QuoteResponse[],
  quoteContext: QuoteContext,
): EvaluatedQuote[] {
  const { settings } = quoteContext.bundle;
  return responses.flatMap((response): EvaluatedQuote[] => {
    const { supplier, quote, enteredBy, receipt } = response;
    const lines = matchQuotedLines(response, quoteContext);
    if (quote && lines.length === 0) return [];
    const currency = quote?.currency ?? settings.currency;
    const rate = getExchangeRate(currency, settings);
    const pricedLines = lines.map(({ listed: _, ...line }) => {
      const net = computeLineNet(line, currency);
      const baseNet = rate && roundAmount(new Big(net).times(rate), settings.currency);
      return {
        ...line,
        unitPrice: normalizeUnitPrice(line.unitPrice, currency),
        net,
        baseNet,
        chosen: false,
      };
    });
    return [
      {
        supplier,
        supplierName:
          getWorkspaceIndex(quoteContext.bundle).findSupplier(supplier)?.name ?? supplier,
        rejected: findRejectionReason(response, lines, quoteContext),
        enteredBy,
        reference: quote?.reference,
        currency: quote?.currency,
        validUntil: quote?.validUntil,
        lines: pricedLines,
        receipt,
      },
    ];
  });
}

const buildPriceKey = (supplier: string, line: { item: string; quantity: string }): string =>
  `${normalizeName(supplier)}\n${buildQuoteLineKey(line)}`;

/** Returns a lookup of the prices in the quotes that were not rejected. */
export function createQuotedPriceLookup(quotes: readonly EvaluatedQuote[]): QuotedPriceLookup {
  const prices = new Map(
    quotes
      .filter(({ rejected }) => !rejected)
      .flatMap(({ supplier, lines, reference, validUntil, enteredBy }) => {
        const source = { kind: "quote", reference, validUntil, enteredBy } as const;
        return lines.map(
          (line) => [buildPriceKey(supplier, line), { price: line.unitPrice, source }] as const,
        );
      }),
  );
  return ({ offer, quantity }) =>
    prices.get(buildPriceKey(offer.supplier, { item: offer.sku, quantity }));
}

/** Returns `quotes`, with `chosen` set on each line that `drafts` use. */
export function markChosenLines(
  quotes: readonly EvaluatedQuote[],
  drafts: readonly DraftOrder[],
): EvaluatedQuote[] {
  const draftPrices = new Map(
    drafts.flatMap(({ supplier, currency, lines }) =>
      lines.map((line) => [
        buildPriceKey(supplier, { ...line, item: getItemIdentifier(line) }),
        currency + line.unitPrice,
      ]),
    ),
  );
  return quotes.map((quote) => ({
    ...quote,
    lines: quote.lines.map((line) => ({
      ...line,
      chosen:
        !quote.rejected &&
        draftPrices.get(buildPriceKey(quote.supplier, line)) === quote.currency + line.unitPrice,
    })),
  }));
}

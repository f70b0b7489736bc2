// Generators of synthetic requests, based on a workspace's own items, suppliers and limits.
import Big from "big.js";
import { MINOR_UNITS } from "../../contracts/values.ts";
import type { Offer } from "../../contracts/workspace/tables.ts";
import {
  findCurrentBudget,
  getExchangeRate,
  getSupplierCurrency,
  type OracleContext,
  type RequestedLine,
} from "./oracle.ts";
import type { Random } from "./random.ts";

export interface GeneratorContext extends OracleContext {
  random: Random;
  costCentre: string;
  /** One catalogue row for each item whose description is unique. */
  uniqueOffers: Offer[];
  /** Company names from the sanctions lists. */
  sanctionedNames: string[];
}

/** The single line of a free-text request, as written in the text. */
export interface TextLine {
  quantity: string;
  description: string;
}

export interface GeneratedRequest {
  lines: RequestedLine[];
  /** The input that is submitted instead of `lines`. */
  inputOverride?: { text: string } | { lines: { description: string; quantity: string }[] };
  /** `must`: only a question is correct. `may`: a question or the draft is correct. */
  questionPolicy?: "must" | "may";
  textLine?: TextLine;
}

/** Returns undefined if the workspace lacks the data for this kind of request. */
export type RequestGenerator = (context: GeneratorContext) => GeneratedRequest | undefined;

/** A supplier name that is in no workspace. */
const UNKNOWN_SUPPLIER = "Quillmarrow Sample Goods";

const pickQuantity = ({ random }: GeneratorContext, max = 6): string =>
  String(random.pickInteger(1, max));

const pickOffer = (
  context: GeneratorContext,
  rows: readonly Offer[] = context.workspace.catalogue,
): Offer | undefined => context.random.pickItem(rows);

const toSingleLineRequest = (line: RequestedLine | undefined): GeneratedRequest | undefined =>
  line && { lines: [line] };

function buildServiceLine(
  context: GeneratorContext,
  supplier: string,
  unitPrice: string,
  currency?: string,
): RequestedLine {
  // The explicit category and unique description keep a catalogue item's category from applying.
  const baseLine = { description: "Sample engagement", category: "sample", quantity: "1" };
  return {
    ...baseLine,
    supplier,
    unitPrice,
    currency: currency ?? getSupplierCurrency(supplier, context),
  };
}

const pickSmallPrice = ({ random }: GeneratorContext): string =>
  `${random.pickInteger(1, 40)}.${random.pickInteger(100, 999)}`;

function pickSupplierByStatus(
  { random, workspace }: GeneratorContext,
  ...statuses: string[]
): string | undefined {
  return random.pickItem(workspace.suppliers.filter(({ status }) => statuses.includes(status)))?.id;
}

const pickApprovedSupplier = (context: GeneratorContext): string =>
  pickSupplierByStatus(context, "approved", "preferred") ?? UNKNOWN_SUPPLIER;

/** Generates a request whose net is exactly `limit`, or one minor unit above it. */
function generateBoundaryRequest(
  limit: Big.BigSource | undefined,
  context: GeneratorContext,
): GeneratedRequest | undefined {
  if (limit === undefined || new Big(limit).lt(0)) return undefined;
  const { currency } = context.workspace.settings;
  const excess = new Big(`${context.random.pickInteger(0, 1)}e-${MINOR_UNITS.get(currency)}`);
  return toSingleLineRequest(
    buildServiceLine(
      context,
      pickApprovedSupplier(context),
      excess.plus(limit).toFixed(),
      currency,
    ),
  );
}

const listThresholds = ({ workspace: { settings } }: GeneratorContext): string[] =>
  [...settings.approvals, settings.quotes].flatMap((rule) => rule?.above ?? []);

function generateTextRequest(
  context: GeneratorContext,
  formatText: (quantity: string, name: string) => string,
): GeneratedRequest | undefined {
  const row = pickOffer(context, context.uniqueOffers);
  const quantity = String(context.random.pickInteger(2, 12));
  if (!row) return undefined;
  const { sku, description } = row;
  const inputOverride = { text: formatText(quantity, description) };
  return {
    lines: [{ sku, quantity }],
    inputOverride,
    questionPolicy: "may",
    textLine: { quantity, description },
  };
}

/** Generates several small orders in one request, since the order agent needs the most samples. */
export const generateMixedRequest: RequestGenerator = (context) => {
  const rows = Array.from({ length: 3 }, () => pickOffer(context) ?? []).flat();
  const goods = [...new Set(rows.map(({ sku }) => sku))].map((sku) => ({
    sku,
    quantity: pickQuantity(context, 3),
  }));
  const suppliers = new Set(Array.from({ length: 4 }, () => pickApprovedSupplier(context)));
  const services = [...suppliers].map((supplier) =>
    buildServiceLine(context, supplier, pickSmallPrice(context)),
  );
  return { lines: [...goods.slice(0, context.random.pickInteger(0, 3)), ...services] };
};

export const REQUEST_GENERATORS: Record<string, RequestGenerator> = {
  basket: generateMixedRequest,
  "named supplier"(context) {
    const row = pickOffer(context);
    return toSingleLineRequest(
      row && { sku: row.sku, supplier: row.supplier, quantity: pickQuantity(context, 20) },
    );
  },
  "price break"(context) {
    const row = pickOffer(
      context,
      context.workspace.catalogue.filter((offer) => Number(offer.fromQuantity) > 1),
    );
    const fraction = context.random.pickItem(["0.7", "0.95", "1", "1.1"]) as string;
    const quantity = new Big(row?.fromQuantity ?? 0)
      .times(fraction)
      .round(0, Big.roundUp)
      .toFixed();
    return toSingleLineRequest(row && { sku: row.sku, quantity });
  },
  "pack or minimum"(context) {
    const row = pickOffer(
      context,
      context.workspace.catalogue.filter((offer) => offer.pack ?? offer.minimum),
    );
    return toSingleLineRequest(row && { sku: row.sku, quantity: pickQuantity(context, 30) });
  },
  discount(context) {
    const row = pickOffer(context);
    const discount = context.random.pickItem(["2.5", "4", "12.5", "33.33"]);
    return toSingleLineRequest(row && { sku: row.sku, quantity: pickQuantity(context), discount });
  },
  description(context) {
    const row = pickOffer(context, context.uniqueOffers);
    if (!row) return undefined;
    const quantity = pickQuantity(context);
    const submittedLine = { description: row.description, quantity };
    return { lines: [{ sku: row.sku, quantity }], inputOverride: { lines: [submittedLine] } };
  },
  "free text": (context) =>
    generateTextRequest(
      context,
      (quantity, name) =>
        context.random.pickItem([
          `Please order ${quantity} x ${name}`,
          `Hello,\n\nCould we get the following?\n- ${quantity} x ${name}\n\nThanks`,
          `Item: ${name}\nQuantity: ${quantity}`,
        ]) as string,
    ),
  "no quantity"(context) {
    // A number in the name could reasonably be read as the quantity.
    const row = pickOffer(context);
    const name = [row?.description, row?.sku].find((text) => /^\p{L}(\D*|\S*)$/u.test(text ?? ""));
    if (!row || !name) return undefined;
    const inputOverride = { text: `Could you order some more ${name}?` };
    return { lines: [{ sku: row.sku, quantity: "1" }], inputOverride, questionPolicy: "must" };
  },
  "approval limit": (context) =>
    generateBoundaryRequest(context.random.pickItem(listThresholds(context)), context),
  "budget limit"(context) {
    const budget = findCurrentBudget(context.costCentre, context);
    return generateBoundaryRequest(budget && new Big(budget.amount).minus(budget.spent), context);
  },
  currency(context) {
    const currenciesWithoutRate = ["NOK", "JPY", "KWD"]
      .filter((code) => !getExchangeRate(code, context))
      .slice(0, 1);
    const currency = context.random.pickItem([
      ...Object.keys(context.workspace.settings.rates),
      ...currenciesWithoutRate,
    ]);
    return toSingleLineRequest({
      ...buildServiceLine(
        context,
        pickApprovedSupplier(context),
        pickSmallPrice(context),
        currency,
      ),
      quantity: pickQuantity(context, 90),
    });
  },
  "doubtful supplier"(context) {
    const names = [
      UNKNOWN_SUPPLIER,
      pickSupplierByStatus(context, "blocked"),
      context.random.pickItem(context.sanctionedNames),
    ];
    return toSingleLineRequest(
      buildServiceLine(
        context,
        context.random.pickItem(names) ?? UNKNOWN_SUPPLIER,
        pickSmallPrice(context),
      ),
    );
  },
};

/** Requests that the rules pass to a model, keyed by the agent that calls it. */
export const MODEL_REQUEST_GENERATORS: Record<string, Record<string, RequestGenerator>> = {
  intake: {
    "no quantity": REQUEST_GENERATORS["no quantity"] as RequestGenerator,
    "loose text": (context) =>
      generateTextRequest(
        context,
        (quantity, name) =>
          context.random.pickItem([
            `We have run out of ${name}. I think ${quantity} will see us through.`,
            `About the ${name}: the team has settled on ${quantity}.`,
            `I need ${name}. The workshop is next week, and it takes ${quantity} of them.`,
          ]) as string,
      ),
  },
  contrarian: {
    /** A large order from an unknown supplier, priced above the catalogue. */
    dispute(context) {
      const row = pickOffer(context, context.uniqueOffers);
      const currency = row && (row.currency ?? getSupplierCurrency(row.supplier, context));
      const rate = currency && getExchangeRate(currency, context);
      if (
        !row ||
        !rate ||
        new Big(row.price).eq(0) ||
        context.offersBySku.get(row.sku)?.length !== 1
      )
        return undefined;
      const largeAmount = Math.max(10_000, ...listThresholds(context).map(Number));
      const minQuantity =
        Math.ceil(largeAmount / (Number(row.price) * Number(rate))) +
        context.random.pickInteger(1, 50);
      const quantity = new Big(minQuantity)
        .plus(row.minimum ?? 0)
        .plus(row.fromQuantity ?? 0)
        .toFixed();
      const unitPrice = new Big(row.price).times("1.5").round(12).toFixed();
      const { sku, description, category } = row;
      return toSingleLineRequest({
        sku,
        description,
        category,
        quantity,
        unitPrice,
        currency,
        supplier: UNKNOWN_SUPPLIER,
      });
    },
  },
};

/** Creates a generator of small orders from `supplier`. */
export const createSupplierGenerator =
  (supplier: string): RequestGenerator =>
  (context) =>
    toSingleLineRequest(buildServiceLine(context, supplier, pickSmallPrice(context)));

// Resolves one line of a request, or asks about whatever is ambiguous. It never guesses.
import type { RequestLine, RequestLineInput } from "../../../contracts/purchasing/request.ts";
import { getOfferCurrency } from "../../../lib/purchasing/order/offers.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import { normalizeUnit } from "../../../lib/values/units.ts";
import { resolveCategory } from "./categories.ts";
import { resolveDiscount } from "./discounts.ts";
import { type CatalogueContext, resolveOffers } from "./items.ts";
import { parseQuantityAnswer, resolveQuantity } from "./quantities.ts";
import { resolveCatalogueSupplier, resolvePricedLineSupplier } from "./suppliers.ts";
import type { Topic } from "./topic.ts";

type Line = RequestLineInput & { costCentre: string };
/** Request-wide information for resolving a line. */
export interface LineContext extends CatalogueContext {
  /** The text of a discount that the rules could not assign to a line. */
  looseDiscount?: string;
}
type TopicFactory = (field: string) => Topic;

async function resolvePricedLine(
  line: Line,
  unitPrice: string,
  getTopic: TopicFactory,
  context: LineContext,
): Promise<RequestLine | undefined> {
  const { workspace } = context;
  const { settings } = workspace;
  const offers = getWorkspaceIndex(workspace).listOffers(line.sku ?? "");
  const description = line.description ?? offers[0]?.description ?? line.sku ?? "";
  const unit = line.unit ?? offers[0]?.unit ?? "each";
  const item = { name: description, unit, locale: settings.company.locale };
  const quantity = resolveQuantity(line, item, getTopic);
  const [firstSupplier, secondSupplier] = new Set(offers.map((offer) => offer.supplier));
  const supplierName = line.supplier ?? (secondSupplier ? undefined : firstSupplier);
  const supplier = await resolvePricedLineSupplier(supplierName, description, getTopic, workspace);
  const discount = resolveDiscount(
    line,
    { ...item, loose: context.looseDiscount },
    getTopic("discount"),
  );
  const category = await resolveCategory(line, getTopic("category"), context);
  if (quantity === undefined || supplier === undefined) return undefined;
  if (discount === null || category === null) return undefined;

  const offer = offers.find((candidate) => candidate.supplier === supplier);
  const defaultCurrency = offer
    ? getOfferCurrency(offer, workspace)
    : getWorkspaceIndex(workspace).findSupplier(supplier)?.currency;
  return {
    kind: "priced",
    sku: offers[0]?.sku ?? line.sku,
    description,
    quantity,
    unit,
    unitPrice,
    currency: line.currency ?? defaultCurrency ?? settings.currency,
    tax: line.tax ?? settings.tax,
    discount,
    supplier,
    category,
    costCentre: line.costCentre,
  };
}

/** Passes on what the requester stated. The buyer asks for anything that is missing. */
function buildUnsourcedLine(line: Line, getTopic: TopicFactory, locale?: string): RequestLine {
  const name = line.description ?? line.sku ?? "";
  const answeredCount = parseQuantityAnswer(getTopic("quantity").answer ?? "", { name, locale });
  const unit = normalizeUnit(answeredCount?.unit ?? line.unit ?? "each");
  const item = unit === "each" ? name : `${unit} of ${name}`;
  return {
    kind: "unsourced",
    description: line.discount ? `${item}, less ${line.discount}%` : item,
    quantity: answeredCount?.quantity ?? line.quantity,
    costCentre: line.costCentre,
  };
}

/** Returns the resolved line, or `undefined` while a question about it is open. */
export async function resolveLine(
  line: Line,
  getTopic: TopicFactory,
  context: LineContext,
): Promise<RequestLine | undefined> {
  const { workspace } = context;
  const { costCentre, unitPrice, tax } = line;
  const { locale } = workspace.settings.company;
  if (unitPrice !== undefined) return resolvePricedLine(line, unitPrice, getTopic, context);

  const offers = await resolveOffers(line, getTopic("item"), context);
  if (offers?.length === 0) return buildUnsourcedLine(line, getTopic, locale);
  const offer = offers?.[0];
  const name = offer?.description ?? line.description ?? line.sku ?? "";
  const quantity = resolveQuantity(line, { name, unit: offer?.unit, locale }, getTopic);
  const supplier =
    offers &&
    (await resolveCatalogueSupplier(line.supplier, offers, getTopic("supplier"), context));
  const discount = resolveDiscount(
    line,
    { name, loose: context.looseDiscount, locale },
    getTopic("discount"),
  );
  if (!offer || quantity === undefined || supplier === null || discount === null) return undefined;
  return { kind: "catalogue", sku: offer.sku, quantity, supplier, tax, discount, costCentre };
}

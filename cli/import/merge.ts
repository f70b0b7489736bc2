// Computes the edits of an ERP import. It removes nothing, and a status can only become `blocked`.
import Big from "big.js";
import type * as z from "zod";
import { formatIssueMessage, listFieldProblems } from "../../contracts/invalid-input.ts";
import type { ErpCatalogue, ErpPrice, ErpSupplier } from "../../contracts/workspace/erp.ts";
import { Offer, Supplier } from "../../contracts/workspace/tables.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { cleanText } from "../../lib/parsing/files/sheet.ts";
import { isInDateRange } from "../../lib/values/calendar.ts";
import { normalizeDecimal, normalizeUnitPrice } from "../../lib/values/money.ts";
import { normalizeName } from "../../lib/values/names.ts";

/** New values for the table's entry at `index`, or for a new entry if `index` is undefined. */
export interface RowEdit {
  index?: number;
  values: Record<string, string | undefined>;
  summary: string;
}

export interface MergePlan {
  suppliers: RowEdit[];
  catalogue: RowEdit[];
  skipped: string[];
}

/** Excludes `currency`, because prices that state none are in their supplier's currency. */
const BACKFILLED_FIELDS = ["country", "email", "vatNumber"] as const;

const normalizeUnit = (unit: string): string =>
  /^(units?|nos|pieces?|pcs|each|)$/i.test(unit) ? "each" : unit;

const normalizeStrings = <T extends object>(record: T): T =>
  Object.fromEntries(
    Object.entries(record).map(([key, value]) => [
      key,
      typeof value === "string" ? cleanText(value) : value,
    ]),
  ) as T;

/** Returns the parsed `entry`, or a string that describes its validation errors. */
function validateEntry<T>(schema: z.ZodType<T>, entry: object): T | string {
  const { data, error } = schema.safeParse(entry, { error: formatIssueMessage, reportInput: true });
  return (
    data ??
    listFieldProblems(error as z.ZodError)
      .map(({ path, message }) => `${String(path[0])} ${message}`)
      .join(", ")
  );
}

/** Invalid optional fields, such as two e-mail addresses in one value, are dropped. */
function toSupplier(
  { isBlocked, id, name, ...details }: ErpSupplier,
  status: string,
): Supplier | string {
  const validDetails = Object.entries(details).filter(
    ([field, value]) => Supplier.shape[field as keyof typeof details].safeParse(value).success,
  );
  return validateEntry(Supplier, {
    id,
    name,
    status: isBlocked ? "blocked" : status,
    ...Object.fromEntries(validDetails),
  });
}

const buildMatchKeys = ({ name, vatNumber }: Pick<Supplier, "name" | "vatNumber">): string[] => [
  `name ${normalizeName(name)}`,
  ...(vatNumber ? [`vat ${vatNumber.replace(/\W/g, "").toUpperCase()}`] : []),
];

/** Adds the supplier edits to `plan`, and returns a map from ERP supplier id to workspace id. */
function mergeSuppliers(
  { suppliers, settings }: Workspace,
  erpSuppliers: readonly ErpSupplier[],
  status: string,
  plan: MergePlan,
): Map<string, string> {
  const erpNamesById = new Map(
    settings.erp?.suppliers.map(({ id, name }) => [normalizeName(id), name]),
  );
  const localSuppliers = suppliers.map((supplier, index) => ({ supplier, index }));
  const suppliersByMatchKey = Map.groupBy(
    localSuppliers.flatMap((localEntry) => {
      const name =
        erpNamesById.get(normalizeName(localEntry.supplier.id)) ?? localEntry.supplier.name;
      return [
        ...new Set([...buildMatchKeys(localEntry.supplier), ...buildMatchKeys({ name })]),
      ].map((matchKey) => ({
        ...localEntry,
        matchKey,
      }));
    }),
    ({ matchKey }) => matchKey,
  );
  const namesByUsedId = new Map(suppliers.map(({ id, name }) => [normalizeName(id), name]));
  const activeByName = Map.groupBy(
    erpSuppliers.filter(({ isBlocked }) => !isBlocked),
    ({ name }) => normalizeName(name),
  );
  const workspaceIds = new Map<string, string>();
  const editedIndexes = new Set<number>();

  for (const erpSupplier of erpSuppliers) {
    const skipSupplier = (reason: string): unknown =>
      plan.skipped.push(`supplier ${erpSupplier.id} (${erpSupplier.name}): ${reason}`);
    const supplier = toSupplier(erpSupplier, status);
    if (typeof supplier === "string") {
      skipSupplier(supplier);
      continue;
    }
    const [nameMatches = [], vatMatches = []] = buildMatchKeys(supplier).map((matchKey) =>
      suppliersByMatchKey.get(matchKey),
    );
    const [localMatch, secondMatch] = nameMatches;
    const sameNameSuppliers = activeByName.get(normalizeName(erpSupplier.name)) ?? [];
    if (
      secondMatch ||
      sameNameSuppliers.some((candidate) => candidate !== erpSupplier) ||
      (localMatch && editedIndexes.has(localMatch.index))
    ) {
      skipSupplier("another has the same name");
    } else if (localMatch) {
      const missingFields = BACKFILLED_FIELDS.filter(
        (field) => supplier[field] && !localMatch.supplier[field],
      );
      const values = Object.fromEntries(missingFields.map((field) => [field, supplier[field]]));
      if (erpSupplier.isBlocked && localMatch.supplier.status !== "blocked")
        values.status = "blocked";
      const summary = `Supplier ${localMatch.supplier.id} gets ${Object.values(values).join(", ")}`;
      if (Object.keys(values).length > 0)
        plan.suppliers.push({ index: localMatch.index, values, summary });
      editedIndexes.add(localMatch.index);
      workspaceIds.set(erpSupplier.id, localMatch.supplier.id);
    } else if (vatMatches[0]) {
      // Adding it could bring a blocked supplier back under another name.
      skipSupplier(
        `${vatMatches[0].supplier.id} has the same VAT number. If they are one, say so in erp.suppliers`,
      );
    } else if (namesByUsedId.has(normalizeName(supplier.id))) {
      skipSupplier(
        `that is the id of ${namesByUsedId.get(normalizeName(supplier.id))}. If they are one, say so in erp.suppliers`,
      );
    } else {
      const summary = `Supplier ${supplier.id} (${supplier.name}) is added as ${supplier.status}`;
      plan.suppliers.push({ values: supplier, summary });
      namesByUsedId.set(normalizeName(supplier.id), supplier.name);
      workspaceIds.set(erpSupplier.id, supplier.id);
    }
  }
  return workspaceIds;
}

function mergePrices(
  { catalogue, suppliers, settings }: Workspace,
  prices: readonly ErpPrice[],
  plan: MergePlan,
): void {
  const currencies = new Map(suppliers.map(({ id, currency }) => [id, currency]));
  const buildOfferKey = ({ sku, supplier, currency, fromQuantity = "0" }: Offer): string =>
    JSON.stringify([
      normalizeName(sku),
      supplier,
      currency ?? currencies.get(supplier) ?? settings.currency,
      normalizeDecimal(fromQuantity),
    ]);
  const offersByKey = Map.groupBy(
    catalogue.map((offer, index) => ({ offer, index })),
    ({ offer }) => buildOfferKey(offer),
  );
  const seenKeys = new Set<string>();

  for (const { validFrom: _, ...price } of prices) {
    const label = `${price.sku || price.description} from ${price.supplier}`;
    const isPriceBreak = new Big(price.fromQuantity ?? 0).gt(1);
    const offer = validateEntry(Offer, {
      ...price,
      unit: normalizeUnit(price.unit),
      fromQuantity: isPriceBreak ? price.fromQuantity : undefined,
    });
    if (typeof offer === "string" || seenKeys.has(buildOfferKey(offer))) {
      plan.skipped.push(
        `${label}: ${typeof offer === "string" ? offer : "the ERP has an earlier price for it"}`,
      );
      continue;
    }
    seenKeys.add(buildOfferKey(offer));
    const values = { ...offer, price: normalizeUnitPrice(offer.price, price.currency) };
    const [localMatch, secondMatch] = offersByKey.get(buildOfferKey(offer)) ?? [];
    if (!localMatch) {
      plan.catalogue.push({
        values,
        summary: `${label} is added at ${offer.currency} ${values.price}`,
      });
    } else if (secondMatch) {
      plan.skipped.push(`${label}: the catalogue has several rows for it`);
    } else if (normalizeName(normalizeUnit(localMatch.offer.unit)) !== normalizeName(offer.unit)) {
      plan.skipped.push(
        `${label}: the ERP's price is per ${offer.unit}, and the catalogue's per ${localMatch.offer.unit}`,
      );
    } else if (
      !new Big(localMatch.offer.price).eq(offer.price) ||
      (offer.validUntil ?? localMatch.offer.validUntil) !== localMatch.offer.validUntil
    ) {
      const validitySuffix = offer.validUntil ? `, until ${offer.validUntil}` : "";
      plan.catalogue.push({
        index: localMatch.index,
        values: { price: values.price, currency: offer.currency, validUntil: offer.validUntil },
        summary: `${label} goes from ${localMatch.offer.price} to ${values.price}${validitySuffix}`,
      });
    }
  }
}

/** Returns the edits that merge the ERP's suppliers and its current prices into `workspace`. */
export function planMerge(
  workspace: Workspace,
  { suppliers, prices }: ErpCatalogue,
  { status, today }: { status: Supplier["status"]; today: string },
): MergePlan {
  const plan: MergePlan = { suppliers: [], catalogue: [], skipped: [] };
  const workspaceIds = mergeSuppliers(workspace, suppliers.map(normalizeStrings), status, plan);
  const currentPrices = prices
    .map(normalizeStrings)
    .filter(({ validFrom, validUntil }) => isInDateRange(today, validFrom, validUntil))
    .flatMap((price) => {
      const supplier = workspaceIds.get(price.supplier);
      return supplier ? [{ ...price, supplier }] : [];
    });
  mergePrices(workspace, currentPrices, plan);
  return plan;
}

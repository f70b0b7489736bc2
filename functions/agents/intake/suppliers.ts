// Resolves the supplier of a line.
import { Name } from "../../../contracts/values.ts";
import type { Offer, Supplier } from "../../../contracts/workspace/tables.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { findNameExclusion } from "../../../lib/matching/exclusions.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import { normalizeName } from "../../../lib/values/names.ts";
import type { CatalogueContext } from "./items.ts";
import { parseYesNo, type Topic } from "./topic.ts";

/**
 * The name matcher is loaded lazily, because most requests name a supplier
 * exactly as it is on file.
 */
const lookUpSimilarSupplier = async (
  name: string,
  workspace: Workspace,
): Promise<Supplier | undefined> =>
  (await import("../../../lib/purchasing/supplier/suppliers.ts")).findSupplierByNameVariant(
    name,
    workspace,
  );

/**
 * Returns the supplier that a catalogue line names, who must sell the item, or `null` while a
 * question is open.
 */
export async function resolveCatalogueSupplier(
  statedSupplier: string | undefined,
  offers: Offer[],
  supplierTopic: Topic,
  { workspace, exclusions = [] }: CatalogueContext,
): Promise<string | undefined | null> {
  const workspaceIndex = getWorkspaceIndex(workspace);
  const choices = [...new Set(offers.map(({ supplier }) => supplier))].map((supplierId) => ({
    answer: supplierId,
    label: workspaceIndex.findSupplier(supplierId)?.name ?? supplierId,
  }));
  const name = supplierTopic.answer ?? statedSupplier;
  const id =
    name &&
    (workspaceIndex.findSupplier(name) ?? (await lookUpSimilarSupplier(name, workspace)))?.id;
  if (choices.some(({ answer }) => answer === id)) return id;

  // If no supplier is named the cheapest is chosen,
  // and that may be the one that the requester excluded.
  const exclusion = findNameExclusion(
    choices.flatMap(({ answer, label }) => [answer, label]),
    exclusions,
  );
  if (name === undefined && !exclusion) return undefined;
  const sku = offers[0]?.sku;
  supplierTopic.addQuestion(
    name === undefined
      ? `The request says “${exclusion?.sourceText}”. Who should supply ${sku}?`
      : `The catalogue has no price for ${sku} from ${name}. Who should supply it?`,
    choices,
  );
  return null;
}

/**
 * For a line with its own price, returns the id of a supplier on file,
 * or a new supplier's name as entered.
 */
export async function resolvePricedLineSupplier(
  statedSupplier: string | undefined,
  itemDescription: string,
  getTopic: (field: string) => Topic,
  workspace: Workspace,
): Promise<string | undefined> {
  const workspaceIndex = getWorkspaceIndex(workspace);
  const supplierTopic = getTopic("supplier");
  const supplierName = Name.safeParse(supplierTopic.answer ?? statedSupplier).data;
  if (supplierName === undefined)
    return supplierTopic.addQuestion(`Who supplies “${itemDescription}”?`);
  const existingSupplier = workspaceIndex.findSupplier(supplierName);
  const similarSupplier = existingSupplier
    ? undefined
    : await lookUpSimilarSupplier(supplierName, workspace);
  if (!similarSupplier) return existingSupplier?.id ?? supplierName;

  const confirmationTopic = getTopic("same-supplier");
  const { answer = "" } = confirmationTopic;
  const isSame = parseYesNo(answer);
  if (isSame === false || normalizeName(answer) === normalizeName(supplierName))
    return supplierName;
  return (
    (isSame ? similarSupplier : workspaceIndex.findSupplier(answer))?.id ??
    confirmationTopic.addQuestion(
      `Is ${supplierName} the supplier on file as ${similarSupplier.name}?`,
      [
        { answer: "yes", label: `Yes, ${similarSupplier.name}` },
        { answer: "no", label: "No, it is a new supplier" },
      ],
    )
  );
}

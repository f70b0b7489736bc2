// Uses the catalogue's units to decide whether the "8 kg" in "8 kg hops" is
// the quantity or a pack size.
import type { RequestLineInput } from "../../../contracts/purchasing/request.ts";
import type { Offer } from "../../../contracts/workspace/tables.ts";
import { parseTerms } from "../../../lib/matching/terms.ts";
import type { ParsedLine } from "../../../lib/parsing/text/line.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import { isSameUnit } from "../../../lib/values/units.ts";
import type { CatalogueContext } from "./items.ts";

/**
 * Uses the measure as the quantity if the best-matching item is sold in that unit and no candidate
 * comes in that size.
 */
export async function resolveMeasure(
  { measured, ...line }: ParsedLine,
  { workspace, find: findItems }: CatalogueContext,
): Promise<RequestLineInput> {
  if (!measured) return line;
  const { sku, description, quantity, unit = "" } = measured;
  const findSimilarOffers = async (text = ""): Promise<Offer[]> =>
    (await findItems(text)).candidates.flatMap(
      ({ sku }) => getWorkspaceIndex(workspace).listOffers(sku)[0] ?? [],
    );
  const [offersWithoutMeasure, offersWithMeasure] = [
    await findSimilarOffers(sku ?? description),
    await findSimilarOffers(line.description),
  ];

  const [size] = quantity ? parseTerms(`${quantity} ${unit}`) : [];
  const isPackSize = offersWithoutMeasure.some((offer) =>
    parseTerms(offer.description).some(({ key, aspect }) => aspect && key === size?.key),
  );
  const isSoldInUnit = [
    offersWithoutMeasure[0],
    offersWithMeasure[0] ?? offersWithoutMeasure[0],
  ].every((offer) => offer && isSameUnit(offer.unit, unit));
  return isSoldInUnit && !isPackSize ? { ...line, sku, description, quantity, unit } : line;
}

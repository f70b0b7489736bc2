// Resolves a line's quantity in the unit that the item is priced in.
import type { RequestLineInput } from "../../../contracts/purchasing/request.ts";
import {
  isPackaging,
  type ParsedQuantity,
  parseQuantityText,
} from "../../../lib/parsing/text/quantity.ts";
import { normalizeUnit } from "../../../lib/values/units.ts";
import type { Topic } from "./topic.ts";

const toPlural = (unit: string): string =>
  unit === "each" ? "pieces" : unit.replace(/(?<=x|ch|sh|ss)$/, "e").replace(/(?<=\w{3})$/, "s");

interface Item {
  name: string;
  /** The unit that the price refers to. It is omitted while the item is unresolved. */
  unit?: string;
  locale?: string;
}

/**
 * Parses the quantity and unit in `answer`.
 * A word of the item's name, as in "10 monitors", means the unit `each`.
 */
export function parseQuantityAnswer(
  answer: string,
  { name, locale }: Item,
): ParsedQuantity | undefined {
  const count = parseQuantityText(answer, locale);
  if (count?.unit === undefined) return count;
  const unit = normalizeUnit(count.unit);
  const isItemName =
    !isPackaging(unit) &&
    name
      .split(/\P{L}+/u)
      .map(normalizeUnit)
      .includes(unit);
  return { ...count, unit: isItemName ? "each" : unit };
}

/**
 * Returns the quantity, or asks for it and returns `undefined`.
 * Only the requester converts boxes to pieces.
 */
export function resolveQuantity(
  line: RequestLineInput,
  item: Item,
  getTopic: (field: string) => Topic,
): string | undefined {
  const priceUnit = item.unit && normalizeUnit(item.unit);
  const priceUnitHint = item.unit
    ? ` It is priced per ${priceUnit === "each" ? "piece" : item.unit}.`
    : "";
  const SINGLE_NUMBER_HINT = " Give one number above 0.";

  const quantityTopic = getTopic("quantity");
  const statedCount =
    quantityTopic.answer === undefined ? line : parseQuantityAnswer(quantityTopic.answer, item);
  const statedUnit = statedCount?.unit ?? line.unit;
  const unit = statedUnit && normalizeUnit(statedUnit);
  if (!statedCount || !priceUnit || !unit || unit === priceUnit) {
    const question = `How many ${unit && unit !== "each" ? `${toPlural(unit)} ` : ""}of “${item.name}” do you need?`;
    const hint = unit && unit !== priceUnit ? "" : priceUnitHint;
    return (
      statedCount?.quantity ??
      quantityTopic.addQuestion(question + (statedCount ? "" : SINGLE_NUMBER_HINT) + hint)
    );
  }

  // This is a separate question, so that an earlier answer in boxes is not
  // mistaken for a number of pieces.
  const conversionTopic = getTopic("units");
  const convertedCount = parseQuantityAnswer(conversionTopic.answer ?? "", item);
  if (convertedCount && (convertedCount.unit ?? priceUnit) === priceUnit)
    return convertedCount.quantity;
  const requestedText = [
    statedCount.quantity,
    statedCount.quantity === "1" ? statedUnit : toPlural(unit),
  ]
    .join(" ")
    .trim();
  return conversionTopic.addQuestion(
    `You asked for ${requestedText} of “${item.name}”.${priceUnitHint} How many ${toPlural(priceUnit)} is that?`,
  );
}

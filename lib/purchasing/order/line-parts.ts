// The display parts of a draft line. Text, mail, Slack, the console, the PDF and model prompts only
// lay these parts out and escape them, so a field that is added here reaches all of them.
import type { DraftLine, DraftOrder, PriceSource } from "../../../contracts/purchasing/draft.ts";
import { formatDecimal, formatMoney } from "../../values/money.ts";

/** In ascending order of detail. Each level includes the notes of the levels before it. */
const DETAIL_LEVELS = ["external", "summary", "full"] as const;

/** `external` leaves the company, `summary` is for messages, and `full` is for the console. */
export type DetailLevel = (typeof DETAIL_LEVELS)[number];

/** Plain text that may come from a user. The caller must escape it. */
export interface LineParts {
  description: string;
  /** Shown next to `description`. */
  itemNotes: string[];
  /** `1,200` */
  quantity: string;
  unit: string;
  /** `1,200 m`, or `1,200` if `unit` is `each`. */
  quantityWithUnit: string;
  /** Shown next to the quantity. */
  quantityNotes: string[];
  unitPrice: string;
  /** Shown directly after `unitPrice`, and before `discount`. */
  priceNotes: string[];
  /** `less 10%` */
  discount?: string;
  /** `10%`, for a layout with a discount column. */
  discountRate?: string;
  taxRate: string;
  net: string;
  /** Notes that apply to the whole line. */
  lineNotes: string[];
}

type PersonFormatter = (personId: string) => string;

/** A note's text, which is omitted if empty, and the lowest level that shows it. */
type Note = [text: string | undefined, minLevel: DetailLevel];

function formatPriceSource(source: PriceSource, formatPerson: PersonFormatter): string {
  if (source.kind === "request") return "price given in the request";
  if (source.kind === "freight") return "the supplier's freight terms";
  if (source.kind === "quote") {
    const quote = source.reference ? `quote ${source.reference}` : "quote";
    const origin = source.enteredBy
      ? `entered by ${formatPerson(source.enteredBy)}`
      : "from the supplier's agent";
    return `${quote} ${origin}, valid until ${source.validUntil}`;
  }
  const { fromQuantity, validUntil } = source;
  return [
    "catalogue price",
    fromQuantity && `from ${fromQuantity}`,
    validUntil && `valid until ${validUntil}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** Notes above `level` are omitted. People are shown by id unless `formatPerson` is given. */
export function toLineParts(
  line: DraftLine,
  level: DetailLevel,
  formatPerson: PersonFormatter = (personId) => personId,
): LineParts {
  const { description, sku, unit, raised, costCentre, source } = line;
  const selectNotes = (...notes: Note[]): string[] =>
    notes.flatMap(([text, minLevel]) =>
      text && DETAIL_LEVELS.indexOf(minLevel) <= DETAIL_LEVELS.indexOf(level) ? [text] : [],
    );
  const quantity = formatDecimal(line.quantity);
  const discountRate = line.discount && `${line.discount}%`;
  return {
    description,
    itemNotes: selectNotes([sku, "external"], [costCentre, "full"]),
    quantity,
    unit,
    quantityWithUnit: unit === "each" ? quantity : `${quantity} ${unit}`,
    quantityNotes: selectNotes([raised && `${formatDecimal(raised.from)} wanted`, "summary"]),
    unitPrice: formatDecimal(line.unitPrice),
    priceNotes: [],
    discount: discountRate && `less ${discountRate}`,
    discountRate,
    taxRate: `${line.taxRate}%`,
    net: formatDecimal(line.net),
    lineNotes: selectNotes([
      formatPriceSource(source, formatPerson),
      source.kind === "quote" ? "summary" : "full",
    ]),
  };
}

/** `text (first note, second note)`, or `text` if `notes` is empty. */
export const appendNotes = (text: string, notes: readonly string[]): string =>
  notes.length > 0 ? `${text} (${notes.join(", ")})` : text;

/** `15 box (4 wanted)` */
export const formatLineQuantity = ({ quantityWithUnit, quantityNotes }: LineParts): string =>
  appendNotes(quantityWithUnit, quantityNotes);

/** `2.50 less 10%` */
export const formatLinePrice = ({ unitPrice, priceNotes, discount }: LineParts): string =>
  [unitPrice, ...priceNotes, discount].filter(Boolean).join(" ");

/** `15 box (4 wanted) × Marker (MRK-BLK) at 2.50 less 10%` */
export const formatLinePhrase = (parts: LineParts): string =>
  `${formatLineQuantity(parts)} × ${appendNotes(parts.description, parts.itemNotes)} at ${formatLinePrice(parts)}`;

/** The values that are compared between two revisions of a line, by label. None is omitted. */
export function toComparedFields(
  line: DraftLine,
  { supplierName, currency }: Pick<DraftOrder, "supplierName" | "currency">,
): Record<"quantity" | "price" | "supplier" | (string & {}), string> {
  const parts = toLineParts(line, "full");
  return {
    description: parts.description,
    quantity: parts.quantityWithUnit,
    price: [formatMoney(line.unitPrice, currency), ...parts.priceNotes].join(" "),
    discount: parts.discountRate ?? "0%",
    tax: parts.taxRate,
    supplier: supplierName,
    "cost centre": line.costCentre,
    category: line.category ?? "none",
  };
}

// Normalizes units of measure.

/** Each unit's canonical name, with its alternative spellings. */
const SPELLINGS = {
  each: "ea, unit, item, copy, no, off, x",
  piece: "pc, pce, stk",
  set: "",
  kit: "",
  pair: "pr",
  dozen: "doz, dz",
  ream: "",
  "lump sum": "",
  g: "gram, gramme",
  kg: "kilo, kilogram, kilogramme",
  tonne: "t",
  lb: "pound",
  ml: "millilitre, milliliter",
  litre: "l, ltr, liter",
  mm: "millimetre, millimeter",
  cm: "centimetre, centimeter",
  metre: "m, mtr, meter",
  km: "kilometre, kilometer",
  ft: "foot, feet",
  "square metre": "m2, sqm, sq m, square meter",
  "cubic metre": "m3, cbm, cubic meter",
  kwh: "",
  minute: "min",
  hour: "h, hr",
  day: "",
  week: "wk",
  month: "mth",
  year: "yr",
  bag: "",
  bottle: "btl",
  box: "boxes, bx",
  case: "",
  carton: "ctn",
  drum: "",
  pack: "package, packet, pk, pkt, pkg",
  pallet: "",
  roll: "",
  sheet: "",
  tube: "",
};

export type Unit = keyof typeof SPELLINGS;

/** Only spellings longer than one letter get a plural: `ms` does not mean metres. */
const unitBySpelling = new Map(
  Object.entries(SPELLINGS).flatMap(([unit, aliases]) =>
    [unit, ...aliases.split(", ").filter(Boolean)]
      .flatMap((name) => (name.length > 1 ? [name, `${name}s`] : [name]))
      .map((name) => [name, unit as Unit] as const),
  ),
);

const normalizeSpelling = (text: string): string =>
  text.normalize("NFKC").trim().toLowerCase().replace(/\.$/, "").replace(/\s+/g, " ");

/** Returns the known unit that all of `text` names. "box of 100" does not match `box`. */
export const findKnownUnit = (text: string): Unit | undefined =>
  unitBySpelling.get(normalizeSpelling(text));

/** Returns one name for all spellings of a unit, even an unknown one: "Racks" becomes "rack". */
export function normalizeUnit(text: string): string {
  const singular = normalizeSpelling(text)
    .replace(/ies$/, "y")
    .replace(/(?<=x|ch|sh|ss)es$|(?<=.[^s])s$/, "");
  const unit = findKnownUnit(text) ?? findKnownUnit(singular) ?? singular;
  return unit === "piece" ? "each" : unit;
}

export const isSameUnit = (a: string, b: string): boolean => normalizeUnit(a) === normalizeUnit(b);

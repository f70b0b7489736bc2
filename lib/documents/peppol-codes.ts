// Maps a workspace's units and party identifiers to Peppol's code lists.
import { findKnownUnit, type Unit } from "../values/units.ts";
import type { Party } from "./purchase-order.ts";

/** UN/ECE Recommendation 20, and with an X before them Recommendation 21's packages. */
// prettier-ignore
const UNIT_CODES: Record<Unit, string> = {
  each: "EA", piece: "H87", set: "SET", kit: "KT", pair: "PR", dozen: "DZN", ream: "RM", "lump sum": "LS",
  g: "GRM", kg: "KGM", tonne: "TNE", lb: "LBR", ml: "MLT", litre: "LTR",
  mm: "MMT", cm: "CMT", metre: "MTR", km: "KMT", ft: "FOT", "square metre": "MTK", "cubic metre": "MTQ",
  kwh: "KWH", minute: "MIN", hour: "HUR", day: "DAY", week: "WEE", month: "MON", year: "ANN",
  bag: "XBG", bottle: "XBO", box: "XBX", case: "XCS", carton: "XCT", drum: "XDR", pack: "XPK",
  pallet: "XPX", roll: "XRO", sheet: "XST", tube: "XTU",
};

export function getUnitCode(unitText: string): string | undefined {
  const unit = findKnownUnit(unitText);
  return unit && UNIT_CODES[unit];
}

/** Electronic address schemes, keyed by the country prefix of the VAT number. */
// prettier-ignore
const VAT_SCHEMES: Record<string, string> = {
  AD: "9922", AL: "9923", AT: "9914", BA: "9924", BE: "9925", BG: "9926", CH: "9927", CY: "9928",
  CZ: "9929", DE: "9930", EE: "9931", EL: "9933", ES: "9920", FR: "9957", GB: "9932", HR: "9934",
  HU: "9910", IE: "9935", IT: "0211", LI: "9936", LT: "9937", LU: "9938", LV: "9939", MC: "9940",
  ME: "9941", MK: "9942", MT: "9943", NL: "9944", PL: "9945", PT: "9946", RO: "9947", RS: "9948",
  SI: "9949", SK: "9950", SM: "9951", TR: "9952", VA: "9953",
};
const LEI_SCHEME = "0199";

/** Returns the VAT number without punctuation and with its country prefix, which is EL for Greece. */
export function getVatId({ vatNumber, country }: Party): string | undefined {
  const id = vatNumber?.toUpperCase().replaceAll(/[\s.-]/g, "");
  if (!id || /^[A-Z]{2}/.test(id)) return id || undefined;
  return country && `${country === "GR" ? "EL" : country}${id}`;
}

/** Derives the party's Peppol endpoint from its VAT number or, failing that, its LEI. */
export function getPeppolEndpoint(party: Party): { scheme: string; id: string } | undefined {
  const id = getVatId(party);
  const scheme = id && VAT_SCHEMES[id.slice(0, 2)];
  if (id && scheme) return { scheme, id };
  return party.lei ? { scheme: LEI_SCHEME, id: party.lei } : undefined;
}

import { decodeFileText, type InputFile } from "../files/file.ts";
import { parseCsvRecords } from "./csv.ts";
import type { RawListEntry } from "./entry.ts";
import { findElements, getChildText, mapElements } from "./xml.ts";

const KIND_BY_TYPE: Record<string, RawListEntry["kind"]> = {
  individual: "person",
  entity: "company",
  ship: "vessel",
};
/** The sixth part is the surname, or the whole name of an entity or ship. */
const NAME_PARTS = ["Name 1", "Name 2", "Name 3", "Name 4", "Name 5", "Name 6"] as const;
const NAME_TAGS = NAME_PARTS.map((part) => part.replace(" ", ""));

interface UkName {
  text: string;
  type: string;
  strength: string;
}

function classifyName({ type, strength }: UkName): "primary" | "weak" | "other" {
  if (/^primary name$/i.test(type)) return "primary";
  return /^low quality/i.test(strength) ? "weak" : "other";
}

function buildEntry(
  id: string,
  type: string,
  names: UkName[],
  nonLatinNames: string[],
): RawListEntry {
  const { primary = [], other = [], weak = [] } = Object.groupBy(names, classifyName);
  return {
    id,
    names: [...[...primary, ...other].map(({ text }) => text), ...nonLatinNames],
    weakNames: weak.map(({ text }) => text),
    kind: KIND_BY_TYPE[type.toLowerCase()],
  };
}

/** Parses the UK Sanctions List's CSV, which has a row per name and address of a party. */
export function readUkCsv(file: InputFile): RawListEntry[] {
  // The line break is kept, so that line numbers in messages match the file.
  const table = decodeFileText(file).replace(/^"?Report Date.*/i, "");
  const records = parseCsvRecords(file.name, table, [
    "Unique ID",
    "Designation Type",
    "Name type",
    "Alias strength",
    "Name non-latin script",
    ...NAME_PARTS,
  ]);
  return Array.from(
    Map.groupBy(records, (row) => row["Unique ID"]),
    ([id, rows]) =>
      buildEntry(
        id,
        rows[0]?.["Designation Type"] ?? "",
        rows.map((row) => ({
          text: NAME_PARTS.map((part) => row[part]).join(" "),
          type: row["Name type"],
          strength: row["Alias strength"],
        })),
        rows.map((row) => row["Name non-latin script"]),
      ),
  );
}

/** Parses the UK Sanctions List's XML. */
export const readUkXml = (file: InputFile): RawListEntry[] =>
  mapElements(file, ["Designation"], (party) =>
    buildEntry(
      getChildText(party, "UniqueID"),
      getChildText(party, "IndividualEntityShip"),
      findElements(party, "Names", "Name").map((element) => ({
        text: getChildText(element, ...NAME_TAGS),
        type: getChildText(element, "NameType"),
        strength: getChildText(element, "AliasStrength"),
      })),
      findElements(party, "NonLatinNames", "NonLatinName").map((element) =>
        getChildText(element, "NameNonLatinScript"),
      ),
    ),
  );

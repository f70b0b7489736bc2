import { IsoDate } from "../../../contracts/values.ts";
import { decodeFileText, type InputFile } from "../files/file.ts";
import { parseCsvRecords } from "./csv.ts";
import type { RawListEntry } from "./entry.ts";

/** Entries from the Commerce and State departments have no `type`. */
const KIND_BY_TYPE: Record<string, RawListEntry["kind"]> = {
  Entity: "company",
  Individual: "person",
  Vessel: "vessel",
  Aircraft: "aircraft",
};
const SUCCESSOR_CLAUSE = /[;,]? and any successor.*/is;

/** Parses the US Consolidated Screening List, and omits entries whose `end_date` is before `today`. */
export function parseUsConsolidatedList(file: InputFile, today: string): RawListEntry[] {
  const rows = parseCsvRecords(file.name, decodeFileText(file), [
    "_id",
    "type",
    "name",
    "alt_names",
    "end_date",
  ]);
  // An entry with an invalid `end_date` stays active.
  const activeRows = rows.filter(
    ({ end_date: endDate }) => !(endDate && endDate < today && IsoDate.safeParse(endDate).success),
  );
  return activeRows.map((row) => ({
    id: row["_id"],
    names: [row.name, row.alt_names].flatMap((names) =>
      names.replace(SUCCESSOR_CLAUSE, "").split(/;(?: and )?/),
    ),
    kind: KIND_BY_TYPE[row.type],
  }));
}

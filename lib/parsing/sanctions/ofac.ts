import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { decodeFileText, type FileOpener, type InputFile } from "../files/file.ts";
import { parseCsvRows } from "./csv.ts";
import { DOWNLOAD_AGAIN_HINT, type RawListEntry } from "./entry.ts";

const EOF_MARKER = "\u001A";
const SDN_COLUMN_COUNT = 12;
const ALT_COLUMN_COUNT = 5;
/** Weak aliases are single-quoted in the remarks column, and may contain an apostrophe. */
const WEAK_ALIAS = /\b[afn]\.k\.a\. '(.+?)'(?=;|\.?$)/g;
const KIND_BY_TYPE: Record<string, RawListEntry["kind"]> = {
  individual: "person",
  vessel: "vessel",
  aircraft: "aircraft",
};

function parseOfacRows(file: InputFile, columnCount: number): string[][] {
  const rows = parseCsvRows(file.name, decodeFileText(file).replace(EOF_MARKER, ""));
  if (rows[0]?.length !== columnCount) {
    throw new InvalidInputError(
      `${file.name} should have ${columnCount} columns. ${DOWNLOAD_AGAIN_HINT}`,
    );
  }
  return rows;
}

/** Parses OFAC's SDN.CSV, with the aliases from the ALT.CSV in the same directory. */
export async function readOfac(sdnFile: InputFile, openFile: FileOpener): Promise<RawListEntry[]> {
  const altFile = await openFile(sdnFile.name.replace(/[^\\/]*$/, "ALT.CSV"));
  if (!altFile) {
    throw new InvalidInputError(
      `${sdnFile.name} needs OFAC's ALT.CSV beside it, which holds the aliases. Download that too`,
    );
  }
  const aliases = Map.groupBy(parseOfacRows(altFile, ALT_COLUMN_COUNT), ([id]) => id);
  const entries = parseOfacRows(sdnFile, SDN_COLUMN_COUNT).map((row): RawListEntry => {
    const [id = "", name = "", type = ""] = row;
    return {
      id,
      names: [name, ...(aliases.get(id) ?? []).map((alias) => alias[3] ?? "")],
      weakNames: [...(row.at(-1) ?? "").matchAll(WEAK_ALIAS)].map((match) => match[1] ?? ""),
      kind: KIND_BY_TYPE[type] ?? "company",
    };
  });

  // A file truncated at the end of a row is valid CSV, but lacks `EOF_MARKER`. An editor may have
  // removed the marker from both files; then aliases of missing parties reveal the truncation.
  const [unmarkedFile, secondUnmarkedFile] = [sdnFile, altFile].filter(
    (file) => !decodeFileText(file).includes(EOF_MARKER),
  );
  const ids = new Set(entries.map(({ id }) => id));
  if (unmarkedFile && (!secondUnmarkedFile || !ids.isSupersetOf(aliases))) {
    throw new InvalidInputError(`${unmarkedFile.name} ends too soon. ${DOWNLOAD_AGAIN_HINT}`);
  }
  return entries;
}

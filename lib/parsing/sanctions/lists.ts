import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { ListedParty } from "../../../contracts/workspace/lists.ts";
import { getUtcDate } from "../../values/calendar.ts";
import { decodeFileText, type FileOpener, type InputFile } from "../files/file.ts";
import { parseListVersion } from "../files/list-versions.ts";
import { parseCustomList } from "./custom.ts";
import type { RawListEntry } from "./entry.ts";

interface ListFormat {
  list: string;
  /** Matches the start of a file in this format. */
  signature: RegExp;
  /** Imports the parser lazily, so that reading a custom list loads none of them. */
  readEntries: (file: InputFile, openFile: FileOpener, today: string) => Promise<RawListEntry[]>;
}

const OFFICIAL_FORMATS: ListFormat[] = [
  {
    list: "OFAC",
    signature: /^\d+,(?:"[^\n]*"|[^,\n]*),(?:-0- ?|"?(?:individual|vessel|aircraft)"?),.*,-0- ?,/,
    readEntries: async (file, openFile) => (await import("./ofac.ts")).readOfac(file, openFile),
  },
  {
    list: "US CSL",
    signature: /^.*\bentity_number\b.*\balt_names\b/,
    readEntries: async (file, _, today) =>
      (await import("./us-consolidated.ts")).parseUsConsolidatedList(file, today),
  },
  {
    list: "EU",
    signature: /^\s*<[^]*<sanctionEntity\b/,
    readEntries: async (file) => (await import("./eu.ts")).parseEuList(file),
  },
  {
    list: "UK",
    signature: /^(?:.*\r?\n)?.*\bUnique ID\b.*\bName 6\b/,
    readEntries: async (file) => (await import("./uk.ts")).readUkCsv(file),
  },
  {
    list: "UK",
    signature: /^\s*<[^]*\bDesignations\b/,
    readEntries: async (file) => (await import("./uk.ts")).readUkXml(file),
  },
  {
    list: "UN",
    signature: /^\s*<[^]*\bCONSOLIDATED_LIST\b/,
    readEntries: async (file) => (await import("./un.ts")).parseUnList(file),
  },
];

const SIGNATURE_BYTES = 4096;
/** Matches a file written by `countersign lists update`. */
const SAVED_LIST_SIGNATURE = /^\s*\{\s*"format"/;
/** Matches markup, JSON and OFAC's other files, none of which is a custom list. */
const UNSUPPORTED_SIGNATURE = /^\s*[<{]|^\d+,.*,-0- /;

const normalizeNames = (names: string[] = []): string[] => [
  ...new Set(names.map((name) => name.replace(/\s+/g, " ").trim()).filter(Boolean)),
];

function toListedParties(file: InputFile, list: string, entries: RawListEntry[]): ListedParty[] {
  if (entries.length === 0)
    throw new InvalidInputError(`The sanctions list ${file.name} names nobody`);
  return entries.map(({ names, weakNames, kind, ...entry }) => {
    const strongAliases = normalizeNames(names);
    const weakAliases = normalizeNames(weakNames).filter((name) => !strongAliases.includes(name));
    if (strongAliases.length + weakAliases.length === 0) {
      throw new InvalidInputError(
        `${file.name}: entry "${entry.id}" has no name. Download the list again`,
      );
    }
    return {
      list,
      ...entry,
      names: strongAliases.length > 0 ? strongAliases : weakAliases,
      ...(strongAliases.length > 0 && weakAliases.length > 0 && { weakNames: weakAliases }),
      ...(kind && { kind }),
    };
  });
}

/**
 * Reads every party on a list, detecting the format from its content.
 * Throws rather than return a partial list.
 */
export async function readSanctionsList(
  name: string,
  openFile: FileOpener,
  today = getUtcDate(),
): Promise<ListedParty[]> {
  const file = await openFile(name);
  if (!file) throw new InvalidInputError(`The sanctions list ${name} does not exist`);

  const fileStart = decodeFileText({ name, bytes: file.bytes.subarray(0, SIGNATURE_BYTES) });
  const format = OFFICIAL_FORMATS.find((format) => format.signature.test(fileStart));
  if (format)
    return toListedParties(file, format.list, await format.readEntries(file, openFile, today));
  if (SAVED_LIST_SIGNATURE.test(fileStart)) return parseListVersion(file, ListedParty).entries;
  if (UNSUPPORTED_SIGNATURE.test(fileStart)) {
    throw new InvalidInputError(
      `${file.name} is not a known sanctions list. Give OFAC's SDN.CSV, the US consolidated CSV, ` +
        `the EU or UN XML, the UK CSV or XML, or a table with the columns id, name and country`,
    );
  }
  return toListedParties(file, file.name.replace(/.*[\\/]/, ""), await parseCustomList(file));
}

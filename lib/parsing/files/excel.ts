import Big from "big.js";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { getUtcDate } from "../../values/calendar.ts";
import { isCurrencySign } from "../literals/currency-signs.ts";
import { assertSizeLimit, type InputFile, MEGABYTE } from "./file.ts";
import { type Cell, cleanText, MAX_ROWS, type NumberCell, type Sheet } from "./sheet.ts";

/** A catalogue of 100,000 rows unpacks to about 50 MB. */
const MAX_UNPACKED_BYTES = 200 * MEGABYTE;
/** Rows times columns. Empty cells count, because the workbook reader allocates them too. */
const MAX_CELLS = 20_000_000;

/** The built-in number formats, referenced only by id, that change a number's meaning. */
const BUILT_IN_FORMATS = [
  ["9", "0%"],
  ["10", "0.00%"],
] as const;

const getAttribute = (tag: string, name: string): string | undefined =>
  tag.split(` ${name}="`, 2)[1]?.split('"', 1)[0];

/** Unzips the workbook's XML parts. fflate never inflates a part past its declared size. */
function unpackXmlParts({ name, bytes }: InputFile): Record<string, Uint8Array> {
  let unpackedBytes = 0;
  return unzipSync(bytes, {
    filter: (part) => {
      if (!/^xl\/.*\.(xml|rels)$/.test(part.name)) return false;
      unpackedBytes += Math.max(part.size, part.originalSize);
      assertSizeLimit(`${name}, unpacked,`, unpackedBytes, MAX_UNPACKED_BYTES);
      return true;
    },
  });
}

/** Returns a marker per cell style: `%`, a currency sign, or a zero-padding pattern. */
function parseStyleMarkers(stylesXml: string): (string | undefined)[] {
  const formats = new Map<string | undefined, string | undefined>(BUILT_IN_FORMATS);
  const [customFormats = "", cellStyles = ""] = stylesXml.split(
    /<(?:\w+:)?cellXfs\b|<\/(?:\w+:)?cellXfs>/,
  );
  for (const [tag] of customFormats.matchAll(/<(?:\w+:)?numFmt [^<]*/g)) {
    formats.set(getAttribute(tag, "numFmtId"), getAttribute(tag, "formatCode"));
  }
  return Array.from(cellStyles.matchAll(/<(?:\w+:)?xf\b[^<]*/g), ([tag]) => {
    const format = (formats.get(getAttribute(tag, "numFmtId")) ?? "")
      .replaceAll("&quot;", '"')
      .replace(/&#(\d{1,5});/g, (_, code: string) => String.fromCodePoint(Number(code)))
      .slice(0, 255);
    if (/^0{2,}$/.test(format)) return format;
    if (format.replace(/"[^"]*"|[\\_]./g, "").includes("%")) return "%";
    const displayedText = format.replace(/\[\$([^\]-]*)[^\]]*\]/g, " $1 ").replace(/[_*].|\\/g, "");
    return displayedText.split(/[\s"#0?.,;()-]+/).find(isCurrencySign);
  });
}

function assertSheetDimensions(name: string, xml: string): void {
  let [rowCount, columnCount] = [0, 0];
  for (const [, columnName = "", row] of xml.matchAll(
    / r=["']([A-Z]*)(\d+)["'](?=[^<>]*[^/]>|>)/g,
  )) {
    const column = columnName
      .split("")
      .reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
    [rowCount, columnCount] = [Math.max(rowCount, Number(row)), Math.max(columnCount, column)];
  }
  if (rowCount * columnCount > MAX_CELLS || rowCount > 4 * MAX_ROWS) {
    throw new InvalidInputError(
      `${name} reaches to row ${rowCount} and column ${columnCount}. Delete the cells outside the table`,
    );
  }
}

/**
 * Appends each number's format marker to its value, and converts error cells to text. The workbook
 * reader would otherwise silently drop the format,
 * and return an error such as #N/A as an empty cell.
 */
function annotateCells(xml: string, styleMarkers: readonly (string | undefined)[]): string {
  const cellPattern =
    /(<(?:\w+:)?c [^<>]*>)(<(?:\w+:)?f\b[^<]*(?:<\/(?:\w+:)?f>)?)?(<(?:\w+:)?v>[^<]*)/g;
  // A program may write a formula without its calculated value.
  const uncalculatedFormula =
    /(<c r="\w+"(?: s="\d+")?)(?: t="n")?><f>[^<]*<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/g;
  const patchedXml = xml.replace(uncalculatedFormula, '$1 t="e"><v>#CALC!</v></c>');
  return patchedXml.replace(cellPattern, (cellXml, tag: string) => {
    const type = getAttribute(tag, "t") ?? "n";
    if (type === "e") return cellXml.replace(' t="e"', ' t="str"');
    const marker =
      type === "n" && !cellXml.endsWith(">") && styleMarkers[Number(getAttribute(tag, "s") ?? 0)];
    return marker ? `${cellXml} ${marker}` : cellXml;
  });
}

function parseNumberCell(annotatedValue: string): NumberCell {
  const [digits, marker] = annotatedValue.split(" ");
  // Excel keeps 15 significant digits. Any further digits are floating-point error.
  const value = new Big(Number(digits)).prec(15);
  const number = (marker === "%" ? value.times(100) : value).round(12).toFixed();
  if (marker === "%") return { number, unit: "%" };
  if (marker?.startsWith("0")) return { number: number.padStart(marker.length, "0") };
  return marker ? { number, sign: marker } : { number };
}

function toCell(value: unknown): Cell {
  if (value instanceof Date) return getUtcDate(value);
  if (typeof value === "string" || typeof value === "boolean") return cleanText(String(value));
  return (value as NumberCell | null) ?? "";
}

/** Reads the visible sheets of an .xlsx workbook. */
export async function readExcel(file: InputFile): Promise<Sheet[]> {
  try {
    const parts = unpackXmlParts(file);
    const readPartXml = (path: string): string => strFromU8(parts[path] ?? new Uint8Array());
    const styleMarkers = parseStyleMarkers(readPartXml("xl/styles.xml"));
    for (const path of Object.keys(parts).filter((path) => path.startsWith("xl/worksheets/"))) {
      const sheetXml = readPartXml(path);
      assertSheetDimensions(file.name, sheetXml);
      parts[path] = strToU8(annotateCells(sheetXml, styleMarkers));
    }
    const sheetTags = readPartXml("xl/workbook.xml").match(/<(?:\w+:)?sheet [^<]*/g) ?? [];
    const sheets = await readWorkbook(new Blob([zipSync(parts, { level: 0 })]), {
      parseNumber: parseNumberCell,
    });
    const visibleSheets = sheets.filter(
      (_, index) => !/ state="(veryH|h)idden"/.test(sheetTags[index] ?? ""),
    );
    return visibleSheets.map(({ sheet, data }) => ({
      name: visibleSheets.length > 1 ? `${file.name}, sheet ${sheet}` : file.name,
      rows: data.map((row) => row.map(toCell)),
    }));
  } catch (error) {
    if (error instanceof InvalidInputError) throw error;
    throw new InvalidInputError(
      `${file.name} is damaged, or is not an Excel workbook. Save it again as .xlsx or CSV`,
      { cause: error },
    );
  }
}

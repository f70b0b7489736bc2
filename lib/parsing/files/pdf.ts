import { extractTextItems, getDocumentProxy, type StructuredTextItem } from "unpdf";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { InputFile } from "./file.ts";
import { cleanText } from "./sheet.ts";

/** A run of adjacent text. `left` and `right` are in points. */
export interface Phrase {
  text: string;
  left: number;
  right: number;
}

export interface PrintedLine {
  page: number;
  /** The height of the baseline on the page. */
  y: number;
  fontSize: number;
  phrases: Phrase[];
}

/** A quote of 1,000 lines takes about 40 pages. */
const MAX_PAGES = 100;

/** In ems. PDF.js joins a cell's words itself, but not the letters around a ligature. */
const MAX_PHRASE_GAP_EM = 0.1;
const BASELINE_TOLERANCE_EM = 0.4;

function groupIntoPhrases(items: readonly StructuredTextItem[]): Phrase[] {
  const phrases: Phrase[] = [];
  for (const { str, x, width, fontSize } of items.toSorted((a, b) => a.x - b.x)) {
    const lastPhrase = phrases.at(-1);
    if (lastPhrase && x - lastPhrase.right < MAX_PHRASE_GAP_EM * fontSize) {
      lastPhrase.text += str;
      lastPhrase.right = x + width;
    } else {
      phrases.push({ text: str, left: x, right: x + width });
    }
  }
  return phrases.map((phrase) => ({ ...phrase, text: cleanText(phrase.text) }));
}

function groupIntoLines(items: readonly StructuredTextItem[], page: number): PrintedLine[] {
  const lines: { y: number; fontSize: number; items: StructuredTextItem[] }[] = [];
  for (const item of items.filter(({ str }) => str.trim()).toSorted((a, b) => b.y - a.y)) {
    const lastLine = lines.at(-1);
    if (lastLine && lastLine.y - item.y < BASELINE_TOLERANCE_EM * item.fontSize)
      lastLine.items.push(item);
    else lines.push({ y: item.y, fontSize: item.fontSize, items: [item] });
  }
  return lines.map(({ items, ...line }) => ({ ...line, page, phrases: groupIntoPhrases(items) }));
}

async function extractPages({ name, bytes }: InputFile): Promise<StructuredTextItem[][]> {
  // `bytes` is copied, because PDF.js detaches the buffer that it receives.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, stopAtErrors: true });
  try {
    if (pdf.numPages > MAX_PAGES) {
      throw new InvalidInputError(
        `${name} can't be over ${MAX_PAGES} pages. Send only those with the items`,
      );
    }
    return (await extractTextItems(pdf)).items;
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** Returns the lines of a PDF's text layer, from the top of the first page down. */
export async function readPdf(file: InputFile): Promise<PrintedLine[]> {
  const pages = await extractPages(file).catch((error: Error) => {
    if (error instanceof InvalidInputError) throw error;
    const problem =
      error.name === "PasswordException" ? "has a password" : "is damaged, or is not a PDF";
    throw new InvalidInputError(`${file.name} ${problem}. Send a copy that opens as it is`, {
      cause: error,
    });
  });
  const lines = pages.flatMap(groupIntoLines);
  if (lines.length > 0) return lines;
  throw new InvalidInputError(
    `${file.name} is a scan or a picture, with no text to read. Ask for the original, or type its lines`,
  );
}

export const getLineText = ({ phrases }: PrintedLine): string =>
  phrases.map(({ text }) => text).join(" ");

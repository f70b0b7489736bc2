// Draws text in any script on a PDF page. By itself, PDFKit uses one font at a time, draws missing
// glyphs as empty boxes, and puts right-to-left words in the wrong order.
import { createRequire } from "node:module";
import bidiFactory, { type Bidi } from "bidi-js";
import { type Font, openSync } from "fontkit";
import { LineBreaker } from "linebreak";
import { FONTS } from "../../contracts/purchasing/documents.ts";

export interface Style {
  /** The font size, in points. */
  size: number;
  colour: string;
  weight: "regular" | "bold";
}

type Face = keyof typeof FONTS;

const fontCache: Partial<Record<Face, Font>> = {};
const loadFont = (face: Face): Font =>
  (fontCache[face] ??= openSync(createRequire(import.meta.url).resolve(FONTS[face])) as Font);

/** Private-use and unassigned code points get no face, because their glyphs vary between fonts. */
function findFace(character: string, { weight }: Style): Face | undefined {
  if (/[\p{Co}\p{Cn}]/u.test(character)) return undefined;
  const faces = [weight, "regular", "fallback"] as const;
  return faces.find((face) => loadFont(face).hasGlyphForCodePoint(character.codePointAt(0) ?? 0));
}

const formatCodePoint = (character: string): string =>
  `[U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]`;

// The package's types describe an ES module, but Node loads its CommonJS build.
const bidi = (bidiFactory as unknown as () => Bidi)();
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
/**
 * Matches a right-to-left word, which fontkit shapes and reverses itself,
 * or any other single character.
 */
const SEGMENT_PATTERN = new RegExp(
  `(?:(?=\\p{L})${RIGHT_TO_LEFT.source}[\\p{M}\\u0640\\u200C]*)+|.\\p{M}*`,
  "gu",
);

/** Splits `line` into segments in visual order, from left to right. */
function toVisualOrder(line: string): string[] {
  if (!RIGHT_TO_LEFT.test(line)) return [line];
  const levels = bidi.getEmbeddingLevels(line, "auto");
  const mirroredCharacters = bidi.getMirroredCharactersMap(line, levels.levels);
  const segments = new Map(
    line.matchAll(SEGMENT_PATTERN).map(({ index, 0: segment }) => [index, segment]),
  );
  return bidi
    .getReorderedIndices(line, levels)
    .flatMap((index) => mirroredCharacters.get(index) ?? segments.get(index) ?? []);
}

/** Splits `text` into runs that each use a single font. */
function splitIntoRuns(text: string, style: Style): { face: Face; text: string }[] {
  const runs: { face: Face; text: string }[] = [];
  for (const character of text) {
    const face = findFace(character, style);
    const run = face
      ? { face, text: character }
      : { face: style.weight, text: formatCodePoint(character) };
    const lastRun = runs.at(-1);
    if (lastRun?.face === run.face) lastRun.text += run.text;
    else runs.push(run);
  }
  return runs;
}

const graphemeSegmenter = new Intl.Segmenter();

/**
 * Measures, wraps and draws text.
 * A character that no font has is drawn as its code point, such as `[U+E000]`.
 */
export class Typesetter {
  readonly #pdf: PDFKit.PDFDocument;
  /** Widths at font size 1, keyed by weight and text. Wrapping measures each word several times. */
  readonly #widthCache = new Map<string, number>();

  constructor(pdf: PDFKit.PDFDocument) {
    this.#pdf = pdf;
  }

  #selectFont(face: Face, size: number): PDFKit.PDFDocument {
    // PDFKit also accepts an opened font, although its types do not say so.
    return this.#pdf.font(loadFont(face) as never).fontSize(size);
  }

  measureWidth(text: string, style: Style): number {
    const key = style.weight + text;
    const width =
      this.#widthCache.get(key) ??
      splitIntoRuns(text, style).reduce(
        (sum, run) => sum + this.#selectFont(run.face, 1).widthOfString(run.text),
        0,
      );
    this.#widthCache.set(key, width);
    return width * style.size;
  }

  /**
   * Wraps `text` into lines no wider than `width`.
   * A word is split only if it is wider than a whole line.
   */
  wrapText(text: string, style: Style, width: number): string[] {
    const words = [...new LineBreaker(text.normalize())].flatMap(({ substring: word }) =>
      this.measureWidth(word.trimEnd(), style) <= width
        ? [word]
        : Array.from(graphemeSegmenter.segment(word), ({ segment }) => segment),
    );
    const lines: string[] = [];
    let usedWidth = Infinity;
    for (const word of words) {
      const fitsOnLine = usedWidth + this.measureWidth(word.trimEnd(), style) <= width;
      lines.push(fitsOnLine ? lines.pop() + word : word);
      usedWidth = (fitsOnLine ? usedWidth : 0) + this.measureWidth(word, style);
    }
    return lines.map((line) => line.trimEnd());
  }

  /** Draws one line, starting at `x` on the baseline `y`. */
  drawLine(line: string, style: Style, x: number, y: number): void {
    this.#pdf.fillColor(style.colour);
    for (const { face, text } of toVisualOrder(line).flatMap((segment) =>
      splitIntoRuns(segment, style),
    )) {
      const pdf = this.#selectFont(face, style.size);
      pdf.text(text, x, y, { lineBreak: false, baseline: "alphabetic" });
      x += pdf.widthOfString(text);
    }
  }
}

// Lays out rows of text on A4 pages. All lengths are in points.
import { buffer } from "node:stream/consumers";
import PDFDocument from "pdfkit";
import { type Style, Typesetter } from "./typesetter.ts";

const MARGIN = 48;
export const CONTENT_WIDTH = 595.28 - 2 * MARGIN;
/** Leaves room for the footer even when the page is printed on US Letter. */
const CONTENT_BOTTOM = 750;
const FOOTER_TOP = 776;
const LINE_HEIGHT = 1.38;

export type Paragraph = [text: string | undefined, style: Style];

export interface Cell {
  /** The offset from the left margin. */
  x: number;
  width: number;
  align?: "right";
  paragraphs: Paragraph[];
}

interface Line {
  text: string;
  style: Style;
  x: number;
  /** The offset from the top of the line's row. */
  baseline: number;
}

export class PageLayout {
  readonly #pdf: PDFKit.PDFDocument;
  readonly #typesetter: Typesetter;
  #y = MARGIN;
  /** Draws the header of every page after the first. */
  drawHeader = (): void => undefined;

  constructor(info: PDFKit.DocumentInfo) {
    // Without an empty `font`, PDFKit loads Helvetica's metrics, which the bundle does not contain.
    this.#pdf = new PDFDocument({ size: "A4", margin: 0, font: "", bufferPages: true, info });
    this.#typesetter = new Typesetter(this.#pdf);
  }

  measureWidth = (text: string, style: Style): number => this.#typesetter.measureWidth(text, style);

  #wrapCell({ x, width, align, paragraphs }: Cell): Line[] {
    let baseline = 0;
    return paragraphs.flatMap(([paragraph = "", style]) =>
      this.#typesetter.wrapText(paragraph, style, width).map((text) => {
        baseline += style.size * LINE_HEIGHT;
        const indent = align === "right" ? width - this.measureWidth(text, style) : 0;
        return { text, style, x: MARGIN + x + indent, baseline };
      }),
    );
  }

  /** Starts a new page unless the current page has `height` points left. */
  ensureSpace(height: number): void {
    if (this.#y + height <= CONTENT_BOTTOM) return;
    this.#pdf.addPage();
    this.#y = MARGIN;
    this.drawHeader();
  }

  addSpace(height: number): void {
    this.#y += height;
  }

  drawRule(colour: string, thickness: number, startX = 0): void {
    const y = this.#y + 6;
    this.#pdf.moveTo(MARGIN + startX, y).lineTo(MARGIN + CONTENT_WIDTH, y);
    this.#pdf.lineWidth(thickness).stroke(colour);
    this.#y = y + 1;
  }

  /** Draws `cells` side by side. A row is split across pages only if it is taller than half a page. */
  drawRow(cells: Cell[]): void {
    const lines = cells.flatMap((cell) => this.#wrapCell(cell));
    this.ensureSpace(
      Math.min(Math.max(0, ...lines.map(({ baseline }) => baseline)), CONTENT_BOTTOM / 2),
    );
    let previousBaseline = 0;
    for (const { text, style, x, baseline } of lines.toSorted((a, b) => a.baseline - b.baseline)) {
      this.ensureSpace(baseline - previousBaseline);
      this.#y += baseline - previousBaseline;
      previousBaseline = baseline;
      this.#typesetter.drawLine(text, style, x, this.#y);
    }
  }

  /** Draws a footer on every page and returns the PDF's bytes. */
  finishDocument(
    buildFooter: (page: number, pageCount: number) => Cell[],
  ): Promise<Buffer<ArrayBuffer>> {
    const { count } = this.#pdf.bufferedPageRange();
    for (let page = 0; page < count; page += 1) {
      this.#pdf.switchToPage(page);
      for (const line of buildFooter(page + 1, count).flatMap((cell) => this.#wrapCell(cell)))
        this.#typesetter.drawLine(line.text, line.style, line.x, FOOTER_TOP + line.baseline);
    }
    this.#pdf.end();
    return buffer(this.#pdf);
  }
}

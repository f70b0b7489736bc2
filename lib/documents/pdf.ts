// Renders a purchase order as a PDF.
import { type LineParts, toLineParts } from "../purchasing/order/line-parts.ts";
import { formatDecimal, formatMoney } from "../values/money.ts";
import { type Cell, CONTENT_WIDTH, PageLayout, type Paragraph } from "./page-layout.ts";
import { type Party, type PurchaseOrder, toPrintableText } from "./purchase-order.ts";
import type { Style } from "./typesetter.ts";

const [INK, GREY, GREEN, RED, HAIRLINE] = ["#1d2422", "#5b6460", "#14594a", "#a32018", "#d5d3cb"];

const BODY: Style = { size: 9, colour: INK, weight: "regular" };
const STRONG: Style = { ...BODY, weight: "bold" };
const SMALL: Style = { ...BODY, size: 8, colour: GREY };
const LABEL: Style = { ...SMALL, weight: "bold" };
const LARGE: Style = { ...STRONG, size: 11 };

const GUTTER = 12;
/**
 * Candidate maximum widths for the other columns.
 * The first that leaves `MIN_DESCRIPTION_WIDTH` is used.
 */
const COLUMN_WIDTH_LIMITS = [120, 88, 66, 44];
const MIN_DESCRIPTION_WIDTH = 120;
const MAX_UNIT_WIDTH = 48;

const countryNames = new Intl.DisplayNames("en", { type: "region" });
const dateFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });
const formatLongDate = (day: string): string => dateFormat.format(new Date(day));

const createFullWidthCell = (...paragraphs: Paragraph[]): Cell => ({
  x: 0,
  width: CONTENT_WIDTH,
  paragraphs,
});

const createCellPair = (left: Paragraph[], right: Paragraph[]): Cell[] => [
  { x: 0, width: CONTENT_WIDTH * 0.6 - GUTTER, paragraphs: left },
  { x: CONTENT_WIDTH * 0.6, width: CONTENT_WIDTH * 0.4, align: "right", paragraphs: right },
];

/** Draws up to three labelled blocks side by side, and omits empty ones. */
function drawBlocks(layout: PageLayout, blocksByLabel: Record<string, Paragraph[]>): void {
  const nonEmptyBlocks = Object.entries(blocksByLabel).filter(([, block]) =>
    block.some(([text]) => text),
  );
  layout.addSpace(12);
  layout.drawRow(
    nonEmptyBlocks.map(([label, block], index) => ({
      x: (index * CONTENT_WIDTH) / 3,
      width: CONTENT_WIDTH / 3 - GUTTER,
      paragraphs: [[label, LABEL], ...block],
    })),
  );
}

const toBodyParagraphs = (...texts: (string | undefined)[]): Paragraph[] =>
  texts.map((text) => [text, BODY]);

const buildPartyBlock = ({ name, address, country, email, vatNumber, lei }: Party): Paragraph[] => [
  [name, STRONG],
  ...toBodyParagraphs(...address, country && countryNames.of(country), email),
  ...toBodyParagraphs(vatNumber && `VAT ${vatNumber}`, lei && `LEI ${lei}`),
];

/** The version is printed on every page, so that pages of different versions can't be confused. */
const formatVersion = ({ number, revision, status }: PurchaseOrder): string =>
  [number, revision > 1 && `Revision ${revision}`, status !== "placed" && status.toUpperCase()]
    .filter(Boolean)
    .join(" · ");

function drawOrderHeader(layout: PageLayout, order: PurchaseOrder, colour: string): void {
  const { buyer, seller, shipTo, placedOn, issuedOn, neededBy, caution, status } = order;
  layout.drawRow(
    createCellPair(
      [[buyer.name, { ...STRONG, size: 14 }]],
      [
        ["Purchase order", { ...STRONG, size: 14, colour }],
        [formatVersion(order), { ...STRONG, colour }],
      ],
    ),
  );
  layout.addSpace(4);
  layout.drawRule(colour, 1.5);
  if (caution) {
    layout.addSpace(8);
    layout.drawRow([createFullWidthCell([caution, { ...STRONG, size: 10, colour }])]);
  }
  drawBlocks(layout, {
    Supplier: buildPartyBlock(seller),
    "Invoice to": buildPartyBlock(buyer),
    "Deliver to": toBodyParagraphs(...shipTo),
  });
  const changeLabel = status === "cancelled" ? "Cancelled" : order.revision > 1 && "Revised";
  drawBlocks(layout, {
    "Order date": toBodyParagraphs(
      formatLongDate(placedOn),
      changeLabel ? `${changeLabel} ${formatLongDate(issuedOn)}` : undefined,
    ),
    "Payment terms": toBodyParagraphs(order.paymentTerms),
    "Needed by": toBodyParagraphs(neededBy && formatLongDate(neededBy)),
  });
}

interface Column {
  heading: string;
  align?: "right";
  getText: (line: LineParts, index: number) => string;
  /** The notes are printed in small type below the cell's text. */
  getNotes?: (line: LineParts) => string[];
}

const DESCRIPTION_COLUMN: Column = {
  heading: "Description",
  getText: (line) => line.description,
  getNotes: (line) => [...line.itemNotes, ...line.lineNotes],
};

/** Omits the columns that are empty on every line. */
const selectColumns = (lines: LineParts[], currency: string): Column[] =>
  (
    [
      { heading: "No.", getText: (_, index) => String(index + 1) },
      DESCRIPTION_COLUMN,
      {
        heading: "Quantity",
        align: "right",
        getText: (line) => line.quantity,
        getNotes: (line) => line.quantityNotes,
      },
      { heading: "Unit", getText: (line) => line.unit },
      {
        heading: "Unit price",
        align: "right",
        getText: (line) => line.unitPrice,
        getNotes: (line) => line.priceNotes,
      },
      { heading: "Discount", align: "right", getText: (line) => line.discountRate ?? "" },
      { heading: "Tax", align: "right", getText: (line) => line.taxRate },
      { heading: `Net, ${currency}`, align: "right", getText: (line) => line.net },
    ] satisfies Column[]
  ).filter((column) => lines.some(column.getText));

/** Each column is as wide as its widest entry, and the description gets the remaining width. */
function computeColumnLayout(
  layout: PageLayout,
  lines: LineParts[],
  currency: string,
): (Column & Pick<Cell, "x" | "width">)[] {
  const columns = selectColumns(lines, currency).map((column) => {
    if (column === DESCRIPTION_COLUMN) return { ...column, width: 0 };
    const entryWidths = lines.map((line, index) =>
      layout.measureWidth(column.getText(line, index), BODY),
    );
    const maxWidth = Math.max(layout.measureWidth(column.heading, LABEL), ...entryWidths);
    return {
      ...column,
      width: Math.min(maxWidth + 1, column.align ? CONTENT_WIDTH : MAX_UNIT_WIDTH),
    };
  });
  const getRemainingWidth = (widthLimit: number): number =>
    columns.reduce(
      (remainingWidth, { width }) => remainingWidth - Math.min(width, widthLimit) - GUTTER,
      CONTENT_WIDTH + GUTTER,
    );
  const widthLimit =
    COLUMN_WIDTH_LIMITS.find((limit) => getRemainingWidth(limit) >= MIN_DESCRIPTION_WIDTH) ??
    Math.min(...COLUMN_WIDTH_LIMITS);
  let nextX = 0;
  return columns.map((column) => {
    const [x, width] = [nextX, Math.min(column.width, widthLimit) || getRemainingWidth(widthLimit)];
    nextX += width + GUTTER;
    return { ...column, x, width };
  });
}

function drawLineTable(layout: PageLayout, order: PurchaseOrder): void {
  const lines = order.lines.map((line) => toLineParts(line, "external"));
  const columns = computeColumnLayout(layout, lines, order.currency);
  const drawPageHeader = layout.drawHeader;
  const drawColumnHeadings = (): void => {
    layout.drawRow(columns.map((column) => ({ ...column, paragraphs: [[column.heading, LABEL]] })));
    layout.drawRule(INK, 0.75);
  };
  layout.addSpace(18);
  layout.ensureSpace(60);
  drawColumnHeadings();
  layout.drawHeader = () => {
    drawPageHeader();
    drawColumnHeadings();
  };
  for (const [index, line] of lines.entries()) {
    layout.drawRow(
      columns.map((column) => ({
        ...column,
        paragraphs: [
          [column.getText(line, index), BODY],
          ...(column.getNotes?.(line) ?? []).map((note): Paragraph => [
            toPrintableText(note),
            SMALL,
          ]),
        ],
      })),
    );
    layout.drawRule(HAIRLINE, 0.5);
  }
  layout.drawHeader = drawPageHeader;
}

function drawTotals(layout: PageLayout, { currency, net, taxes, total }: PurchaseOrder): void {
  const startX = CONTENT_WIDTH * 0.48;
  const drawTotalRow = (label: string, amount: string, style: Style): void =>
    layout.drawRow([
      { x: startX, width: CONTENT_WIDTH * 0.26, paragraphs: [[label, style]] },
      {
        x: CONTENT_WIDTH * 0.74,
        width: CONTENT_WIDTH * 0.26,
        align: "right",
        paragraphs: [[amount, style]],
      },
    ]);
  layout.ensureSpace(60 + 13 * taxes.length);
  layout.addSpace(4);
  drawTotalRow("Net", formatDecimal(net), BODY);
  for (const band of taxes)
    drawTotalRow(
      `Tax at ${band.rate}% on ${formatDecimal(band.net)}`,
      formatDecimal(band.tax),
      BODY,
    );
  layout.drawRule(INK, 0.75, startX);
  drawTotalRow("Total", formatMoney(total, currency), LARGE);
}

/** Renders `order` as a PDF. The output is deterministic. */
export function renderOrderPdf(order: PurchaseOrder): Promise<Buffer<ArrayBuffer>> {
  const { number, buyer, status } = order;
  const colour = status === "cancelled" ? RED : GREEN;
  const title = `Purchase order ${formatVersion(order)}`;
  const layout = new PageLayout({
    Title: title,
    Author: buyer.name,
    CreationDate: new Date(order.issuedOn),
  });
  layout.drawHeader = () => {
    layout.drawRow(
      createCellPair([[buyer.name, STRONG]], [[formatVersion(order), { ...STRONG, colour }]]),
    );
    layout.addSpace(14);
  };

  drawOrderHeader(layout, order, colour);
  drawLineTable(layout, order);
  drawTotals(layout, order);
  drawBlocks(layout, {
    "Requested by": toBodyParagraphs(order.requester),
    "Approved by": toBodyParagraphs(...order.signers),
    "Our reference": toBodyParagraphs(order.request),
  });
  if (status === "placed") {
    layout.addSpace(12);
    layout.drawRow([
      createFullWidthCell([`Please quote ${number} on every delivery note and invoice.`, BODY]),
    ]);
  }
  return layout.finishDocument((page, pageCount) =>
    createCellPair([[title, SMALL]], [[`Page ${page} of ${pageCount}`, SMALL]]),
  );
}

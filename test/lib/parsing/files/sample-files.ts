import { PDFDocument, StandardFonts } from "pdf-lib";
import writeExcel from "write-excel-file/node";
import type { InputFile } from "../../../../lib/parsing/files/file.ts";

export const createFile = (name, content, encoding = "utf8") => ({
  name,
  bytes: typeof content === "string" ? Buffer.from(content, encoding) : content,
});

/** Creates an .xlsx file. `sheets` maps each sheet name to its rows. */
export async function createWorkbook(name, sheets) {
  const sheetList = Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }));
  return createFile(name, await writeExcel(sheetList).toBuffer());
}

/**
 * Creates a PDF from pages of lines. `tabs` holds each cell's x position in points, and an empty
 * line leaves a gap.
 */
export async function createPdf(pages, tabs = [40, 110, 310, 370, 460]) {
  const document = await PDFDocument.create();
  const font = await document.embedFont(StandardFonts.Helvetica);
  for (const lines of pages) {
    const page = document.addPage();
    for (const [lineIndex, cells] of lines.entries()) {
      for (const [cellIndex, text] of cells.entries()) {
        page.drawText(text, { x: tabs[cellIndex], y: 800 - 12 * lineIndex, size: 10, font });
      }
    }
  }
  return createFile("quote.pdf", await document.save());
}

export function createEmail(
  subject,
  body,
  attachments: InputFile[] = [],
  contentType = "text/plain",
) {
  const attachmentParts = attachments.map(
    ({ name, bytes }) =>
      `Content-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n` +
      `Content-Disposition: attachment; filename="${name}"\n\n${Buffer.from(bytes).toString("base64")}`,
  );
  const mimeParts = [`Content-Type: ${contentType}; charset=utf-8\n\n${body}`, ...attachmentParts];
  return createFile(
    "mail.eml",
    `From: requester@example.com\nSubject: ${subject}\n` +
      `Content-Type: multipart/mixed; boundary=part\n\n--part\n${mimeParts.join("\n--part\n")}\n--part--\n`,
  );
}

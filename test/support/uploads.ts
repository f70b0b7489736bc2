import { createCipheriv } from "node:crypto";
import { PDFDocument } from "pdf-lib";
import { createPdf } from "../lib/parsing/files/sample-files.ts";

export const MEGABYTE = 1024 * 1024;

/** Builds a PDF quote for 960.00, padded to just under 10 MB by an incompressible attachment. */
export async function createLargeQuote() {
  const page = [
    ["Supplier: Alder Office Supplies Ltd"],
    [],
    ["Code", "Description", "Qty", "Unit price", "Amount"],
    ["W-1", "Workbench, made to measure", "2", "480.00", "960.00"],
  ];
  const document = await PDFDocument.load((await createPdf([page])).bytes);
  const cipher = createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16));
  await document.attach(cipher.update(Buffer.alloc(9.9 * MEGABYTE)), "drawing.dwg");
  return Buffer.from(await document.save());
}

/** Sends a presigned form as a browser or `curl -F` would. */
export function postFile(
  { url, fields }: { url: string; fields: object },
  file: File,
  headers = {},
) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...fields, file })) body.set(name, value);
  return fetch(url, { method: "POST", body, headers, redirect: "manual" });
}

import { readFile } from "node:fs/promises";
import { expect, test } from "@jest/globals";
import { computeSha256 } from "../../contracts/digest.ts";
import { useStack } from "../support/stack.ts";
import { createLargeQuote, MEGABYTE } from "../support/uploads.ts";
import { expectUsable } from "./accessibility.ts";
import { clickButton, useBrowser } from "./browser.ts";

const stack = useStack();
const openPage = useBrowser();

test("a file over the limit is rejected with a message; one of nearly 10 MB is previewed, submitted and downloaded", async () => {
  const page = await openPage();
  async function uploadPdf(name: string, buffer: Buffer) {
    await page.getByLabel("File").setInputFiles({ name, mimeType: "application/pdf", buffer });
    await Promise.all([page.waitForEvent("load"), clickButton(page, "Read the file")]);
  }
  await page.goto(`${stack.url}/new/file`);
  await clickButton(page, "Example Requester");

  await uploadPdf("brochure.pdf", Buffer.alloc(12 * MEGABYTE));
  expect(await page.getByRole("alert").innerText()).toMatch(/brochure.pdf .* limit of 10 MB/);
  await expectUsable(page, "upload-refused");

  const quote = await createLargeQuote();
  await uploadPdf("Büro quote.pdf", quote);
  expect(await page.getByRole("table").innerText()).toMatch(/Workbench.*\b2\b.*480\.00/s);
  await expectUsable(page, "upload-read");
  await page.getByLabel("Cost centre").selectOption("OPS");
  await clickButton(page, "Send request");
  await page.waitForURL(/requests/);
  const { budget } = await stack.waitForStatus(page.url().split("/").at(-1)!, "awaiting-approval");
  expect(budget).toMatchObject([{ costCentre: "OPS", amount: "960.00" }]);

  // The page auto-refreshes until the agents finish.
  await page.locator("html:not(:has([http-equiv=refresh])) .facts").waitFor();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Büro quote.pdf" }).click(),
  ]);
  expect(download.suggestedFilename()).toBe("Büro quote.pdf");
  expect(computeSha256(await readFile(await download.path()))).toBe(computeSha256(quote));
}, 120_000);

import { readFile } from "node:fs/promises";
import { expect, test } from "@jest/globals";
import type { Page } from "playwright-core";
import { useStack } from "../support/stack.ts";
import { expectUsable } from "./accessibility.ts";
import { clickButton, useBrowser } from "./browser.ts";

const stack = useStack();
const openPage = useBrowser();
const TEST_TIMEOUT_MS = 180_000;

async function signIn(name: string, path: string) {
  const page = await openPage();
  await page.goto(stack.url + path);
  await clickButton(page, name);
  await waitForText(page, "New request");
  return page;
}

async function clickControls(page: Page, ...names: string[]) {
  for (const name of names) {
    const control = page
      .locator("a, button")
      .and(page.getByText(name, { exact: true }).or(page.getByLabel(name, { exact: true })));
    await Promise.all([page.waitForEvent("load"), control.first().click()]);
  }
}

const waitForText = (page: Page, text: string) => page.getByText(text).first().waitFor();

async function downloadFile(page: Page) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download" }).click(),
  ]);
  return readFile(await file.path(), "utf8");
}

async function uploadCsv(page: Page, text: string) {
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "Copy (2).csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  await clickControls(page, "Review the upload");
}

async function submitChange(page: Page, reason: string, buttonName = "Publish") {
  await page.getByLabel("Reason").fill(reason);
  await clickControls(page, buttonName);
}

const getWorkspaceFile = async (name: string) => (await stack.getJson("/workspace")).files[name];

test(
  "two buyers edit the catalogue concurrently without a lost update, and a version is restored",
  async () => {
    const path = "/workspace/files/catalogue.csv";
    const [firstBuyer, secondBuyer] = [
      await signIn("First Buyer", path),
      await signIn("Second Buyer", path),
    ];
    await expectUsable(firstBuyer, "workspace-table");
    const originalCsv = await downloadFile(firstBuyer);
    await uploadCsv(firstBuyer, originalCsv);
    await waitForText(firstBuyer, "There is nothing to publish");

    await firstBuyer.goto(stack.url + path);
    await clickControls(firstBuyer, "Edit CHR-100 · alder");
    await clickControls(secondBuyer, "Edit DSK-160 · alder");
    await firstBuyer.getByLabel("Price").fill("about 200");
    await clickControls(firstBuyer, "Review the change");
    await waitForText(firstBuyer, "The price must be a number");
    await expectUsable(firstBuyer, "workspace-row");
    await firstBuyer.getByLabel("Price").fill("199,50");
    await secondBuyer.getByLabel("Price").fill("430");
    for (const page of [firstBuyer, secondBuyer]) await clickControls(page, "Review the change");
    await expectUsable(firstBuyer, "workspace-review");
    await Promise.all([
      submitChange(firstBuyer, "Chairs went up"),
      submitChange(secondBuyer, "Desks went up"),
    ]);
    expect(await getWorkspaceFile("catalogue.csv")).toMatch(/199\.50[^]*,430,/);

    await firstBuyer.goto(stack.url + path);
    await uploadCsv(firstBuyer, originalCsv.replace("9.90", "9.95"));
    await waitForText(firstBuyer, "catalogue.csv has changed since version 1");
    await uploadCsv(firstBuyer, (await downloadFile(firstBuyer)).replace("9.90", "cheap"));
    await waitForText(firstBuyer, 'row 12: price "cheap" is not a number');

    await clickControls(firstBuyer, "Edit CBL-C2 · birch", "Remove this row");
    await submitChange(firstBuyer, "No longer sold");
    await clickControls(firstBuyer, "Workspace", "catalogue.csv", "Add a row");
    for (const [label, text] of Object.entries({
      Sku: "007",
      Description: "=1+1",
      Supplier: "Alder",
      Price: "2",
    }))
      await firstBuyer.getByLabel(label).fill(text);
    await clickControls(firstBuyer, "Review the change");
    await submitChange(firstBuyer, "A new item");
    expect(await getWorkspaceFile("catalogue.csv")).toMatch(
      /DCK-TB4.*\nOSC[^]*\n'007,'=1\+1,alder,2,/,
    );

    await clickControls(firstBuyer, "Workspace", "History");
    await expectUsable(firstBuyer, "workspace-history");
    await clickControls(firstBuyer, "The first version", "Restore this version");
    await submitChange(firstBuyer, "Back to the old list");
    await expectUsable(firstBuyer, "workspace-version");
    expect(await getWorkspaceFile("catalogue.csv")).toMatch(/189\.00[^]*420\.00[^]*CBL-C2/);
  },
  TEST_TIMEOUT_MS,
);

test(
  "a buyer's new people and rules wait for finance, and a new colleague marks themselves away",
  async () => {
    const buyer = await signIn("First Buyer", "/workspace/files/people.csv");
    const peopleCsv = (await downloadFile(buyer)).replace(
      "buyer-1@example.com,buyer",
      "$& finance",
    );
    await uploadCsv(buyer, `${peopleCsv}new,New Colleague,new@example.com,,manager,ENG\n`);
    await submitChange(buyer, "A new colleague", "Send for signing");
    await waitForText(buyer, "Nothing changes until Finance Lead or System Owner signs this");
    expect(await buyer.getByRole("button", { name: "Sign and publish" }).count()).toBe(0);
    expect((await stack.getJson("/me", "buyer-1")).roles).toEqual(["buyer"]);

    await clickControls(buyer, "Workspace", "countersign.yaml");
    await expectUsable(buyer, "workspace-settings");
    const settingsField = buyer.getByLabel("Settings");
    await settingsField.fill(
      (await settingsField.inputValue()).replace("above: 10000", "above: 99000"),
    );
    await clickControls(buyer, "Review the change");
    await submitChange(buyer, "Fewer signatures", "Send for signing");

    const finance = await signIn("Finance Lead", "/");
    await clickControls(finance, "2 changes to the workspace wait for a second person");
    await expectUsable(finance, "workspace");
    await clickControls(finance, "Fewer signatures");
    await waitForText(finance, "approvals[2].above");
    await clickControls(finance, "Decline", "Workspace", "A new colleague");
    await expectUsable(finance, "workspace-change");
    await clickControls(finance, "Sign and publish");
    expect((await stack.getJson("/me", "buyer-1")).roles).toEqual(["buyer", "finance"]);
    expect(await getWorkspaceFile("countersign.yaml")).toContain("above: 10000");

    const colleague = await signIn("New Colleague", "/away");
    await colleague.getByLabel("Deputy").selectOption("deputy");
    await clickControls(colleague, "Mark me away");
    await waitForText(colleague, "Deputy Manager signs for you");
    await expectUsable(colleague, "away");
    await clickControls(colleague, "I am back");
    expect(await getWorkspaceFile("people.csv")).toContain(
      "new@example.com,,manager,ENG,deputy,,\n",
    );
    expect((await colleague.goto(`${stack.url}/workspace/download/people.csv`))?.status()).toBe(
      403,
    );
  },
  TEST_TIMEOUT_MS,
);

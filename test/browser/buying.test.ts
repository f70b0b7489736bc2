// A buyer's actions on a request, before it is approved and after it is ordered.
import { readFile } from "node:fs/promises";
import { expect, test } from "@jest/globals";
import { parse } from "csv-parse/sync";
import type { Locator, Page } from "playwright-core";
import { CHAIR_REQUEST } from "../support/client.ts";
import { SECRETS, useSupplier, withSupplierAgents } from "../support/servers/supplier-agent.ts";
import { useStack } from "../support/stack.ts";
import { expectUsable } from "./accessibility.ts";
import { clickAndWait, locateLine, TEST_TIMEOUT_MS, useSignIn, waitForText } from "./steps.ts";

const birch = useSupplier("birch", "MON-27,1,340.00,EUR");
const stack = useStack({}, () => SECRETS);
const signIn = useSignIn(stack);

async function downloadText(page: Page, control: Locator) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFile(await download.path(), "utf8");
}

test(
  "an over-budget request continues after the budget is raised and a buyer rechecks it",
  async () => {
    await stack.publishWorkspace({ "budgets.csv": (text) => text.replace("250000", "100") });
    const id = await stack.submitRequest(CHAIR_REQUEST);
    await stack.waitForStatus(id, "held");
    const buyer = await signIn("First Buyer", "/held");
    await clickAndWait(buyer, "Check again");
    await waitForText(buyer, "over-budget");

    await stack.publishWorkspace({});
    await clickAndWait(buyer, "Check again");
    await waitForText(buyer, "Within policy");
    await clickAndWait(buyer, "Reject");
    await stack.waitForStatus(id, "rejected");
  },
  TEST_TIMEOUT_MS,
);

test(
  "a risky new supplier waits for a buyer, who reads the report and continues or stops",
  async () => {
    const supplier = "Elmshadow Maritime Trading GmbH";
    const lines = [{ description: "Sea freight", quantity: 1, unitPrice: 900, supplier }];
    const [id, otherId] = await Promise.all([
      stack.submitRequest({ lines }),
      stack.submitRequest({ lines }),
    ]);
    await stack.waitForStatus(id, { toVet: [supplier] });
    const buyer = await signIn("First Buyer", `/requests/${id}`);
    await waitForText(buyer, `New supplier: ${supplier} High risk`);
    await waitForText(buyer, /blocked-parties.csv.* trust · \d+ \w+ 20\d\d/);
    expect(await buyer.locator('[name="seal"]').count()).toBe(0);
    await expectUsable(buyer, "gate");
    await buyer.getByLabel("Why?").fill(" ");
    await clickAndWait(buyer, "Continue");
    await waitForText(buyer, "comment is needed");
    await buyer.getByLabel("Why?").fill("A namesake in Hamburg");
    await clickAndWait(buyer, "Continue");
    const { approvers } = await stack.waitForStatus(id, "awaiting-approval");
    expect(approvers).toEqual([{ role: "buyer", people: ["buyer-1", "buyer-2"] }]);
    await buyer.reload();
    await waitForText(buyer, "Supplier evidence: new High risk");
    await waitForText(buyer, "A namesake in Hamburg");

    await stack.waitForStatus(otherId, "held");
    await buyer.goto(`${stack.url}/requests/${otherId}`);
    await buyer.getByLabel("Why?").fill("Asked for twice");
    await clickAndWait(buyer, "Stop");
    await stack.waitForStatus(otherId, { status: "rejected", reason: "Asked for twice" });
  },
  TEST_TIMEOUT_MS,
);

test(
  "a manually entered quote is compared with an agent's quote, and the cheaper one is chosen",
  async () => {
    await stack.publishWorkspace(withSupplierAgents([birch]));
    const id = await stack.createPendingRequest({
      lines: [{ sku: "MON-27", quantity: 3 }, ...CHAIR_REQUEST.lines],
    });
    const buyer = await signIn("First Buyer", `/requests/${id}`);
    await clickAndWait(buyer, "Enter a quote");
    await buyer.getByLabel("Supplier").fill("Alder Office Supplies Ltd");
    await buyer.getByLabel("Valid until").fill("2035-01-31");
    await buyer.getByLabel("Its reference").fill("Q-17");
    await clickAndWait(buyer, "Save quote");
    await waitForText(buyer, "Give the price of at least one item");
    await buyer.getByLabel("Price of 27 inch").fill("329,50");
    await expectUsable(buyer, "quote");
    await clickAndWait(buyer, "Save quote");

    await waitForText(buyer, "Entered by First Buyer · Q-17 · valid until 31 Jan 2035");
    await waitForText(buyer, "quote Q-17 entered by First Buyer");
    for (const name of [/^Alder.* Chosen 3 EUR 329.50 988.50/, /GmbH 3 EUR 340.00 1,020.00/])
      await buyer.getByRole("row", { name }).waitFor();
    await buyer.getByText("Receipt").click();
    await waitForText(buyer, `Address: ${birch.url}`);
    await expectUsable(buyer, "comparison");
    await stack.waitForStatus(id, { baseNet: "1177.50", waitingOn: ["buyer-2"] });

    const owner = await signIn("System Owner", "/switches");
    await clickAndWait(owner, "Stop Birch Computing GmbH");
    await expectUsable(owner, "supplier-agents");
    await clickAndWait(owner, "Restore Birch Computing GmbH");
    await waitForText(owner, "Birch Computing GmbH Listed");
    await stack.publishWorkspace({});
  },
  TEST_TIMEOUT_MS,
);

test(
  "orders are amended, closed, downloaded, exported and cancelled",
  async () => {
    const lines = [...CHAIR_REQUEST.lines, { sku: "DCK-TB4", quantity: 1, costCentre: "OPS" }];
    const id = await stack.submitRequest({ reason: "A desk for a visitor", lines });
    await stack.approveAllSteps(id);
    const { orders } = await stack.waitForStatus(id, "ordered");
    const [chairOrderNumber, dockOrderNumber] = ["alder", "birch"].map(
      (supplier) => orders.find((order) => order.supplier === supplier).number,
    );
    const requester = await signIn("Example Requester", `/requests/${id}`);
    async function amendQuantity(quantity: string) {
      await clickAndWait(requester, "Amend");
      await locateLine(requester, 1).getByLabel("Quantity").fill(quantity);
      await expectUsable(requester, "amend");
      await clickAndWait(requester, "Send amendment");
      await waitForText(requester, "Awaiting approval");
    }
    await amendQuantity("9");
    await clickAndWait(requester, "Take the amendment back");
    await waitForText(requester, /^Ordered$/);
    await amendQuantity("2");
    await clickAndWait(requester, "Edit");
    await locateLine(requester, 1).getByLabel("Quantity").fill("3");
    await clickAndWait(requester, "Save changes");
    await stack.waitForStatus(id, "awaiting-approval");

    const buyer = await signIn("First Buyer", `/requests/${id}`);
    await waitForText(buyer, "Against the placed orders net EUR 404.00 → EUR 782.00");
    await waitForText(buyer, "quantity 1 → 3");
    await expectUsable(buyer, "amendment");
    await clickAndWait(buyer, "Approve");
    await waitForText(buyer, /^Ordered$/);

    const orderGroup = buyer.getByRole("group", { name: dockOrderNumber });
    await orderGroup.getByText("Close as received").click();
    await orderGroup.getByLabel("Final amount").fill("300");
    await clickAndWait(buyer, `Close ${dockOrderNumber}`);
    await waitForText(buyer, "Amend the order first");
    await orderGroup.getByLabel("Final amount").fill("199,90");
    await expectUsable(buyer, "close");
    await clickAndWait(buyer, `Close ${dockOrderNumber}`);
    await waitForText(orderGroup, "EUR 199.90 before tax, as received");
    await stack.waitForStatus(id, "ordered");
    expect(await stack.getBudget("OPS")).toMatchObject({ committed: "199.90" });
    expect(await downloadText(buyer, orderGroup.getByRole("link", { name: "PDF" }))).toMatch(
      /^%PDF/,
    );
    expect(await downloadText(buyer, orderGroup.getByRole("link", { name: "UBL" }))).toContain(
      dockOrderNumber,
    );

    await clickAndWait(buyer, "Orders");
    await expectUsable(buyer, "export");
    const exportOrderLines = async () => {
      const csv = await downloadText(buyer, buyer.getByRole("button", { name: "Export lines" }));
      return parse(csv, { bom: true, columns: true });
    };
    await buyer.getByLabel("Status").selectOption("Open commitments");
    expect(await exportOrderLines()).toMatchObject([
      { number: chairOrderNumber, quantity: "3", open: "567.00" },
    ]);
    await buyer.getByLabel("Status").selectOption("Any");
    await buyer.getByLabel("Cost centre").selectOption("OPS");
    expect(await exportOrderLines()).toMatchObject([
      { number: dockOrderNumber, finalNet: "199.90", open: "0.00" },
    ]);
    await buyer.getByLabel("Until").fill("2020-12-31");
    expect(await exportOrderLines()).toEqual([]);

    await requester.goto(`${stack.url}/requests/${id}/cancel`);
    await waitForText(requester, chairOrderNumber);
    await expectUsable(requester, "cancel-order");
    await clickAndWait(requester, "Cancel the request");
    await waitForText(requester, `${chairOrderNumber} Cancelled`);
    await clickAndWait(requester, "Timeline");
    for (const entryText of [
      `${chairOrderNumber} was amended`,
      `${dockOrderNumber} was closed`,
      `${chairOrderNumber} was cancelled`,
    ])
      await waitForText(requester, entryText);
  },
  TEST_TIMEOUT_MS,
);

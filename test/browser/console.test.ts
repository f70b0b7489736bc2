import { expect, test } from "@jest/globals";
import type { Page } from "playwright-core";
import { CHAIR_REQUEST } from "../support/client.ts";
import { useStack } from "../support/stack.ts";
import { appendLine } from "../support/workspace.ts";
import { expectUsable } from "./accessibility.ts";
import { clickAndWait, locateLine, TEST_TIMEOUT_MS, useSignIn, waitForText } from "./steps.ts";

const stack = useStack();
const signIn = useSignIn(stack);

async function submitText(page: Page, text: string) {
  await page.keyboard.type(text);
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

const getRequestId = (page: Page) => page.url().split("/").at(-1)!;

test(
  "a request is created, edited, signed by three people and ordered",
  async () => {
    const requester = await signIn("Example Requester");
    await clickAndWait(requester, "New request");
    await expectUsable(requester, "new");
    await requester.getByLabel("Search the catalogue").focus();
    await submitText(requester, "laptop");
    await clickAndWait(requester, "Add 14 inch laptop, 32 GB, 1 TB");
    await locateLine(requester, 1).getByLabel("Quantity").fill("4");
    await requester.getByLabel("Search the catalogue").focus();
    await submitText(requester, "osciloscope");
    await clickAndWait(requester, "Add Oscilloscope 200 MHz, 4 channels");
    await requester.getByLabel("What is it for?").fill("Equipment for the test lab");
    await requester.getByLabel("Needed by").fill("2035-03-01");
    await requester.getByRole("button", { name: "Send request" }).dblclick();
    await waitForText(requester, "Awaiting approval");
    const id = getRequestId(requester);
    expect(await stack.getRequest(id)).toMatchObject({ baseNet: "9560.00", approvers: [{}, {}] });
    expect((await stack.getJson("/requests")).items).toHaveLength(1);

    const buyer = await signIn("First Buyer");
    await expectUsable(buyer, "inbox");
    await clickAndWait(buyer, "Equipment for the test lab");
    await clickAndWait(buyer, "Edit");
    await locateLine(buyer, 1).getByLabel("Quantity").fill("5");
    await buyer.getByLabel("Why the change?").fill("One more, as a spare");
    await clickAndWait(buyer, "Save changes");
    await waitForText(buyer, "quantity 4 → 5");
    await clickAndWait(buyer, "Approve");

    for (const name of ["Example Manager", "Finance Lead"]) {
      const signer = await signIn(name);
      await clickAndWait(signer, "Equipment for the test lab");
      if (name === "Example Manager") await expectUsable(signer, "approval");
      await signer.getByLabel("Comment").focus();
      await signer.keyboard.press("Tab");
      await submitText(signer, "");
      await waitForText(signer, `Signed by ${name}`);
    }

    const { drafts, baseNet } = await stack.waitForStatus(id, "ordered");
    expect(baseNet).toBe("11050.00");
    expect(drafts.map(({ lines }) => lines[0].source.kind)).toEqual(["catalogue", "catalogue"]);
    await requester.reload();
    await waitForText(requester, "PO-00000002");
    await clickAndWait(requester, "Timeline");
    await waitForText(requester, "The order agent answered");
    await expectUsable(requester, "timeline");
  },
  TEST_TIMEOUT_MS,
);

test(
  "a question is answered, a buyer sources the line, and it is sent back and cancelled",
  async () => {
    const requester = await signIn("Example Requester", "/new/text");
    await requester
      .getByLabel("What do you need?")
      .fill("3 monitors and 2 ergonomic office chairs");
    await expectUsable(requester, "new-text");
    await clickAndWait(requester, "Send request");
    await requester.getByRole("radio", { name: "None of these" }).check();
    await expectUsable(requester, "question");
    await clickAndWait(requester, "Send answer");
    await waitForText(requester, "Still to be sourced");
    await expectUsable(requester, "held-request");
    const id = getRequestId(requester);

    const buyer = await signIn("Second Buyer", "/held");
    await waitForText(buyer, "A buyer has to find a supplier and a price");
    await expectUsable(buyer, "held");
    await clickAndWait(buyer, "Edit lines");
    await locateLine(buyer, 1).getByLabel("Unit price").fill("cheap");
    await locateLine(buyer, 1).getByLabel("Supplier").fill("Birch Computing GmbH");
    await clickAndWait(buyer, "Save changes");
    await waitForText(buyer, "Line 1: Unit price must be a number");
    await expectUsable(buyer, "edit");
    await locateLine(buyer, 1).getByLabel("Unit price").fill("210");
    await clickAndWait(buyer, "Save changes");
    await stack.waitForStatus(id, { baseNet: "1008.00", waitingOn: ["buyer-1"] });

    const otherBuyer = await signIn("First Buyer", `/requests/${id}`);
    await otherBuyer.getByLabel("Comment").fill("Would two do?");
    await clickAndWait(otherBuyer, "Send back");
    await requester.reload();
    await waitForText(requester, "Sent back by First Buyer");
    await requester.getByLabel("Your answer").fill("There are three desks");
    await clickAndWait(requester, "Send answer");
    await waitForText(requester, "Awaiting approval");
    await clickAndWait(requester, "Cancel request");
    await expectUsable(requester, "cancel");
    await clickAndWait(requester, "Cancel the request");
    expect(await stack.waitForStatus(id, "cancelled")).toMatchObject({ revision: 3 });
  },
  TEST_TIMEOUT_MS,
);

test(
  "an owner raises a limit and toggles a switch, and a buyer rechecks and rejects",
  async () => {
    await stack.publishWorkspace({
      "countersign.yaml": appendLine("limits: { workingHours: { hard: 0.001 } }"),
      "budgets.csv": (text) => text.replace("250000", "100"),
    });
    const id = await stack.submitRequest(CHAIR_REQUEST);
    await stack.waitForStatus(id, "stopped");
    const owner = await signIn("System Owner", "/stopped");
    await expectUsable(owner, "stopped");
    await owner.getByLabel("New limit").fill("2");
    await clickAndWait(owner, "Raise and resume");
    await waitForText(owner, "over-budget");

    await stack.publishWorkspace({});
    await clickAndWait(owner, "Switches");
    await owner.getByLabel("Reason to stop policy", { exact: true }).fill("A drill");
    await clickAndWait(owner, "Stop policy");
    await expectUsable(owner, "switches");
    const buyer = await signIn("First Buyer", "/held");
    await clickAndWait(buyer, "Check again");
    await waitForText(buyer, "once an owner releases the switch");
    await clickAndWait(owner, "Release policy");
    await stack.waitForStatus(id, "awaiting-approval");
    await buyer.reload();
    await clickAndWait(buyer, "Reject");
    expect((await stack.waitForStatus(id, "rejected")).reason).toContain("First Buyer");
  },
  TEST_TIMEOUT_MS,
);

test(
  "the lists, the charts and the remaining pages are usable",
  async () => {
    const id = await stack.createPendingRequest(
      { lines: [{ sku: "DSK-160", quantity: 3 }] },
      "auditor",
    );
    await stack.approveAllSteps(id);
    await stack.waitForStatus(id, "ordered");
    await stack.createPendingRequest({ lines: [{ sku: "LAP-14", quantity: 6 }] }, "auditor");
    const page = await signIn("Example Auditor", "/budgets");
    const chartLabel = "OPS: Ordered EUR 1,260.00, Reserved EUR 8,940.00, Left EUR 29,800.00";
    expect(await page.getByRole("img", { name: chartLabel }).count()).toBe(1);
    for (const path of ["budgets", "spend", "orders", "all", "new/file", "nowhere"]) {
      await page.goto(`${stack.url}/${path}`);
      await expectUsable(page, path.replace("/", "-"));
    }
  },
  TEST_TIMEOUT_MS,
);

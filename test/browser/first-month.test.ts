import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { unzipSync } from "fflate";
import { runCli } from "../support/cli-process.ts";
import { waitUntil } from "../support/client.ts";
import { buildPricedRequest } from "../support/harness.ts";
import { MINUTE_MS, useStack } from "../support/stack.ts";
import { createTempDirectory } from "../support/workspace.ts";
import { expectUsable } from "./accessibility.ts";
import { clickAndWait, TEST_TIMEOUT_MS, useSignIn, waitForText } from "./steps.ts";

const stack = useStack({
  "blocked-parties.csv":
    "id,name,country\nX1,Birch Computing GmbH,RU\nX2,Juniper Maritime Ltd,RU\n",
});
const signIn = useSignIn(stack);

const waitForMail = (id: string, person: string, expectedText: string) =>
  waitUntil(async () => {
    const messages = (await stack.listMail(id, person)).map(({ subject, text }) => subject + text);
    expect(messages).toContainEqual(expect.stringContaining(expectedText));
  });

test(
  "the lead reassigns a step, and the new approver is notified and signs",
  async () => {
    const id = await stack.createPendingRequest({
      ...buildPricedRequest(40),
      reason: "Lamp repair",
    });
    const lead = await signIn("System Owner", `/requests/${id}`);
    await lead.getByText("Reassign step 1").click();
    await lead.getByLabel("Hand it to").selectOption("deputy");
    await lead.getByLabel("Why it is reassigned").fill("Both buyers are ill");
    await expectUsable(lead, "reassign");
    await clickAndWait(lead, "Reassign");
    await waitForText(lead, "System Owner reassigned step 1 to Deputy Manager");
    await waitForMail(id, "deputy", "System Owner has reassigned this step to you");
    expect((await stack.getJson("/requests?list=to-sign", "buyer-1")).items).toEqual([]);

    const deputy = await signIn("Deputy Manager");
    await deputy.getByRole("link", { name: "Lamp repair" }).click();
    await clickAndWait(deputy, "Approve");
    await waitForText(deputy, "reassigned by System Owner");
    await stack.waitForStatus(id, "ordered");
  },
  TEST_TIMEOUT_MS,
);

test(
  "two people clear a false positive, and the order's audit file records both clearances",
  async () => {
    const id = await stack.submitRequest(buildPricedRequest(60, { supplier: "birch" }));
    await stack.waitForStatus(id, "held");
    for (const [index, name] of ["First Buyer", "Finance Lead"].entries()) {
      const page = await signIn(name, `/requests/${id}`);
      await page
        .getByLabel("How you know that it is someone else")
        .fill("Ours is registered in Munich");
      if (index === 1) await expectUsable(page, "namesake");
      await clickAndWait(page, "Clear as a namesake");
      if (index === 0) await waitForMail(id, "finance", "only a namesake");
    }
    await stack.approveAllSteps(id);
    await stack.waitForStatus(id, "ordered");
    await stack.createPendingRequest(
      buildPricedRequest(70, { supplier: "birch", description: "Repair" }),
    );

    const auditor = await signIn("Example Auditor", `/requests/${id}`);
    await waitForText(auditor, "Finance Lead called it a namesake");
    const [download] = await Promise.all([
      auditor.waitForEvent("download"),
      auditor.getByRole("link", { name: /^Audit file/ }).click(),
    ]);
    const [zipPath, keyPath] = [
      await download.path(),
      join(await createTempDirectory(), "key.pem"),
    ];
    const screening = JSON.parse(
      Buffer.from(unzipSync(await readFile(zipPath))["screening.json"]).toString(),
    );
    expect(screening.hits).toMatchObject([{ clearances: [{ by: "buyer-1" }, { by: "finance" }] }]);
    await writeFile(keyPath, (await stack.getJson("/audit/key")).publicKey);
    const { stdout } = await runCli(["audit", "verify", zipPath, "--key", keyPath]);
    expect(stdout).toMatch(/The evidence for \S+ is intact/);
  },
  TEST_TIMEOUT_MS,
);

test(
  "a buyer describes a new supplier, and finance reads its report and saves it",
  async () => {
    const id = await stack.createPendingRequest(
      buildPricedRequest(80, { supplier: "Elm Works Ltd" }),
    );
    const buyer = await signIn("First Buyer", `/requests/${id}`);
    await buyer.getByText("Fill in its details").click();
    await buyer.getByLabel("Short id").fill("alder");
    await buyer.getByLabel("Country").fill("ie");
    await buyer.getByLabel("E-mail address for orders").fill("orders@elm.example");
    await clickAndWait(buyer, "Research and send for signing");
    await waitForText(buyer, "The id alder is taken");
    await expectUsable(buyer, "new-supplier");
    await buyer.getByLabel("Short id").fill("elm");
    await clickAndWait(buyer, "Research and send for signing");
    await waitForMail(id, "finance", "asks to add Elm Works Ltd");

    const [{ supplier, seal }] = (await stack.getRequest(id)).proposedSuppliers;
    const approveSupplier = async (person: string, overrides = {}) =>
      (
        await stack.sendCommand(person, id, "suppliers/approve", {
          supplier,
          seal,
          comment: "Fine",
          ...overrides,
        })
      ).status;
    for (const person of ["buyer-1", "buyer-2", "requester"])
      expect(await approveSupplier(person)).toBe(403);
    expect(await approveSupplier("finance", { seal: "0".repeat(64) })).toBe(409);

    const finance = await signIn("Finance Lead", `/requests/${id}`);
    await waitForText(finance, "It is not on a sanctions list");
    await finance.getByLabel("Why this supplier will do").fill("Known to us");
    await expectUsable(finance, "new-supplier-signing");
    await clickAndWait(finance, "Sign and save the supplier");
    await stack.waitForStatus(id, { drafts: [{ supplier: "elm" }], verdict: { outcome: "pass" } });
    expect(await approveSupplier("finance")).toBe(200);
    await finance.goto(`${stack.url}/workspace/files/suppliers.csv`);
    await waitForText(finance, "Elm Works Ltd");
  },
  TEST_TIMEOUT_MS,
);

test(
  "buyers who leave a risky supplier waiting are reminded after four hours",
  async () => {
    const id = await stack.submitRequest(
      buildPricedRequest(90, { supplier: "Juniper Maritme Ltd" }),
    );
    await waitForMail(id, "buyer-2", "high-risk");
    await stack.waitForIdle();
    expect(await stack.listEvents(id, "nudged")).toEqual([]);
    stack.runtime.clock.advanceTime(241 * MINUTE_MS);
    await waitForMail(id, "buyer-2", "Reminder, a request needs a buyer");
    await waitForText(await signIn("Second Buyer", `/requests/${id}/timeline`), "reminded");
  },
  TEST_TIMEOUT_MS,
);

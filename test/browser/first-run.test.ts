import { expect, test } from "@jest/globals";
import { startCliServer } from "../support/cli-process.ts";
import { waitUntil } from "../support/client.ts";
import { createTempDirectory } from "../support/workspace.ts";
import { clickButton, useBrowser } from "./browser.ts";

const openPage = useBrowser();

test("the printed link and two approvals turn the example request into two orders", async () => {
  const stack = await startCliServer("--data", await createTempDirectory());
  const [link, id] = await waitUntil(() => /http\S+\/requests\/(\w+)/.exec(stack.getStderr())!);

  const buyer = await openPage();
  await buyer.goto(link);
  await clickButton(buyer, "First Buyer");
  await buyer.getByRole("button", { name: "Approve" }).click();
  await buyer.getByText("Signed by First Buyer").first().waitFor();
  expect(await buyer.getByRole("button", { name: "Approve" }).count()).toBe(0);

  // The manager follows the link in the notification e-mail.
  await waitUntil(async () => expect(await stack.listMail(id, "manager")).toHaveLength(1));
  const manager = await openPage();
  await manager.goto(`${stack.url}/local/inbox`);
  await manager.getByRole("link", { name: "manager@example.com" }).click();
  await manager.getByRole("link", { name: "Review and decide" }).click();
  await clickButton(manager, "Example Manager");
  await manager.getByRole("button", { name: "Approve" }).click();
  await manager.getByText("PO-00000002").first().waitFor();

  const { items } = await stack.getJson("/orders");
  expect(items.map(({ total }) => total).toSorted((a, b) => a - b)).toEqual(["464.94", "1393.40"]);
});

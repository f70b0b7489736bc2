import { expect, test } from "@jest/globals";
import { waitUntil } from "../support/client.ts";
import { useStack } from "../support/stack.ts";

const buildBudgetsFile = (amount: number) => ({
  "budgets.csv": `cost centre,amount\nENG,${amount}`,
});
const stack = useStack(buildBudgetsFile(1000));

test("of ten concurrent requests for 300 on a budget of 1,000, three reserve, and a raise releases a fourth", async () => {
  const request = {
    lines: [{ description: "Repair", quantity: 1, unitPrice: 300, supplier: "alder" }],
  };
  const ids = await Promise.all(Array.from({ length: 10 }, () => stack.submitRequest(request)));
  const { held: heldRequests = [], "awaiting-approval": pendingRequests } = await waitUntil(
    async () => {
      const byStatus = Object.groupBy(
        await Promise.all(ids.map(stack.getRequest)),
        ({ status }) => status,
      );
      expect(byStatus.working).toBeUndefined();
      return byStatus;
    },
  );
  expect([pendingRequests?.length, heldRequests.length]).toEqual([3, 7]);
  expect(await stack.getBudget("ENG")).toMatchObject({
    amount: "1000.00",
    reserved: "900.00",
    available: "100.00",
  });
  expect((await stack.submitDecision("buyer-1", heldRequests[0].id)).status).toBe(409);

  await stack.publishWorkspace(buildBudgetsFile(1200));
  expect((await stack.sendCommand("requester", heldRequests[0].id, "recheck")).status).toBe(403);
  await stack.sendCommand("buyer-1", heldRequests[0].id, "recheck");
  await stack.waitForStatus(heldRequests[0].id, "awaiting-approval");
  expect(await stack.getBudget("ENG")).toMatchObject({ available: "0.00" });
});

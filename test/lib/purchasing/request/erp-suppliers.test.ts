import { expect, test } from "@jest/globals";
import { recheckRequest } from "../../../../lib/purchasing/request/commands.ts";
import {
  buildPricedRequest,
  createHarness,
  getFindingCodes,
  withSettings,
} from "../../../support/harness.ts";

test("no approval is requested until the supplier exists in the external ERP", async () => {
  const harness = await createHarness(
    withSettings({ erp: { system: "odoo", url: "https://erp.example" } }),
  );
  harness.suppliersMissingFromErp = ["alder"];
  const heldRequest = await harness.submitRequest(buildPricedRequest(10));
  const { id } = heldRequest;
  expect([heldRequest.status, heldRequest.waitingOn, getFindingCodes(heldRequest)]).toEqual([
    "held",
    [],
    ["supplier-not-in-erp"],
  ]);

  harness.suppliersMissingFromErp = [];
  harness.submitInput(id, "buyer-1", (job, person, now) => recheckRequest(job, person, "one", now));
  await harness.runJob(id);
  expect(await harness.decideAndRun("buyer-1", id)).toBe(200);
  expect(harness.getView(id).status).toBe("ordered");
});

test("the supplier lookup is skipped for the embedded order book", async () => {
  const harness = await createHarness();
  const { id, status } = await harness.submitRequest(buildPricedRequest(10));
  const agents = harness.jobs
    .get(id)!
    .history.flatMap(({ events }) => events.map(({ agent }) => agent));
  expect([status, agents.includes("policy"), agents.includes("order")]).toEqual([
    "awaiting-approval",
    true,
    false,
  ]);
});

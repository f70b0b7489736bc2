import { expect, test } from "@jest/globals";
import {
  COMPLIANCE_LEDGER,
  ComplianceProfiles,
} from "../../../../contracts/governance/compliance.ts";
import { recheckRequest } from "../../../../lib/purchasing/request/commands.ts";
import { buildPricedRequest, createHarness, MONDAY } from "../../../support/harness.ts";

async function createHarnessWithRestrictedAgent(agent: string, level: "constrain" | "stop") {
  const harness = await createHarness();
  const profile = { level, at: MONDAY, calls: 0, breaches: {}, windows: [], tasks: [] };
  await harness.ledgers.update(COMPLIANCE_LEDGER, ComplianceProfiles, () => ({
    [agent]: { rules: profile },
  }));
  return harness;
}

test("a constrained agent's draft waits for a buyer's confirmation, which is not a signature", async () => {
  const harness = await createHarnessWithRestrictedAgent("intake", "constrain");
  const { id, ...view } = await harness.submitRequest(buildPricedRequest(100));
  expect(view).toMatchObject({ status: "held", waitingOn: [], toConfirm: ["intake"] });
  expect(await harness.decideAndRun("buyer-1", id)).toBe(400);
  expect(await harness.decideAndRun("buyer-1", id, "approve", { comment: "It is right" })).toBe(
    200,
  );
  expect(harness.getView(id)).toMatchObject({ status: "awaiting-approval", revision: 2 });
  expect(harness.orders.size).toBe(0);
  await harness.decideAndRun("buyer-2", id);
  expect(harness.getView(id).status).toBe("ordered");
});

test("a constrained order agent's orders wait for a buyer to confirm them in the ERP", async () => {
  const harness = await createHarnessWithRestrictedAgent("order", "constrain");
  const { id } = await harness.submitRequest(buildPricedRequest(100));
  await harness.decideAndRun("buyer-1", id);
  expect(harness.getView(id)).toMatchObject({
    status: "held",
    hold: { code: "order-unconfirmed" },
  });
  harness.submitInput(id, "buyer-2", (job, person, now) => recheckRequest(job, person, "one", now));
  expect((await harness.runJob(id)).status).toBe("ordered");
  expect(harness.orders.size).toBe(1);
  expect(await harness.getBalance("ENG")).toMatchObject({ committed: "100.00", reserved: "0.00" });
});

test.each([
  ["research", { status: "awaiting-approval", suppliers: [{ standing: "unverified" }] }],
  ["contrarian", { status: "awaiting-approval", challenge: { outcome: "not-challenged" } }],
  ["policy", { status: "held", verdict: null, hold: { code: "non-compliant" } }],
  ["intake", { status: "held", questions: [], hold: { code: "non-compliant" } }],
])("with %s stopped, its fallback applies", async (agent, expectedView) => {
  const harness = await createHarnessWithRestrictedAgent(agent, "stop");
  expect(await harness.submitRequest(buildPricedRequest(100))).toMatchObject(expectedView);
});

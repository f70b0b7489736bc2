import { expect, test } from "@jest/globals";
import { CHAIR_REQUEST } from "../support/client.ts";
import { withSettings } from "../support/harness.ts";
import { useStack } from "../support/stack.ts";

const stack = useStack(withSettings({ rollout: { costCentres: { ENG: "shadow" } } }));

test("at the shadow stage a request is drafted, with no mail, reservation or order", async () => {
  const draftedId = await stack.submitRequest(CHAIR_REQUEST);
  const incompleteId = await stack.submitRequest({ lines: [{ sku: "CHR-100" }] });
  const mixedCostCentreId = await stack.submitRequest({
    lines: ["OPS", "eng"].map((costCentre) => ({ sku: "CHR-100", quantity: 1, costCentre })),
  });
  for (const id of [draftedId, mixedCostCentreId]) {
    expect(
      await stack.waitForStatus(id, { status: "held", hold: { code: "shadow" } }),
    ).toMatchObject({
      drafts: [{ supplier: "alder" }],
      approvers: [{ role: "buyer" }],
      waitingOn: [],
    });
  }
  await stack.waitForStatus(incompleteId, "needs-input");
  expect((await stack.submitDecision("buyer-1", draftedId)).status).toBe(409);
  await stack.sendCommand("owner", draftedId, "resume", { limits: {} });
  await stack.waitForIdle();
  await stack.waitForStatus(draftedId, { hold: { code: "shadow" } });
  for (const id of [draftedId, incompleteId, mixedCostCentreId])
    expect(await stack.listMail(id)).toEqual([]);
  for (const costCentre of ["ENG", "OPS"])
    expect(await stack.getBudget(costCentre)).toMatchObject({ reserved: "0.00" });

  await stack.createPendingRequest({ ...CHAIR_REQUEST, costCentre: "OPS" });

  await stack.publishWorkspace(withSettings({}));
  await stack.sendCommand("buyer-1", draftedId, "recheck");
  await stack.approveAllSteps(draftedId);
  await stack.waitForStatus(draftedId, "ordered");
  expect(await stack.getBudget("ENG")).toMatchObject({ committed: "189.00" });
});

import { expect, test } from "@jest/globals";
import { reassignStep } from "../../../../lib/purchasing/request/reassignment.ts";
import { createCurrentContext } from "../../../../lib/purchasing/request/selectors.ts";
import { buildJobSummary } from "../../../../lib/purchasing/request/summary.ts";
import { buildPricedRequest, createHarness, getFindingCodes } from "../../../support/harness.ts";

async function createReassignmentHarness(changes = {}) {
  const harness = await createHarness(changes);
  async function submitReassignment(id: string, to: string, by = "owner", overrides = {}) {
    const status = harness.submitInput(id, by, (job, person, now) =>
      reassignStep(
        job,
        person,
        { revision: job.revision, to, comment: "Off sick", ...overrides },
        now,
      ),
    );
    await harness.runJob(id);
    return status;
  }
  return Object.assign(harness, { submitReassignment });
}

test("a reassigned step accepts only the assignee, keeps earlier signatures, and records who reassigned it", async () => {
  const harness = await createReassignmentHarness();
  const { id } = await harness.submitRequest(buildPricedRequest(2000));
  await harness.decideAndRun("buyer-1", id);
  expect(await harness.submitReassignment(id, "auditor", "owner", { step: 1 })).toBe(409);
  expect(await harness.submitReassignment(id, "auditor")).toBe(200);
  expect(await harness.submitReassignment(id, "auditor")).toBe(200);
  expect(harness.jobs.get(id)!.inbox.map(({ type }) => type)).toEqual([
    "submitted",
    "approved",
    "reassigned",
  ]);

  expect(await harness.decideAndRun("manager", id)).toBe(403);
  harness.now = "2035-06-20T09:00:00.000Z";
  expect((await harness.runJob(id)).waitingOn).toEqual(["auditor"]);
  expect(await harness.decideAndRun("auditor", id)).toBe(200);
  expect(harness.getView(id)).toMatchObject({
    status: "ordered",
    approvers: [
      { signed: { by: "buyer-1" } },
      { signed: { by: "auditor", reassignedBy: "owner" } },
    ],
  });
});

test("only a lead can reassign a step, and not to the requester, a lead, an earlier signer or a sole editor", async () => {
  const harness = await createReassignmentHarness();
  const { id } = await harness.submitRequest(buildPricedRequest(2000));
  await harness.decideAndRun("buyer-1", id);
  for (const to of ["requester", "owner", "buyer-1"])
    expect(await harness.submitReassignment(id, to)).toBe(403);
  expect(await harness.submitReassignment(id, "nobody")).toBe(400);
  expect(await harness.submitReassignment(id, "deputy", "finance")).toBe(403);
  expect(
    await harness.submitReassignment(
      (await harness.submitRequest(buildPricedRequest(20), "owner")).id,
      "deputy",
    ),
  ).toBe(403);

  await harness.decideAndRun("manager", id, "edit", buildPricedRequest(10));
  expect(await harness.submitReassignment(id, "manager")).toBe(403);
  expect(await harness.submitReassignment(id, "deputy", "owner", { revision: 1 })).toBe(409);
});

test("an edit, or removing the assignee, restores the step's original approvers", async () => {
  const harness = await createReassignmentHarness();
  const { id } = await harness.submitRequest(buildPricedRequest(10));
  await harness.submitReassignment(id, "deputy");
  await harness.decideAndRun("requester", id, "edit", buildPricedRequest(11));
  expect(harness.getView(id).waitingOn).toEqual(["buyer-1", "buyer-2"]);
  await harness.submitReassignment(id, "auditor");
  harness.workspace = { ...harness.workspace, people: harness.workspace.people.slice(0, -1) };
  expect(harness.getView(id).waitingOn).toEqual(["buyer-1", "buyer-2"]);
});

test("reassignment unblocks a draft that lacks only a signer, and the budget is still checked", async () => {
  const harness = await createReassignmentHarness({
    "people.csv": (text) => text.replace(",,manager,ENG", ",,,ENG"),
  });
  const blockedRequest = await harness.submitRequest(buildPricedRequest(2000));
  expect(getFindingCodes(blockedRequest)).toEqual(["no-approver"]);
  expect(await harness.submitReassignment(blockedRequest.id, "deputy")).toBe(200);
  expect(await harness.getBalance("ENG")).toMatchObject({ reserved: "2000.00" });
  await harness.decideAndRun("buyer-1", blockedRequest.id);
  await harness.decideAndRun("deputy", blockedRequest.id);
  expect(harness.getView(blockedRequest.id).status).toBe("ordered");

  const overBudgetRequest = await harness.submitRequest(buildPricedRequest(9_000_000));
  expect(await harness.submitReassignment(overBudgetRequest.id, "deputy")).toBe(409);
});

test("a request whose signer has left is held until the lead reassigns the step", async () => {
  const harness = await createReassignmentHarness();
  const { id } = await harness.submitRequest(buildPricedRequest(10));
  const people = harness.workspace.people.filter(({ roles }) => !roles.includes("buyer"));
  harness.workspace = { ...harness.workspace, people };
  expect((await harness.runJob(id)).hold?.code).toBe("no-approver");
  await harness.submitReassignment(id, "finance");
  expect(harness.getView(id)).toMatchObject({
    status: "awaiting-approval",
    waitingOn: ["finance"],
  });
});

test("buyers with a pending supplier review are reminded once, after four hours", async () => {
  const harness = await createReassignmentHarness();
  harness.switches["agent:research"] = { stopped: true };
  const { id, hold } = await harness.submitRequest(
    buildPricedRequest(10, { supplier: "Elm Works" }),
  );
  const getJob = () => harness.jobs.get(id)!.job;
  const getWakeTime = () =>
    buildJobSummary(getJob(), 0, createCurrentContext(harness.now, harness.workspace)).wakeAt;
  expect([hold?.code, getWakeTime()]).toEqual(["supplier-risk", "2035-06-04T13:00:00.000Z"]);
  harness.now = "2035-06-04T12:59:00.000Z";
  await harness.runJob(id);
  expect(getJob().stage).toBe("asked");
  harness.now = "2035-06-04T13:00:00.000Z";
  expect((await harness.runJob(id)).hold).toEqual(hold);
  expect([getJob().stage, getWakeTime()]).toEqual(["reminded", undefined]);
  await harness.decideAndRun("buyer-1", id, "approve", { comment: "Known to us" });
  expect(getJob().stage).toBe("asked");
});

import { expect, test } from "@jest/globals";
import { listNotifications } from "../../../../lib/notifications/notifications.ts";
import { recheckRequest, resumeJob } from "../../../../lib/purchasing/request/commands.ts";
import { createCurrentContext } from "../../../../lib/purchasing/request/selectors.ts";
import { buildPricedRequest, createHarness, getFindingCodes } from "../../../support/harness.ts";

const NEW_SUPPLIER_REQUEST = buildPricedRequest(100, { supplier: "Fir Tooling Ltd" });
const REVIEW_COMMENT = { comment: "We visited them" };

/** Creates a harness whose research agent returns `report` for every supplier, or throws it. */
async function createHarnessWithReport(report: object | Error) {
  const harness = await createHarness();
  harness.allowsViolations = true;
  harness.skills.research["check-supplier"] = async ({ supplier }) => {
    if (report instanceof Error) throw report;
    return { supplier, standing: "new", facts: [], ...report };
  };
  return harness;
}

test.each<[string, object, RegExp]>([
  ["high-risk", { risk: "high" }, /^Fir Tooling Ltd is a new supplier, and high-risk/],
  ["unverified", new Error("down"), /could not be checked/],
])(
  "a new supplier that is %s waits for a buyer's review, which is not a signature",
  async (_, report, expectedReason) => {
    const harness = await createHarnessWithReport(report);
    const { id, ...view } = await harness.submitRequest(NEW_SUPPLIER_REQUEST);
    expect(view).toMatchObject({ status: "held", waitingOn: [], toVet: ["Fir Tooling Ltd"] });
    expect(view.reason).toMatch(expectedReason);
    const notifications = listNotifications(
      harness.jobs.get(id)!.job,
      createCurrentContext(harness.now, harness.workspace),
    );
    expect(notifications).toMatchObject([
      { kind: "help", person: "buyer-1" },
      { kind: "help", person: "buyer-2" },
    ]);

    const approveSupplier = (personId: string, fields: object = REVIEW_COMMENT) =>
      harness.decideAndRun(personId, id, "approve", { revision: 1, ...fields });
    expect([
      await approveSupplier("requester"),
      await approveSupplier("finance"),
      await approveSupplier("buyer-1", {}),
    ]).toEqual([403, 403, 400]);
    // A duplicate decision succeeds, but a second buyer's late decision conflicts.
    expect([
      await approveSupplier("buyer-1"),
      await approveSupplier("buyer-1"),
      await approveSupplier("buyer-2"),
    ]).toEqual([200, 200, 409]);
    expect(harness.getView(id)).toMatchObject({
      status: "awaiting-approval",
      approvers: [{ signed: undefined }],
    });
    expect(harness.orders.size).toBe(0);

    await harness.decideAndRun("buyer-1", id);
    expect(harness.getView(id).status).toBe("ordered");
  },
);

test("a buyer must comment to reject a supplier, and can't approve one for their own request", async () => {
  const harness = await createHarnessWithReport({ risk: "high" });
  const { id } = await harness.submitRequest(NEW_SUPPLIER_REQUEST, "buyer-1");
  expect(await harness.decideAndRun("buyer-1", id, "approve", REVIEW_COMMENT)).toBe(403);
  expect(await harness.decideAndRun("buyer-2", id, "reject")).toBe(400);
  await harness.decideAndRun("buyer-2", id, "reject", { comment: "A shell company" });
  expect(harness.getView(id)).toMatchObject({ status: "rejected", reason: "A shell company" });
  expect((await harness.getBalance("OPS")).reserved).toBe("0.00");
});

test("resuming or rechecking does not bypass the review, and an edit requires a new review", async () => {
  const harness = await createHarnessWithReport({ risk: "high" });
  const { id } = await harness.submitRequest(NEW_SUPPLIER_REQUEST);
  harness.submitInput(id, "owner", (job, by, now) => resumeJob(job, by, { limits: {} }, now));
  expect(harness.getView(id)).toMatchObject({ status: "held", waitingOn: [] });
  harness.submitInput(id, "buyer-1", (job, by, now) => recheckRequest(job, by, "one", now));
  expect(await harness.runJob(id)).toMatchObject({ revision: 2, hold: { code: "supplier-risk" } });
  await harness.decideAndRun("buyer-1", id, "approve", REVIEW_COMMENT);
  await harness.decideAndRun(
    "requester",
    id,
    "edit",
    buildPricedRequest(900, { supplier: "Fir Tooling Ltd" }),
  );
  expect(harness.getView(id).hold?.code).toBe("supplier-risk");
});

test("a lower risk or an approved supplier needs no review, and a sanctioned supplier is blocked without one", async () => {
  expect(
    (await (await createHarnessWithReport({ risk: "medium" })).submitRequest(NEW_SUPPLIER_REQUEST))
      .status,
  ).toBe("awaiting-approval");
  const harness = await createHarnessWithReport({ risk: "high" });
  expect((await harness.submitRequest(buildPricedRequest(100))).status).toBe("awaiting-approval");
  const sanctionedRequest = await harness.submitRequest(
    buildPricedRequest(1, { supplier: "Elmshadow Maritime Trading FZE" }),
  );
  expect(sanctionedRequest).toMatchObject({ status: "held", hold: undefined, toVet: [] });
  expect(getFindingCodes(sanctionedRequest)).toContain("sanctions-match");
  expect(
    await harness.decideAndRun("buyer-1", sanctionedRequest.id, "approve", REVIEW_COMMENT),
  ).toBe(409);
});

test("policy screens a supplier's parents itself", async () => {
  const harness = await createHarnessWithReport({
    risk: "low",
    parents: ["Oak plc", "Elmshadow Maritime Trading"],
  });
  expect((await harness.submitRequest(buildPricedRequest(100))).verdict!.findings).toMatchObject([
    { code: "sanctions-possible", supplier: "alder", message: expect.stringContaining("B-1") },
  ]);
});

test("an edit changes neededBy, reason and singleSource, with or without the lines", async () => {
  const harness = await createHarness();
  const { id } = await harness.submitRequest({
    ...buildPricedRequest(30_000),
    neededBy: "2035-07-01",
  });
  const editRequest = (changes: object) => harness.decideAndRun("buyer-1", id, "edit", changes);
  await editRequest({ singleSource: "Only they can", reason: "Calibration", neededBy: null });
  expect(harness.getView(id)).toMatchObject({
    revision: 2,
    title: "Calibration",
    verdict: { findings: [] },
  });
  expect(harness.jobs.get(id)!.job.request!.neededBy).toBeUndefined();
  await editRequest({ ...buildPricedRequest(31_000), singleSource: null });
  expect(harness.getView(id)).toMatchObject({ title: "Calibration", baseNet: "31000.00" });
  expect(getFindingCodes(harness.getView(id))).toEqual(["quotes-missing"]);
});

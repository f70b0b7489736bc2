import { describe, expect, test } from "@jest/globals";
import {
  answerQuestions,
  cancelRequest,
  recheckRequest,
} from "../../../../lib/purchasing/request/commands.ts";
import {
  buildPricedRequest,
  createHarness,
  getFindingCodes,
  withSettings,
} from "../../../support/harness.ts";
import { appendLine } from "../../../support/workspace.ts";

const withApprovalRoles = (...roles: string[]) =>
  withSettings({ approvals: roles.map((role) => ({ role })) });
const managerAwayChanges = {
  "people.csv": (text: string) => text.replace("ENG,deputy,,", "ENG,deputy,2035-06-01,2035-06-05"),
};

describe("who may sign", () => {
  test("a buyer can't sign the manager's step", async () => {
    const harness = await createHarness(withApprovalRoles("manager"));
    const { id } = await harness.submitRequest(buildPricedRequest(10));
    expect(await harness.decideAndRun("buyer-1", id)).toBe(403);
    expect(harness.getView(id)).toMatchObject({
      status: "awaiting-approval",
      waitingOn: ["manager"],
    });
  });

  test("a buyer can't sign their own request; another buyer must", async () => {
    const harness = await createHarness();
    const { id, waitingOn } = await harness.submitRequest(buildPricedRequest(10), "buyer-1");
    expect(waitingOn).toEqual(["buyer-2"]);
    expect(await harness.decideAndRun("buyer-1", id)).toBe(403);
  });

  test("a step that only the requester could sign blocks the draft", async () => {
    const request = await (
      await createHarness(withApprovalRoles("finance"))
    ).submitRequest(buildPricedRequest(10), "finance");
    expect([request.status, ...getFindingCodes(request)]).toEqual(["held", "no-approver"]);
  });

  test("with signers A, A, B, A, one approval by A covers steps 1 and 2, then B signs, then A again", async () => {
    const harness = await createHarness(
      withApprovalRoles("finance", "finance", "manager", "finance"),
    );
    const { id } = await harness.submitRequest(buildPricedRequest(10));
    await harness.decideAndRun("finance", id);
    expect(harness.jobs.get(id)?.job.signatures).toMatchObject([{ by: "finance", steps: [1, 2] }]);
    expect(await harness.decideAndRun("finance", id, "approve", { step: 4 })).toBe(403);
    await harness.decideAndRun("manager", id);

    // Without `step`, this decision is treated as a late duplicate of the first approval.
    expect(await harness.decideAndRun("finance", id)).toBe(200);
    expect(harness.getView(id)).toMatchObject({
      status: "awaiting-approval",
      waitingOn: ["finance"],
    });
    await harness.decideAndRun("finance", id, "approve", { step: 4 });
    expect(harness.getView(id).status).toBe("ordered");
  });

  test("where two buyers must sign, one can't do both", async () => {
    const harness = await createHarness(withApprovalRoles("buyer", "buyer"));
    const { id } = await harness.submitRequest(buildPricedRequest(10));
    await harness.decideAndRun("buyer-1", id);
    expect(await harness.decideAndRun("buyer-1", id, "approve", { step: 2 })).toBe(403);
    expect(harness.getView(id)).toMatchObject({
      status: "awaiting-approval",
      waitingOn: ["buyer-2"],
      orders: [],
    });
  });

  test("a deputy signs during an absence, is recorded as the deputy, and never signs their own request", async () => {
    const harness = await createHarness({ ...withApprovalRoles("manager"), ...managerAwayChanges });
    harness.now = "2035-06-03T09:00:00.000Z";
    const requestDuringAbsence = await harness.submitRequest(buildPricedRequest(10));
    await harness.decideAndRun("deputy", requestDuringAbsence.id);
    expect(harness.getView(requestDuringAbsence.id)).toMatchObject({
      status: "ordered",
      approvers: [{ signed: { by: "deputy", for: "manager" } }],
    });
    expect(await harness.submitRequest(buildPricedRequest(10), "deputy")).toMatchObject({
      waitingOn: ["manager"],
    });

    harness.now = "2035-06-06T09:00:00.000Z";
    const requestAfterAbsence = await harness.submitRequest(buildPricedRequest(20));
    expect([
      requestAfterAbsence.waitingOn,
      await harness.decideAndRun("deputy", requestAfterAbsence.id),
    ]).toEqual([["manager"], 403]);
  });

  test("a timeout never approves: after three working days the deputy, or else the manager, may also sign", async () => {
    const harness = await createHarness(withApprovalRoles("manager", "finance"));
    harness.now = "2035-06-07T09:00:00.000Z";
    const { id } = await harness.submitRequest(buildPricedRequest(10));
    const runJobAt = (now: string) => ((harness.now = now), harness.runJob(id));
    expect(await runJobAt("2035-06-12T08:59:00.000Z")).toMatchObject({ waitingOn: ["manager"] });
    expect(await runJobAt("2035-06-12T09:00:00.000Z")).toMatchObject({
      waitingOn: ["manager", "deputy"],
    });
    await harness.decideAndRun("deputy", id);
    expect(harness.getView(id).waitingOn).toEqual(["finance"]);
    expect(await runJobAt("2035-12-01T09:00:00.000Z")).toMatchObject({
      waitingOn: ["finance", "owner"],
      orders: [],
    });
  });

  test("signers are resolved from the current people.csv", async () => {
    const harness = await createHarness(withApprovalRoles("legal"));
    const workspaceWithLawyer = (
      await createHarness({
        ...withApprovalRoles("legal"),
        "people.csv": appendLine("lawyer,Lawyer,lawyer@example.com,legal,,,,,"),
      })
    ).workspace;
    const workspaceWithoutLawyer = harness.workspace;
    harness.workspace = workspaceWithLawyer;
    const { id } = await harness.submitRequest(buildPricedRequest(10));
    harness.workspace = workspaceWithoutLawyer;
    expect(await harness.runJob(id)).toMatchObject({
      status: "held",
      reason: "Nobody can sign as legal any more.",
    });
    harness.workspace = workspaceWithLawyer;
    expect(await harness.runJob(id)).toMatchObject({
      status: "awaiting-approval",
      waitingOn: ["lawyer"],
    });
  });
});

describe("changing a draft", () => {
  test("an edit above a limit creates a revision that every step signs again, including the higher step", async () => {
    const harness = await createHarness(
      withSettings({
        approvals: [{ role: "buyer" }, { role: "manager" }, { role: "finance", above: 5000 }],
      }),
    );
    const { id } = await harness.submitRequest(buildPricedRequest(4000));
    await harness.decideAndRun("buyer-1", id);
    await harness.decideAndRun("manager", id, "edit", buildPricedRequest(6000));
    expect(harness.getView(id)).toMatchObject({
      revision: 2,
      waitingOn: ["buyer-1", "buyer-2"],
      approvers: { length: 3 },
    });
    expect(await harness.decideAndRun("buyer-2", id, "approve", { revision: 1 })).toBe(409);

    for (const person of ["buyer-1", "manager", "finance"]) await harness.decideAndRun(person, id);
    expect([...harness.orders.values()]).toMatchObject([{ net: "6000.00" }]);
  });

  test("an editor can't be the only signer", async () => {
    const harness = await createHarness();
    const { id } = await harness.submitRequest(buildPricedRequest(10));
    await harness.decideAndRun("buyer-1", id, "edit", buildPricedRequest(20));
    expect(harness.getView(id).waitingOn).toEqual(["buyer-2"]);
    expect(await harness.decideAndRun("buyer-1", id)).toBe(403);
  });

  test("an editor is not offered a step if they are the only possible signer of the remaining steps", async () => {
    const harness = await createHarness({
      "people.csv": (text) => text.replace("manager@example.com,,", "manager@example.com,buyer,"),
    });
    const { id } = await harness.submitRequest(buildPricedRequest(2000));
    await harness.decideAndRun("manager", id, "edit", buildPricedRequest(2100));
    expect(harness.getView(id).waitingOn).toEqual(["buyer-1", "buyer-2"]);
    for (const person of ["buyer-1", "manager"]) await harness.decideAndRun(person, id);
    expect(harness.getView(id).status).toBe("ordered");
  });

  test("a blocked draft that is checked again is a new revision if, and only if, it has changed", async () => {
    const harness = await createHarness({ "budgets.csv": "cost centre,amount\nENG,1" });
    const { id } = await harness.submitRequest({ lines: [{ sku: "CHR-100", quantity: 1 }] });
    const recheckAndRun = () => (
      harness.submitInput(id, "buyer-1", (job, person, now) =>
        recheckRequest(job, person, "one", now),
      ),
      harness.runJob(id)
    );
    expect(await recheckAndRun()).toMatchObject({ status: "held", revision: 1 });
    harness.workspace = (
      await createHarness({ "catalogue.csv": (text) => text.replace("189.00", "199.00") })
    ).workspace;
    expect(await recheckAndRun()).toMatchObject({
      status: "awaiting-approval",
      revision: 2,
      baseNet: "199.00",
    });
  });

  test("a buyer who lowers a price and checks a request again is flagged, and can't sign it alone", async () => {
    const harness = await createHarness();
    const { id } = await harness.submitRequest({
      costCentre: "OPS",
      singleSource: "The only maker",
      lines: [{ sku: "DCK-TB4", quantity: 500 }],
    });
    harness.workspace = (
      await createHarness({ "catalogue.csv": (text) => text.replace("215.00", "2.90") })
    ).workspace;
    harness.submitInput(id, "buyer-1", (job, person, now) =>
      recheckRequest(job, person, "one", now),
    );
    const request = await harness.runJob(id);
    expect([request.waitingOn, getFindingCodes(request)]).toEqual([["buyer-2"], ["price-changed"]]);
  });

  test("an approval with another draft's digest is refused with 409", async () => {
    const harness = await createHarness();
    const [first, second] = [
      await harness.submitRequest(buildPricedRequest(10)),
      await harness.submitRequest(buildPricedRequest(20)),
    ];
    expect(await harness.decideAndRun("buyer-1", second.id, "approve", { seal: first.seal })).toBe(
      409,
    );
  });

  test("sending back voids the signatures, and the requester's answer starts a new revision", async () => {
    const harness = await createHarness();
    const { id } = await harness.submitRequest(buildPricedRequest(2000));
    await harness.decideAndRun("buyer-1", id);
    await harness.decideAndRun("manager", id, "send-back", { comment: "Why so much?" });
    expect(harness.getView(id)).toMatchObject({
      status: "needs-input",
      questions: [{ text: "Why so much?" }],
      waitingOn: [],
    });
    expect(await harness.decideAndRun("manager", id)).toBe(409);

    const submitAnswer = (personId: string) =>
      harness.submitInput(id, personId, (job, person, now) =>
        answerQuestions(job, person, { "sent-back": "Two years of it" }, now),
      );
    expect([submitAnswer("manager"), submitAnswer("requester"), submitAnswer("requester")]).toEqual(
      [403, 200, 200],
    );
    expect(await harness.runJob(id)).toMatchObject({
      revision: 2,
      waitingOn: ["buyer-1", "buyer-2"],
    });
  });

  test("of the quantity answers lots, -1 and 10, only 10 is used, and each answer is logged once", async () => {
    const harness = await createHarness();
    const { id, questions } = await harness.submitRequest({ lines: [{ sku: "CHR-100" }] });
    for (const text of ["lots", "-1", "10"]) {
      expect(harness.getView(id).status).toBe("needs-input");
      harness.submitInput(id, "requester", (job, person, now) =>
        answerQuestions(job, person, { [questions[0].id]: text }, now),
      );
      await harness.runJob(id);
    }
    expect(harness.getView(id).drafts).toMatchObject([{ lines: [{ quantity: "10" }] }]);
    expect(
      harness.jobs
        .get(id)
        ?.history.flatMap(({ events }) => events)
        .filter(({ type }) => type === "answered"),
    ).toHaveLength(3);
  });
});

describe("ending a request", () => {
  test("rejecting one request does not prevent ordering another", async () => {
    const harness = await createHarness();
    const [approvedRequest, rejectedRequest] = [
      await harness.submitRequest(buildPricedRequest(10)),
      await harness.submitRequest(buildPricedRequest(20)),
    ];
    await harness.decideAndRun("buyer-1", rejectedRequest.id, "reject");
    await harness.decideAndRun("buyer-1", approvedRequest.id);
    expect([...harness.orders.values()]).toMatchObject([{ request: approvedRequest.id }]);
  });

  test("of a cancellation and the last signature, whichever arrives second gets 409", async () => {
    const harness = await createHarness();
    const submitCancellation = (id: string, personId = "requester") =>
      harness.submitInput(id, personId, (job, person, now) =>
        cancelRequest(job, person, undefined, now),
      );
    const [first, second] = [
      await harness.submitRequest(buildPricedRequest(10)),
      await harness.submitRequest(buildPricedRequest(20)),
    ];
    expect([
      submitCancellation(first.id, "manager"),
      submitCancellation(first.id),
      harness.submitDecision("buyer-1", first.id, "approve"),
    ]).toEqual([403, 200, 409]);
    expect([
      harness.submitDecision("buyer-1", second.id, "approve"),
      submitCancellation(second.id),
    ]).toEqual([200, 409]);
    expect([
      (await harness.runJob(first.id)).status,
      (await harness.runJob(second.id)).status,
    ]).toEqual(["cancelled", "ordered"]);
  });
});

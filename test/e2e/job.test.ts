import { describe, expect, test } from "@jest/globals";
import { computeDigest } from "../../contracts/digest.ts";
import { CHAIR_REQUEST, NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import { useStack } from "../support/stack.ts";

const stack = useStack();

describe("a request that two people sign", () => {
  test("becomes one order for each supplier", async () => {
    const id = await stack.createPendingRequest(NEW_STARTERS_REQUEST);
    expect(await stack.getRequest(id)).toMatchObject({
      revision: 1,
      baseNet: "1771.40",
      verdict: { outcome: "pass", findings: [] },
      waitingOn: ["buyer-1", "buyer-2"],
      usage: { tokens: 0, toolCalls: 0 },
    });

    await stack.submitDecision("buyer-2", id);
    await stack.waitForStatus(id, { status: "awaiting-approval", waitingOn: ["manager"] });
    expect(await stack.listOrders(id)).toEqual([]);
    await stack.submitDecision("manager", id);
    await stack.waitForStatus(id, "ordered");

    const orders = await stack.listOrders(id);
    expect(orders.toSorted((a, b) => a.supplier.localeCompare(b.supplier))).toMatchObject([
      {
        request: id,
        supplier: "alder",
        currency: "EUR",
        net: "378.00",
        tax: "86.94",
        total: "464.94",
        status: "placed",
      },
      {
        request: id,
        supplier: "birch",
        currency: "EUR",
        net: "1393.40",
        tax: "0.00",
        total: "1393.40",
        status: "placed",
      },
    ]);
    for (const person of ["auditor", "requester", "manager"]) {
      expect((await stack.getJson("/orders", person)).items).toEqual(orders.toReversed());
    }
    expect((await stack.getJson("/orders", "deputy")).items).toEqual([]);
    expect(await stack.getBudget("ENG")).toMatchObject({ reserved: "0.00", committed: "1771.40" });
  });

  test("asks each step's people in turn, once, with a link to the request", async () => {
    const id = await stack.createPendingRequest(NEW_STARTERS_REQUEST);
    await waitUntil(async () => expect(await stack.listMail(id)).toHaveLength(2));
    await stack.submitDecision("buyer-1", id);
    const [managerMail] = await waitUntil(async () => {
      const mail = await stack.listMail(id, "manager");
      expect(mail).toHaveLength(1);
      return mail;
    });
    expect(managerMail.text.match(/https?:\S+/g)).toEqual([`${stack.url}/requests/${id}`]);
    expect(managerMail.text).toContain("1,771.40");
    expect(await stack.listMail(id)).toHaveLength(3);
  });

  test("leaves every step in a history whose hashes form a chain", async () => {
    const id = await stack.submitRequest();
    await stack.approveAllSteps(id);
    await stack.waitForStatus(id, "ordered");

    const { items } = await stack.getJson(`/requests/${id}/events`);
    expect(items.map(({ hash: _, ...record }) => computeDigest(record))).toEqual(
      items.map(({ hash }) => hash),
    );
    expect(items.map(({ previous }) => previous)).toEqual([
      null,
      ...items.slice(0, -1).map(({ hash }) => hash),
    ]);
    const steps = (await stack.listEvents(id)).filter(
      ({ type }) => type !== "delegated" && type !== "returned",
    );
    expect(steps.map(({ type }) => type).join(" ")).toBe(
      "submitted started understood researched drafted judged challenged budgeted approved placed finished",
    );
    expect(await stack.listEvents(id, "returned")).toMatchObject(
      ["intake", "research", "policy", "contrarian", "order"].map((agent) => ({
        agent,
        valid: true,
        latencyMs: expect.any(Number),
        left: { tokens: 250_000, toolCalls: 60 },
      })),
    );
  });
});

test("a rejection orders nothing, frees the budget and sends the requester the reason", async () => {
  const initialBudget = await stack.getBudget("ENG");
  const id = await stack.createPendingRequest();
  await stack.submitDecision("buyer-1", id, "reject", { comment: "We have spare chairs" });
  await stack.waitForStatus(id, {
    status: "rejected",
    reason: "We have spare chairs",
    waitingOn: [],
  });

  expect((await stack.submitDecision("buyer-2", id)).status).toBe(409);
  expect(await stack.listOrders(id)).toEqual([]);
  expect(await stack.getBudget("ENG")).toEqual(initialBudget);
  await waitUntil(async () =>
    expect((await stack.listMail(id, "requester"))[0].text).toContain("spare chairs"),
  );
});

test.each(["requester", "manager", "deputy", "auditor", "owner"])(
  "%s may not sign the buyer's step",
  async (person) => {
    const id = await stack.createPendingRequest(NEW_STARTERS_REQUEST);
    const { status, headers } = await stack.submitDecision(person, id);
    expect(status).toBe(403);
    expect(headers.get("content-type")).toBe("application/problem+json");
    expect(await stack.getRequest(id)).toMatchObject({
      status: "awaiting-approval",
      waitingOn: ["buyer-1", "buyer-2"],
    });
  },
);

test("twenty pairs of simultaneous approvals give twenty orders", async () => {
  const ids = await Promise.all(Array.from({ length: 20 }, () => stack.createPendingRequest()));
  const pairs = await Promise.all(
    ids.map((id) =>
      Promise.all(["buyer-1", "buyer-2"].map((buyer) => stack.submitDecision(buyer, id))),
    ),
  );
  for (const pair of pairs)
    expect(pair.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 409]);

  await Promise.all(ids.map((id) => stack.waitForStatus(id, "ordered")));
  const orders = (await stack.getJson("/orders")).items.filter(({ request }) =>
    ids.includes(request),
  );
  expect(orders).toHaveLength(20);
  expect(new Set(orders.map(({ request }) => request)).size).toBe(20);
});

test("a click that arrives twice is one decision and one order", async () => {
  const id = await stack.createPendingRequest();
  const responses = await Promise.all([
    stack.submitDecision("buyer-1", id),
    stack.submitDecision("buyer-1", id),
  ]);
  await stack.waitForStatus(id, "ordered");
  responses.push(await stack.submitDecision("buyer-1", id));
  expect(responses.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(await stack.listEvents(id, "approved")).toHaveLength(1);
  expect(await stack.listOrders(id)).toHaveLength(1);
});

test("an Idempotency-Key is one job for one person and one body", async () => {
  const postRequest = (person: string, body: object) =>
    stack.callApi(person, "POST", "/requests", body, { "Idempotency-Key": "k-1" });
  const responses = await Promise.all(
    Array.from({ length: 5 }, () => postRequest("requester", CHAIR_REQUEST)),
  );
  const { id } = responses[0].body;
  expect(responses).toMatchObject(responses.map(() => ({ status: 202, body: { id } })));
  await stack.waitForStatus(id, "awaiting-approval");
  expect(await stack.listEvents(id, "submitted")).toHaveLength(1);

  expect((await postRequest("requester", NEW_STARTERS_REQUEST)).status).toBe(422);
  expect((await postRequest("deputy", CHAIR_REQUEST)).body.id).not.toBe(id);
});

test.each([
  [{ lines: [{ sku: "CHR-100", quantity: -1 }] }, "lines[0].quantity must be above 0"],
  [{ lines: [{ sku: "CHR-100", quantity: "lots" }] }, "lines[0].quantity must be a number"],
  [{ lines: [{ quantity: 1 }] }, "lines[0] needs a sku or a description"],
  [{ lines: [{ sku: "CHR-100", qty: 1 }] }, "lines[0].qty is not a known field"],
  [
    { lines: [{ description: "Audit", quantity: 1, unitPrice: 5, tax: 51 }] },
    "lines[0].tax must be from 0 to 50",
  ],
  [{ ...CHAIR_REQUEST, neededBy: "2027-02-30" }, "neededBy must be a date"],
  [{ ...CHAIR_REQUEST, currency: "EURO" }, "currency must be a currency code"],
  [{ lines: [] }, "lines needs at least one line"],
  [{}, "needs either lines or text"],
  ["{", "not JSON"],
])("a malformed request is rejected with the cause: %j", async (request, detail) => {
  const { status, body } = await stack.callApi("requester", "POST", "/requests", request);
  expect(status).toBe(400);
  expect(body.detail).toContain(detail);
});

test("a lone surrogate, submitted or left by truncation, causes no failure", async () => {
  await stack.waitForStatus(await stack.submitRequest({ text: `a${"😀".repeat(600)}` }), {
    status: expect.stringMatching(/held|needs-input/),
  });
  const id = await stack.createPendingRequest({
    lines: [{ description: "Sign", quantity: 1, unitPrice: 5, supplier: "alder" }],
    reason: "x\ud83d",
  });
  expect(
    (await stack.submitDecision("buyer-1", id, "approve", { comment: "x\ud83d" })).status,
  ).toBe(200);
  await stack.waitForStatus(id, { status: "ordered", title: "x\ufffd" });
  const { items } = await stack.getJson("/requests");
  expect(items.filter(({ reason }) => /failed/.test(reason))).toEqual([]);
});

test("a cursor that the API did not issue is invalid input", async () => {
  const next = Buffer.from('{"shelf":"person/requester"}').toString("base64url");
  expect((await stack.callApi("requester", "GET", `/orders?next=${next}`)).status).toBe(400);
});

test("a request is shown only to those who may see it", async () => {
  const id = await stack.createPendingRequest();
  for (const path of [
    `/requests/${id}`,
    `/requests/${id}/events`,
    `/requests/${id}/deliveries`,
    `/orders?request=${id}`,
  ]) {
    const statuses = ["requester", "buyer-1", "auditor", "deputy", "manager"].map(
      async (person) => (await stack.callApi(person, "GET", path)).status,
    );
    expect(await Promise.all(statuses)).toEqual([200, 200, 200, 403, 403]);
  }
  expect((await stack.callApi("auditor", "GET", `/requests/${"0".repeat(16)}`)).status).toBe(404);
  expect((await fetch(`${stack.url}/v1/requests/${id}`)).status).toBe(401);
});

test("500 lines from 20 suppliers, edited twice and signed by three, are ordered and trip no guard", async () => {
  const buildLines = (unitPrice: string) =>
    Array.from({ length: 500 }, (_, index) => ({
      description: `Spare part ${index} for the calibration bench, with its certificate of conformity`,
      quantity: 2,
      unitPrice,
      supplier: `Workshop ${index % 20}`,
    }));
  const id = await stack.createPendingRequest({ lines: buildLines("10.01") });
  for (const revision of [1, 2]) {
    await stack.submitDecision("requester", id, "edit", {
      revision,
      lines: buildLines(`1${revision}.01`),
    });
    await stack.waitForStatus(id, { status: "awaiting-approval", revision: revision + 1 });
  }
  await stack.approveAllSteps(id);
  expect(await stack.waitForStatus(id, "ordered")).toMatchObject({
    baseNet: "12010.00",
    approvers: { length: 3 },
  });
  expect(await stack.listOrders(id)).toMatchObject(
    Array.from({ length: 20 }, () => ({ net: "600.50", tax: "138.12" })),
  );
  expect(
    (await stack.listEvents(id)).filter(({ type }) => ["held", "alert", "warning"].includes(type)),
  ).toEqual([]);
});

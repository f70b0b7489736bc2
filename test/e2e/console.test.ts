import { afterEach, describe, expect, test } from "@jest/globals";
import { parse } from "csv-parse/sync";
import { CHAIR_REQUEST, NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import { createConsoleClient } from "../support/console-client.ts";
import { DAY_MS, useStack } from "../support/stack.ts";
import { connectStores } from "../support/stores.ts";
import { appendLine } from "../support/workspace.ts";

const stack = useStack({
  "people.csv": appendLine(
    [
      "outsider,Other Employee,outsider@example.com,,owner,OPS,,,",
      "counsel,Company Counsel,counsel@example.com,legal,owner,OPS,,,",
    ].join("\n"),
  ),
});

afterEach(() => stack.waitForIdle());

const { fetchPage, postForm } = createConsoleClient(stack);

const getRequestId = ({ location }: { location: string }) => location.split("/").at(-1)!;
const APPROVAL_FORM = { revision: 1, step: 1, decision: "approve" };

test("GET and HEAD on the mail's link decide nothing, and the link still works", async () => {
  const id = await stack.createPendingRequest();
  const mail = await waitUntil(async () => (await stack.listMail(id, "buyer-1"))[0].text);
  const [link] = mail.match(/https?:\S+/g);
  const { pathname } = new URL(link);
  const query = "?revision=1&step=1&decision=approve";
  for (const method of ["GET", "HEAD"]) {
    expect((await fetch(link, { method })).url).toContain("/local/sign-in");
    expect((await fetchPage("buyer-1", pathname + query, { method })).status).toBe(200);
    expect((await fetchPage("buyer-1", `${pathname}/cancel`, { method })).status).toBe(200);
    expect((await fetchPage("buyer-1", `${pathname}/decisions${query}`, { method })).status).toBe(
      404,
    );
  }
  const crossOriginResponse = await postForm(
    "buyer-1",
    `${pathname}/decisions`,
    APPROVAL_FORM,
    "https://example.org",
  );
  expect(crossOriginResponse.status).toBe(403);
  expect((await stack.getRequest(id)).waitingOn).toEqual(["buyer-1", "buyer-2"]);

  expect((await postForm("buyer-1", `${pathname}/decisions`, APPROVAL_FORM)).location).toBe(
    pathname,
  );
  await stack.waitForStatus(id, "ordered");
});

describe("a new request", () => {
  test("sent twice is one request, and different text in the same form is not lost", async () => {
    const form = { key: "one-form", send: "yes", text: "2 x CHR-100" };
    const [first, second] = await Promise.all(
      [1, 2].map(() => postForm("requester", "/new/text", form)),
    );
    expect([first.status, second.status, first.location]).toEqual([303, 303, second.location]);

    const changedResponse = await postForm("requester", "/new/text", {
      ...form,
      text: "3 x CHR-100",
    });
    expect(changedResponse.text).toMatch(/from this form already.*3 x CHR-100/);
    expect(changedResponse.body).not.toContain("one-form");
  });

  test("that is rejected keeps the entered values, and a decimal comma is accepted", async () => {
    const form = {
      send: "yes",
      rows: 1,
      reason: "For the lab",
      "line-0-description": "Calibration",
      "line-0-supplier": "Alder Office Supplies Ltd",
      "line-0-unitPrice": "13,75",
    };
    const errorResponse = await postForm("requester", "/new", { ...form, "line-0-quantity": "-1" });
    expect(errorResponse.status).toBe(400);
    expect(errorResponse.text).toMatch(/Line 1: Quantity must be above 0.*For the lab/);
    expect(errorResponse.body).toContain('value="13,75"');

    const response = await postForm("requester", "/new", { ...form, "line-0-quantity": "2" });
    expect((await stack.waitForStatus(getRequestId(response), "awaiting-approval")).baseNet).toBe(
      "27.50",
    );
  });
});

test("approving over a waived rule needs a comment, and the page shows rate and evidence", async () => {
  const id = await stack.createPendingRequest({
    neededBy: "2035-03-01",
    lines: [{ sku: "OSC-200", quantity: 7 }],
  });
  const errorResponse = await postForm("buyer-1", `/requests/${id}/decisions`, APPROVAL_FORM);
  expect(errorResponse.status).toBe(400);
  for (const expectedText of [
    "comment is needed",
    (await stack.getRequest(id)).verdict.findings[0].message,
    "At 0.9 EUR to the USD, the net is EUR 25,200.00",
    "Cedar Lab Equipment Inc (US) is on file as approved",
    "needed by 1 Mar 2035",
  ])
    expect(errorResponse.text).toContain(expectedText);

  await postForm("buyer-1", `/requests/${id}/decisions`, {
    ...APPROVAL_FORM,
    comment: "Only Cedar makes it",
  });
  expect((await fetchPage("manager", `/requests/${id}`)).text).toContain("Only Cedar makes it");
});

test("a message that did not arrive is shown on the request", async () => {
  const id = await stack.createPendingRequest();
  const { recordDelivery } = await connectStores(stack.runtime);
  const failure = { notice: "n", person: "manager", channel: "mail", at: new Date().toISOString() };
  await recordDelivery(id, { ...failure, status: "failed", error: "MessageRejected" });
  expect((await fetchPage("requester", `/requests/${id}`)).text).toMatch(
    /did not reach Example Manager by mail.*MessageRejected/,
  );
});

test("user text is escaped on every page, and is never a formula in a CSV file", async () => {
  const markup = `"><img src=x></textarea>`;
  const [reason, supplier] = [`=1+1;@SUM(A1) ${markup}`, `+Zürich ${markup}`];
  const line = { description: markup, quantity: 1, unitPrice: 5, supplier, unit: markup };
  const id = await stack.createPendingRequest({ reason, singleSource: markup, lines: [line] });
  await stack.submitDecision("buyer-1", id, "send-back", { comment: markup });
  const pages = [];
  for (const path of ["", "/edit", "/cancel"])
    pages.push(await fetchPage("requester", `/requests/${id}${path}`));
  pages.push(await postForm("requester", "/new", { query: markup, reason: markup, key: markup }));
  await stack.sendCommand("requester", id, "answers", { answers: { "sent-back": markup } });
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, "ordered");
  await stack.waitForIdle();
  for (const path of [
    "/",
    "/mine",
    "/orders",
    "/spend",
    `/requests/${id}`,
    `/requests/${id}/timeline`,
  ])
    pages.push(await fetchPage("requester", path));
  for (const { body } of pages) {
    expect(body).toContain("&quot;&gt;&lt;img src=x&gt;");
    expect(body).not.toContain("<img");
  }

  const getFirstCsvRow = async (path: string) => {
    const { body } = await fetchPage("requester", path);
    expect(body[0]).toBe("\uFEFF");
    return parse(body, { bom: true, columns: true })[0];
  };
  expect(await getFirstCsvRow("/requests.csv")).toMatchObject({
    title: `'=1+1;'@SUM(A1) ${markup}`,
    net: "5.00",
  });
  expect(await getFirstCsvRow("/orders.csv")).toMatchObject({
    supplier: `'${supplier}`,
    total: "6.15",
  });
});

test("nobody can see or act on a request without access to it", async () => {
  const [pendingId, orderedId] = await Promise.all(
    [1, 2].map(() => stack.createPendingRequest({ ...CHAIR_REQUEST, reason: "Confidential" })),
  );
  await stack.approveAllSteps(orderedId);
  await stack.waitForStatus(orderedId, "ordered");
  const confidentialPattern = new RegExp(`Confidential|CHR-100|Alder|189\\.00|ENG`);

  const requestPaths = ["", "/timeline", "/edit", "/cancel"].map(
    (path) => `/requests/${pendingId}${path}`,
  );
  const oversightPaths = ["/all", "/held", "/stopped", "/switches", "/requests.csv?list=all"];
  const forbiddenResponses = await Promise.all([
    ...[...requestPaths, ...oversightPaths].map((path) => fetchPage("outsider", path)),
    ...["decisions", "answers", "cancel", "recheck", "resume", "edit"].map((action) =>
      postForm("outsider", `/requests/${pendingId}/${action}`, APPROVAL_FORM),
    ),
    postForm("outsider", "/switches", { target: "system" }),
    postForm("auditor", "/switches", { target: "system" }),
  ]);
  expect(forbiddenResponses.map(({ status }) => status)).toEqual(forbiddenResponses.map(() => 403));

  const unrestrictedPaths = [
    "/",
    "/mine",
    "/orders",
    "/budgets",
    "/spend",
    "/requests.csv",
    "/orders.csv",
    "/budgets.csv",
  ];
  const allowedResponses = await Promise.all(
    unrestrictedPaths.map((path) => fetchPage("outsider", path)),
  );
  expect(allowedResponses.map(({ status }) => status)).toEqual(allowedResponses.map(() => 200));
  for (const { body } of [...forbiddenResponses, ...allowedResponses])
    expect(body).not.toMatch(confidentialPattern);
  expect(allowedResponses[0].text).not.toMatch(/All requests|Held|Switches/);

  const { text } = await fetchPage("auditor", `/requests/${pendingId}`);
  expect(text).toMatch(confidentialPattern);
  expect(text).not.toMatch(/Approve|Reject|Edit|Cancel/);
});

describe("the inbox", () => {
  async function listInboxIds(person: string, next = ""): Promise<string[]> {
    const page = await stack.getJson(`/requests?list=to-sign&next=${next}`, person);
    return [
      ...page.items.map(({ id }) => id),
      ...(page.next ? await listInboxIds(person, page.next) : []),
    ];
  }

  test("pages through requests with the same timestamp, returning each once", async () => {
    const { readSummary, writeSummary } = await connectStores(stack.runtime);
    const id = await stack.createPendingRequest();
    await stack.waitForIdle();
    const summary = (await readSummary(id))!;
    const chain = { ...summary.chain!, steps: [{ role: "legal" }] };
    const ids = Array.from({ length: 60 }, (_, index) => `copy-${index}`);
    for (const copyId of ids)
      await writeSummary({ ...summary, id: copyId, chain, queue: "role:legal", wakeOn: undefined });
    expect((await listInboxIds("counsel")).toSorted()).toEqual(ids.toSorted());
    expect((await fetchPage("counsel", "/?next=nonsense")).status).toBe(400);
  });

  test("lists a request for exactly those who may sign it, including deputies", async () => {
    const [firstId, secondId] = await Promise.all([
      stack.createPendingRequest(CHAIR_REQUEST, "buyer-1"),
      stack.createPendingRequest(NEW_STARTERS_REQUEST),
    ]);
    await stack.submitDecision("buyer-1", secondId);
    const listInboxOwners = async (id: string) => {
      const people = ["requester", "buyer-1", "buyer-2", "manager", "deputy", "finance"];
      const inboxes = await Promise.all(people.map((person) => listInboxIds(person)));
      return people.filter((_, index) => inboxes[index].includes(id));
    };
    await waitUntil(async () => expect(await listInboxOwners(secondId)).toEqual(["manager"]));
    expect(await listInboxOwners(firstId)).toEqual(["buyer-2"]);

    stack.runtime.clock.advanceTime(6 * DAY_MS);
    await waitUntil(async () => {
      expect(await listInboxOwners(firstId)).toEqual(["buyer-2", "manager"]);
      expect(await listInboxOwners(secondId)).toEqual(["manager", "deputy"]);
    });
    expect((await fetchPage("deputy", `/requests/${secondId}`)).text).toContain(
      "Deputy Manager (for Example Manager)",
    );
  });
});

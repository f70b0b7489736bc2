// Edge cases of the pages and routes for quotes and placed orders.
import { expect, test } from "@jest/globals";
import { CHAIR_REQUEST } from "../support/client.ts";
import { createConsoleClient } from "../support/console-client.ts";
import { SECRETS, useSupplier, withSupplierAgents } from "../support/servers/supplier-agent.ts";
import { useStack } from "../support/stack.ts";

const cedar = useSupplier("cedar", "OSC-200,1,40.00,USD");
const stack = useStack({}, () => SECRETS);
const { fetchPage, postForm } = createConsoleClient(stack);

const QUOTE = { revision: 1, supplier: "Elm Ltd", currency: "EUR", validUntil: "2035-01-31" };

const buildChairForm = (quantity: number) => ({
  send: "yes",
  revision: 1,
  rows: 1,
  "line-0-sku": "CHR-100",
  "line-0-quantity": quantity,
});

test("the editor changes a request's details, and removes one that is emptied", async () => {
  const id = await stack.createPendingRequest({
    ...CHAIR_REQUEST,
    neededBy: "2035-03-01",
    reason: "A visitor",
  });
  const path = `/requests/${id}/edit`;
  expect((await fetchPage("requester", path)).body).toMatch(/A visitor<\/textarea>.*"2035-03-01"/s);
  await postForm("requester", path, {
    ...buildChairForm(1),
    reason: "A starter",
    singleSource: "To match",
  });
  await stack.waitForStatus(id, { status: "awaiting-approval", revision: 2, title: "A starter" });
  const { text } = await fetchPage("buyer-1", `/requests/${id}`);
  expect(text).toContain("Why a single source To match");
  expect(text).not.toContain("needed by");
});

test("an amendment applies once, a stale form is rejected, and a refusal by the ERP is shown", async () => {
  const id = await stack.submitRequest(CHAIR_REQUEST);
  await stack.approveAllSteps(id);
  const [{ number }] = (await stack.waitForStatus(id, "ordered")).orders;
  const path = `/requests/${id}/amend`;
  const forbiddenResponses = await Promise.all([
    fetchPage("deputy", `/orders/${number}/pdf`),
    fetchPage("auditor", path),
    postForm("auditor", path, buildChairForm(2)),
    postForm("requester", `/requests/${id}/close`, { number, net: 1 }),
    postForm("requester", `/requests/${id}/quote`, { ...QUOTE, "item-0": "CHR-100", "price-0": 1 }),
  ]);
  expect(forbiddenResponses.map(({ status }) => status)).toEqual(forbiddenResponses.map(() => 403));

  const responses = await Promise.all(
    [1, 2].map(() => postForm("requester", path, buildChairForm(2))),
  );
  expect(responses.map(({ status }) => status)).toEqual([303, 303]);
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, { status: "ordered", revision: 2 });
  const staleResponse = await postForm("buyer-1", path, buildChairForm(3));
  expect([staleResponse.status, staleResponse.text]).toEqual([
    409,
    expect.stringContaining("has changed since"),
  ]);

  stack.faults.order = async (_, run) => {
    const reply: any = await run();
    const { result } = reply.value.answer;
    result.order.status = "placed";
    result.refused = "It has been shipped.";
    return reply;
  };
  await postForm("requester", `/requests/${id}/cancel`, {});
  await stack.waitForStatus(id, { status: "ordered", reason: expect.stringContaining("shipped") });
  expect((await fetchPage("buyer-1", `/requests/${id}`)).text).toContain(
    `The ERP refused a change ${number} stands as it was. It has been shipped. Its budget stands too.`,
  );
  expect((await fetchPage("buyer-1", `/requests/${id}/timeline`)).text).toContain(
    `The ERP refused to change order ${number}`,
  );
});

test("an agent that keeps failing is shown as de-listed, and is asked again once restored", async () => {
  await stack.publishWorkspace(withSupplierAgents([cedar]));
  const requestQuote = () =>
    stack.createPendingRequest({ lines: [{ sku: "OSC-200", quantity: 1 }] });
  const listAgents = async () => (await stack.getJson("/supplier-agents")).items;
  const [id] = await Promise.all([requestQuote(), requestQuote(), requestQuote()]);
  expect((await fetchPage("buyer-1", `/requests/${id}`)).text).toContain("Not counted. USD 40.00");
  await Promise.all([requestQuote(), requestQuote()]);
  expect(await listAgents()).toMatchObject([{ status: "de-listed", asked: 5, valid: 0 }]);
  expect((await fetchPage("buyer-1", "/switches")).text).toMatch(
    /De-listed .* 0 of 5 answers valid/,
  );

  const restoreAgent = (person: string, supplier: string) =>
    stack.callApi(person, "PUT", `/supplier-agents/${supplier}`, { stopped: false });
  const errorResponses = await Promise.all([
    stack.callApi("requester", "GET", "/supplier-agents"),
    restoreAgent("buyer-1", "cedar"),
    restoreAgent("owner", "alder"),
  ]);
  expect(errorResponses.map(({ status }) => status)).toEqual([403, 403, 404]);
  expect((await restoreAgent("owner", "cedar")).body.status).toBe("listed");
  cedar.interceptTask = (task) =>
    void (task.artifacts[0].parts[0].data.lines[0].unitPrice = "3900.00");
  expect((await stack.getRequest(await requestQuote())).drafts[0].net).toBe("3900.00");

  await stack.setSwitch("edge:quote:cedar", true);
  expect(await listAgents()).toMatchObject([{ status: "stopped", asked: 6, valid: 1 }]);
});

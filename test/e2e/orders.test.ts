import { expect, test } from "@jest/globals";
import { parse } from "csv-parse/sync";
import { extractText } from "unpdf";
import { getDeliveries } from "../support/channels.ts";
import { waitUntil } from "../support/client.ts";
import { downloadFile } from "../support/download.ts";
import { type Fault, useStack } from "../support/stack.ts";
import { appendLine } from "../support/workspace.ts";

const buildOrderSettings = (paymentTerms: string, mailToSupplier = true) => ({
  "countersign.yaml": appendLine(`orders: ${JSON.stringify({ paymentTerms, mailToSupplier })}`),
});
const stack = useStack(buildOrderSettings("30 days net"));

/**
 * Checks the mail about `id`, except approval requests, as `to:
 * subject` with order numbers as `PO`.
 */
const expectMail = (id: string, expected: string[]) =>
  waitUntil(async () => {
    await stack.waitForIdle();
    const actual = (await stack.listMail(id))
      .map(({ to, subject }) => `${to}: ${subject.replace(/PO-\d+/, "PO")}`)
      .filter((line) => !line.includes("Please approve"));
    expect(actual.toSorted()).toEqual(
      expected.toSorted().map((line) => expect.stringContaining(line)),
    );
  });

/** Simulates an ERP refusal. The order book ignores revision 0, so the order is unchanged. */
const refuseAmendment: Fault = async (event, run) => {
  const call = JSON.parse(event.body);
  if (call.params?.name !== "amend_order") return run();
  call.params.arguments.revision = 0;
  const response: any = await run({ ...event, body: JSON.stringify(call) });
  const reply = JSON.parse(response.body);
  reply.result.structuredContent.refused = "It is confirmed.";
  return { ...response, body: JSON.stringify(reply) };
};

const extractPdfText = async (bytes: Uint8Array) =>
  (await extractText(new Uint8Array(bytes), { mergePages: true })).text;

async function downloadOrdersCsv(query: string, person?: string) {
  return parse((await downloadFile(stack, `/orders.csv?${query}`, person)).bytes, { bom: true });
}

const buildRequest = (quantity: number) => ({
  lines: [
    { sku: "CHR-100", quantity },
    { sku: "DCK-TB4", quantity: 1 },
  ],
});

test("orders are amended, closed and cancelled, and the budget, the suppliers and the export follow", async () => {
  const id = await stack.submitRequest(buildRequest(1));
  async function expectOrders(
    status: string,
    orders: string[],
    committed: string,
    reserved = "0.00",
  ) {
    await stack.waitForStatus(id, status);
    const actualOrders = (await stack.listOrders(id)).map(
      (order) => `${order.supplier} ${order.net} ${order.status}`,
    );
    expect(actualOrders.toSorted()).toEqual(orders);
    expect(await stack.getBudget("ENG")).toMatchObject({ committed, reserved });
  }
  await stack.approveAllSteps(id);
  const placedOrders = ["alder 189.00 placed", "birch 215.00 placed"];
  await expectOrders("ordered", placedOrders, "404.00");
  const expectedMail = ["alder", "birch"].map(
    (name) => `orders@${name}.example: Purchase order PO from`,
  );
  await expectMail(id, expectedMail);

  expect((await stack.sendCommand("manager", id, "amend", buildRequest(2))).status).toBe(403);
  await stack.sendCommand("requester", id, "amend", buildRequest(2));
  await expectOrders("awaiting-approval", placedOrders, "404.00", "189.00");
  await stack.approveAllSteps(id);
  const amendedOrders = ["alder 378.00 placed", "birch 215.00 placed"];
  await expectOrders("ordered", amendedOrders, "593.00");
  expectedMail.push("orders@alder.example: Amended: purchase order PO, revision 2");
  await expectMail(id, expectedMail);

  await stack.sendCommand("requester", id, "amend", buildRequest(5));
  await expectOrders("awaiting-approval", amendedOrders, "593.00", "567.00");
  await stack.submitDecision("buyer-1", id, "reject", { revision: 3, comment: "Two will do" });
  await expectOrders("ordered", amendedOrders, "593.00");
  expectedMail.push("requester@example.com: Your amendment was rejected, and the order stands");
  await expectMail(id, expectedMail);
  expect((await stack.listMail(id, "requester"))[0].text).toMatch(/at EUR 378.00 .*: Two will do/);

  const { number } = (await stack.listOrders(id)).find(({ supplier }) => supplier === "birch");
  const closeOrder = async (person: string, orderNumber: string) =>
    (await stack.callApi(person, "POST", `/orders/${orderNumber}/close`, { net: 200 })).status;
  expect([await closeOrder("requester", number), await closeOrder("buyer-1", "PO-0")]).toEqual([
    403, 404,
  ]);
  expect(await closeOrder("buyer-1", number)).toBe(200);
  await expectOrders("ordered", ["alder 378.00 placed", "birch 200.00 closed"], "578.00");

  expect(await downloadOrdersCsv("columns=supplier:Vendor,status,net,finalNet,open")).toEqual(
    expect.arrayContaining([
      ["Vendor", "status", "net", "finalNet", "open"],
      ["alder", "placed", "378.00", "", "378.00"],
      ["birch", "closed", "215.00", "200.00", "0.00"],
    ]),
  );

  stack.faults.erp = refuseAmendment;
  await stack.sendCommand("requester", id, "amend", buildRequest(4));
  await stack.approveAllSteps(id);
  await expectOrders("ordered", ["alder 378.00 placed", "birch 200.00 closed"], "578.00");
  for (const person of ["buyer-1", "buyer-2", "requester"])
    expectedMail.push(`${person}@example.com: The ERP refused a change`);
  await expectMail(id, expectedMail);
  expect((await stack.listMail(id, "buyer-2")).at(-1).text).toMatch(
    /PO-\d+ stands as it was. It is confirmed.*in the ERP by hand/,
  );
  stack.faults.erp = undefined;

  await stack.sendCommand("buyer-1", id, "cancel");
  await expectOrders("ordered", ["alder 378.00 cancelled", "birch 200.00 closed"], "200.00");
  expectedMail.push("orders@alder.example: Cancelled: purchase order PO");
  expectedMail.push("requester@example.com: Your open orders were cancelled");
  await expectMail(id, expectedMail);

  const alderMail = (await stack.listMail(id)).filter(({ to }) => to[0] === "orders@alder.example");
  const [placedText, amendedText, cancelledText] = await Promise.all(
    alderMail.map(async ({ text, attachments: [pdf, ubl] }) =>
      [
        text,
        await extractPdfText(Buffer.from(pdf.content, "base64")),
        Buffer.from(ubl.content, "base64"),
      ].join("\n"),
    ),
  );
  expect(placedText).toMatch(/EUR 232.47.*Total EUR 232.47.*>232.47<.cbc:PayableAmount>/s);
  expect(amendedText).toMatch(/Revision 2.*Total EUR 464.94.*>464.94<.cbc:PayableAmount>/s);
  expect(cancelledText).toMatch(/Do not supply.*CANCELLED.*<OrderCancellation /s);
  expect(placedText + amendedText + cancelledText).not.toContain(stack.url);

  const page = await (await fetch(`${stack.url}/local/inbox/${alderMail[0].id}`)).text();
  const pdfResponse = await fetch(stack.url + /href="([^"]+pdf)"/.exec(page)![1]);
  expect(await extractPdfText(await pdfResponse.bytes())).toContain("EUR 232.47");
});

test("a supplier with no address on file is a failed delivery, whatever the request says", async () => {
  const line = { description: "=Repair", quantity: 1, unitPrice: 50, costCentre: "OPS" };
  const id = await stack.submitRequest({ lines: [{ ...line, supplier: "sales@elder.example" }] });
  await stack.approveAllSteps(id);
  const [{ number }] = (await stack.waitForStatus(id, "ordered")).orders;
  await expectMail(id, [
    "buyer-1@example.com: An order did not reach its supplier",
    "buyer-2@example.com: An order did not reach its supplier",
  ]);
  expect((await getDeliveries(stack, id))[`order/${number}/1/placed`]).toMatchObject({
    status: "failed",
    error: expect.stringContaining("no e-mail address"),
  });

  const fetchStatus = async (path: string, person?: string) =>
    (await downloadFile(stack, path, person)).status;
  expect([
    await fetchStatus(`/orders/${number}/ubl`, "requester"),
    await fetchStatus(`/orders/${number}/pdf`, "deputy"),
    await fetchStatus("/orders/PO-0/pdf"),
    (await fetch(`${stack.url}/v1/orders/${number}/pdf`)).status,
  ]).toEqual([200, 403, 404, 401]);

  const baseQuery = "columns=description:=What&costCentre=ops";
  expect(await downloadOrdersCsv(`${baseQuery}&status=placed&from=2020-01-01&until=`)).toEqual([
    ["'=What"],
    ["'=Repair"],
  ]);
  for (const emptyExport of [
    downloadOrdersCsv(baseQuery, "deputy"),
    downloadOrdersCsv(`${baseQuery}&until=2020-01-01`),
    downloadOrdersCsv(`${baseQuery}&status=closed`),
  ])
    expect(await emptyExport).toHaveLength(1);
  for (const query of ["columns=colour", "from=May", "status=open", "centre=OPS", "next=x"])
    expect(await fetchStatus(`/orders.csv?${query}`)).toBe(400);
});

test("an order keeps the terms it was signed on, and is not mailed once mailing is turned on", async () => {
  await stack.publishWorkspace(buildOrderSettings("On delivery", false));
  const id = await stack.submitRequest(buildRequest(3));
  await stack.approveAllSteps(id);
  const [closedOrder, openOrder] = (await stack.waitForStatus(id, "ordered")).orders;
  await waitUntil(async () =>
    expect(await getDeliveries(stack, id)).toHaveProperty([`order/${openOrder.number}/1/placed`]),
  );

  await stack.publishWorkspace(buildOrderSettings("90 days"));
  await stack.callApi("buyer-1", "POST", `/orders/${closedOrder.number}/close`, { net: 1 });
  await stack.waitForStatus(id, "ordered");
  await expectMail(id, []);
  const { bytes } = await downloadFile(stack, `/orders/${openOrder.number}/pdf`);
  expect(await extractPdfText(bytes)).toContain("On delivery");
});

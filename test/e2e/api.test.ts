import { expect, test } from "@jest/globals";
import writeExcel from "write-excel-file/node";
import * as z from "zod";
import { CHAIR_REQUEST } from "../support/client.ts";
import { downloadFile } from "../support/download.ts";
import { buildPricedRequest } from "../support/harness.ts";
import { useStack } from "../support/stack.ts";
import { postFile } from "../support/uploads.ts";

const stack = useStack();

async function postRequest(body: BodyInit, headers = {}) {
  const response = await fetch(`${stack.url}/v1/requests`, {
    method: "POST",
    headers: { Authorization: `Bearer ${await stack.getToken("requester")}`, ...headers },
    body,
  });
  return { status: response.status, ...(await response.json()) };
}

function createForm(fields: Record<string, string | File>) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  return form;
}

const CSV = "sku,qty\nCHR-100,1\n";
const JSON_BODY = Buffer.from(`\uFEFF\n${JSON.stringify(CHAIR_REQUEST)}`);

test.each([
  ["text/csv; charset=utf-8", CSV],
  ["text/plain", "1 x CHR-100"],
  ["message/rfc822", "From: requester@example.com\r\nSubject: Order\r\n\r\n1 x CHR-100"],
  [undefined, JSON_BODY],
  ["application/x-www-form-urlencoded", JSON_BODY],
  ["text/csv", JSON_BODY],
  ["multipart/form-data", JSON_BODY],
])("a body sent as %s is read", async (type, body) => {
  const { id } = await postRequest(body, type && { "Content-Type": type });
  expect((await stack.waitForStatus(id, "awaiting-approval")).drafts[0].lines[0]).toMatchObject({
    sku: "CHR-100",
    quantity: "1",
  });
});

test("a text body that is not UTF-8 loses characters in the gateway, so it must be sent as a form", async () => {
  const csv = Buffer.from("sku,qty,description\nCHR-100,1,Bürostuhl\n", "latin1");
  const csvHeaders = { "Content-Type": "text/csv" };
  const expectedError = { status: 400, detail: expect.stringContaining("must be UTF-8") };
  expect(await postRequest(csv, csvHeaders)).toMatchObject(expectedError);
  const headers = { ...csvHeaders, Authorization: `Bearer ${await stack.getToken("owner")}` };
  const putOptions = { method: "PUT", headers, body: csv };
  const response = await fetch(`${stack.url}/v1/workspace/catalogue.csv`, putOptions);
  expect(await response.json()).toMatchObject(expectedError);
  expect(await postRequest(createForm({ file: new File([csv], "order.csv") }))).toMatchObject({
    status: 202,
  });
});

test("a form's file is parsed and stored, its fields supply defaults, and its idempotency key deduplicates it", async () => {
  const sheet = await writeExcel([
    ["sku", "qty"],
    ["CHR-100", 3],
  ]).toBuffer();
  const form = createForm({ file: new File([sheet], "Stühle.xlsx"), costCentre: "OPS" });
  const { id } = await postRequest(form, { "Idempotency-Key": "chairs" });
  const { drafts } = await stack.waitForStatus(id, "awaiting-approval");
  expect(drafts[0].lines[0]).toMatchObject({ quantity: "3", costCentre: "OPS" });
  expect(await stack.listEvents(id, "submitted")).toMatchObject([
    { file: { name: "Stühle.xlsx" } },
  ]);
  expect(await postRequest(form, { "Idempotency-Key": "chairs" })).toEqual({ status: 202, id });
});

test("an invalid form is rejected with the cause", async () => {
  const file = new File([CSV], "order.csv");
  const twoFileForm = createForm({ file });
  twoFileForm.append("file", file);
  const responses = await Promise.all([
    postRequest(createForm({ reason: "No file" })),
    postRequest(twoFileForm),
    postRequest(createForm({ file, colour: "red" })),
    postRequest(createForm({ file: new File(["sku,qty\nCHR-100,lots"], "order.csv") })),
    postRequest("--cut off", { "Content-Type": "multipart/form-data; boundary=other" }),
  ]);
  expect(responses).toMatchObject(
    [/file must be one/, /file must be one/, /colour is not/, /order.csv.*2/, /boundary/].map(
      (cause) => ({ status: 400, detail: expect.stringMatching(cause) }),
    ),
  );
});

test("every documented route's request and response match the OpenAPI document", async () => {
  const text = JSON.stringify(await stack.getJson("/openapi.json"));
  const { openapi, paths, components } = JSON.parse(text.replaceAll("components/schemas", "$defs"));
  const getSchema = ({ content }, type: string) =>
    z.fromJSONSchema({ ...content[type].schema, $defs: components.schemas });
  const untestedRoutes = new Set(
    Object.entries<object>(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method} ${path}`),
    ),
  );

  async function callRoute(person: string, route: string, parameter = "", body?: object | string) {
    const [method, path] = route.split(" ");
    const { requestBody, responses } = paths[path][method];
    const resolvedPath = path.replace("/v1", "").replace(/\{\w+\}/, parameter);
    const response = await stack.callApi(person, method.toUpperCase(), resolvedPath, body);
    const type = response.headers.get("Content-Type") as string;
    if (typeof body === "object") getSchema(requestBody, "application/json").parse(body);
    const responseSchema = getSchema(responses[response.status] ?? responses.default, type);
    responseSchema.parse(response.body);
    expect(responseSchema.safeParse({}).success).toBe(false);
    if (response.status < 300) untestedRoutes.delete(route);
    return response.body;
  }

  const { id } = await callRoute("requester", "post /v1/requests", "", {
    lines: [{ sku: "CHR-100" }],
  });
  const { questions } = await stack.waitForStatus(id, "needs-input");
  await callRoute("requester", "post /v1/requests/{id}/answers", id, {
    answers: { [questions[0].id]: "1" },
  });
  await stack.waitForStatus(id, "awaiting-approval");
  const approval = { revision: 1, decision: "approve", comment: "Agreed" };
  expect(
    await callRoute("auditor", "post /v1/requests/{id}/decisions", id, approval),
  ).toMatchObject({
    status: 403,
  });
  await callRoute("buyer-1", "post /v1/requests/{id}/decisions", id, approval);
  const [{ number }] = (await stack.waitForStatus(id, "ordered")).orders;
  await callRoute("requester", "post /v1/requests/{id}/amend", id, CHAIR_REQUEST);
  await stack.approveAllSteps(id);
  await stack.waitForStatus(id, "ordered");
  await callRoute("buyer-1", "post /v1/orders/{number}/close", number, { net: "180.00" });
  await callRoute("auditor", "get /v1/orders/{number}/audit", number);

  const supplier = "Elmshadow Maritme Trading FZE";
  const sanctionsHitId = await stack.submitRequest(buildPricedRequest(10, { supplier }));
  const comment = "Agreed";
  const { screening } = await stack.waitForStatus(sanctionsHitId, "held");
  await callRoute("buyer-1", "post /v1/requests/{id}/namesakes", sanctionsHitId, {
    hit: screening.hits[0].key,
    comment,
  });
  const { revision } = await stack.waitForStatus(sanctionsHitId, "awaiting-approval");
  await callRoute("owner", "post /v1/requests/{id}/reassign", sanctionsHitId, {
    revision,
    to: "deputy",
    comment,
  });
  const details = { id: "elm", country: "IE" };
  await callRoute("buyer-1", "post /v1/requests/{id}/suppliers", sanctionsHitId, {
    supplier,
    details,
  });
  const [{ seal }] = (await stack.waitForStatus(sanctionsHitId, { proposedSuppliers: [{}] }))
    .proposedSuppliers;
  await callRoute("finance", "post /v1/requests/{id}/suppliers/approve", sanctionsHitId, {
    supplier,
    seal,
    comment,
  });

  const upload = await callRoute("requester", "post /v1/uploads", "", { size: CSV.length });
  await postFile(upload, new File([CSV], "order.csv"));
  const uploadedRequest = await callRoute(
    "requester",
    "post /v1/uploads/{id}/submit",
    upload.id,
    {},
  );
  await callRoute("requester", "get /v1/requests/{id}/file", uploadedRequest.id);
  const buildBudgetsCsv = (amount: number) => `cost centre,amount\nENG,${amount}`;
  for (const [index, decision] of ["decline", "approve"].entries()) {
    const { change } = await callRoute(
      "buyer-1",
      "put /v1/workspace/{file}",
      "budgets.csv",
      buildBudgetsCsv(9000 + index),
    );
    await callRoute("owner", "get /v1/workspace/changes/{change}", change);
    await callRoute("owner", `post /v1/workspace/changes/{change}/${decision}`, change, {});
  }
  await callRoute("buyer-1", "post /v1/workspace/versions/{version}/restore", "1", {
    reason: "Back",
  });
  const prices = "sku,description,supplier,price\nCHR-100,Chair,alder,180.00";
  const canary = await stack.callApi(
    "buyer-1",
    "PUT",
    "/workspace/catalogue.csv?canary=10",
    prices,
  );
  await callRoute("auditor", "get /v1/workspace/canary");
  await callRoute(
    "buyer-1",
    "post /v1/workspace/canary/{version}/promote",
    canary.body.version,
    {},
  );
  await callRoute("buyer-1", "post /v1/workspace/rollback", "", {});
  await callRoute("buyer-1", "put /v1/me/away", "", { deputy: "buyer-2" });
  // This route takes a form, so the test of `countersign publish` covers it.
  untestedRoutes.delete("post /v1/workspace/changes");

  await callRoute("owner", "put /v1/switches/{target}", "agent:policy", { stopped: true });
  const heldId = await stack.submitRequest();
  await stack.waitForStatus(heldId, "held");
  await callRoute("buyer-1", "post /v1/requests/{id}/quotes", heldId, {
    revision: 1,
    supplier: "alder",
    currency: "EUR",
    validUntil: "2035-12-31",
    lines: [{ item: "CHR-100", unitPrice: "180.00" }],
  });
  for (const action of ["recheck", "resume", "cancel"]) {
    await stack.waitForStatus(heldId, "held");
    await callRoute("owner", `post /v1/requests/{id}/${action}`, heldId);
  }
  await stack.publishWorkspace({
    "suppliers.csv": (rows) => rows.replace(/^cedar,.*/m, "$&http://127.0.0.1:1"),
  });
  await callRoute("owner", "put /v1/supplier-agents/{supplier}", "cedar", { stopped: true });
  for (const path of ["/orders/{number}/pdf", "/orders/{number}/ubl", "/orders.csv"]) {
    const { type } = await downloadFile(stack, path.replace("{number}", number));
    expect(paths[`/v1${path}`].get.responses[200].content).toEqual({ [type]: {} });
    untestedRoutes.delete(`get /v1${path}`);
  }
  // This route needs a closed day, so reviews.test.ts covers it.
  untestedRoutes.delete("post /v1/reviews/{day}/{id}");
  for (const route of untestedRoutes)
    if (route.startsWith("get")) await callRoute("auditor", route, id);

  expect(openapi).toBe("3.1.0");
  expect([...untestedRoutes]).toEqual([]);
});

// Opens a copy of fixtures/format-1 with the current code. The tests share one runtime, so those
// that only read come before those that write.
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { unzipSync } from "fflate";
import { checkHistory } from "../../cli/audit/history.ts";
import { loadWorkspace } from "../../cli/files.ts";
import { type Call, subscribeToCalls } from "../../infra/local/call-observer.ts";
import { Clock } from "../../infra/local/clock.ts";
import { type Runtime, startRuntime } from "../../infra/local/runtime.ts";
import { runCli } from "../support/cli-process.ts";
import { type Client, createClient } from "../support/client.ts";
import { usePublisher } from "../support/servers/publisher-server.ts";
import { createTempDirectory, loadExampleWorkspace } from "../support/workspace.ts";

const getFixturePath = (name: string) => join(import.meta.dirname, "fixtures", "format-1", name);
const readFixtureText = (name: string) => readFileSync(getFixturePath(name), "utf8");

const expected = JSON.parse(readFixtureText("expected.json"));
const publicKey = readFixtureText("public-key.pem");
const requestNames = Object.keys(expected.requests);
const getRequestId = (name: string): string => expected.requests[name].view.id;

const mirror = usePublisher();
/** Blocks intake, so that the `working` request keeps that status until its own test. */
const intakeGate = Promise.withResolvers<void>();
let runtime: Runtime;
let client: Client;

beforeAll(async () => {
  const dataDirectory = await createTempDirectory();
  for (const [name, bytes] of Object.entries(unzipSync(readFileSync(getFixturePath("data.zip")))))
    await writeFile(join(dataDirectory, name), bytes);
  // Starting at `stoppedAt` makes reminders, expiry and budget periods independent of today's date.
  const clock = new Clock();
  clock.advanceTime(Date.parse(expected.stoppedAt) - clock.now());
  runtime = await startRuntime({
    assembly: process.env.ASSEMBLY as string,
    data: dataDirectory,
    port: 0,
    clock,
    workspace: await loadWorkspace(getFixturePath("workspace")),
    intercept: (service, _, run) =>
      service === "intake" ? intakeGate.promise.then(() => run()) : run(),
  });
  client = createClient(runtime.url);
}, 60_000);
afterAll(() => runtime?.close());

describe("stored data is read unchanged", () => {
  test.each([
    "/requests?list=all",
    "/orders",
    "/budgets",
    "/reviews",
    "/reviews/queue",
    "/figures",
    "/workspace/changes",
    `/workspace/changes/${expected.pendingChange}`,
  ])("GET %s", async (path) => {
    expect(await client.getJson(path)).toMatchObject(expected.responses[path]);
  });

  // A later release may add an agent's switches, or publish a workspace version when it starts.
  test.each(["/switches", "/workspace/history"])("GET %s has every old item", async (path) => {
    const { items } = await client.getJson(path);
    for (const item of expected.responses[path].items)
      expect(items).toContainEqual(expect.objectContaining(item));
  });

  test.each(requestNames)("the request %s", async (name) => {
    expect(await client.getRequest(getRequestId(name))).toMatchObject(expected.requests[name].view);
  });

  test("every history has the same hashes and signature, and verifies", async () => {
    for (const name of requestNames) {
      const history = await client.getJson(`/requests/${getRequestId(name)}/audit`);
      expect(history.records.map(({ hash }) => hash)).toEqual(expected.requests[name].hashes);
      expect(history.signature).toBe(expected.requests[name].signature);
      expect(checkHistory(history, publicKey).faults).toEqual([]);
    }
  });

  test("every request has the same deliveries", async () => {
    for (const name of requestNames) {
      const { items } = await client.getJson(`/requests/${getRequestId(name)}/deliveries`);
      expect(items).toMatchObject(expected.requests[name].deliveries);
    }
  });

  test("an uploaded file has the same name and content", async () => {
    const { name, url } = await client.getJson(`/requests/${getRequestId("ordered")}/file`);
    expect(name).toBe("order.csv");
    expect(await (await fetch(url)).text()).toBe("sku,qty\nDSK-160,1\nDCK-TB4,2\n");
  });
});

describe("stored work continues", () => {
  beforeAll(() => intakeGate.resolve());

  test("the task that was in flight completes", async () => {
    await client.waitForStatus(getRequestId("working"), {
      status: "awaiting-approval",
      baseNet: "645.00",
    });
  });

  test("the half-signed request is ordered with one more signature, by its stored execution and task token", async () => {
    const { id, seal, approvers } = expected.requests.halfSigned.view;
    const { token } = expected.executions.find(({ name }) => name === `${id}-1`);
    const calls: Call[] = [];
    const stopObserving = subscribeToCalls((call) => calls.push(call));
    expect((await client.submitDecision("manager", id, "approve", { seal })).status).toBe(200);
    const request = await client.waitForStatus(id, "ordered").finally(stopObserving);

    expect(request).toMatchObject({
      revision: 1,
      approvers: [{ signed: approvers[0].signed }, { signed: { by: "manager" } }],
      orders: [{ supplier: "birch", net: "2980.00", status: "placed" }],
    });
    expect(calls.filter(({ action }) => action === "SendTaskSuccess")).toContainEqual(
      expect.objectContaining({
        input: expect.objectContaining({ taskToken: token }),
        status: 200,
      }),
    );
    expect(await client.listEvents(id, "started")).toMatchObject([{ execution: 1 }]);
  });

  test("the half-signed request's remaining signature starts no task but the order", async () => {
    const { view, hashes } = expected.requests.halfSigned;
    const { records } = await client.getJson(`/requests/${view.id}/audit`);
    const newEvents = records.slice(hashes.length).flatMap(({ events }) => events);
    expect(newEvents.filter(({ type }) => type === "delegated")).toMatchObject([
      { skill: "place-order" },
    ]);
  });

  test("a history that continues an old one verifies with the old key", async () => {
    const { view, hashes } = expected.requests.halfSigned;
    const history = await client.getJson(`/requests/${view.id}/audit`);
    expect(history.records.slice(0, hashes.length).map(({ hash }) => hash)).toEqual(hashes);
    expect(checkHistory(history, publicKey)).toMatchObject({ intact: true, finished: true });
  });

  test("order numbers continue from the last old one", async () => {
    expect(expected.responses["/orders"].items[0].number).toBe("PO-00000006");
    expect(await client.listOrders(getRequestId("halfSigned"))).toMatchObject([
      { number: "PO-00000007" },
    ]);
  });

  test("the pending amendment is signed and applied to its order", async () => {
    const id = getRequestId("pendingAmendment");
    await client.approveAllSteps(id);
    await client.waitForStatus(id, "ordered");
    expect(await client.listOrders(id)).toMatchObject([
      { number: "PO-00000006", revision: 2, net: "567.00", status: "placed" },
    ]);
  });

  test("closing an old order releases the rest of its budget", async () => {
    const { id, orders } = expected.requests.ordered.view;
    const { number } = orders.find(({ net }) => net === "420.00");
    const response = await client.callApi("buyer-1", "POST", `/orders/${number}/close`, {
      net: 400,
    });
    expect(response.status).toBe(200);
    await client.waitForStatus(id, "ordered");
    expect(await client.getBudget("OPS")).toMatchObject({ committed: "1100.00" });
  });

  test("the pending workspace change is signed and published", async () => {
    const path = `/workspace/changes/${expected.pendingChange}/approve`;
    expect((await client.callApi("owner", "POST", path, {})).body).toMatchObject({
      status: "published",
    });
    expect(await client.getBudget("OPS")).toMatchObject({ amount: "60000.00" });
  });

  test("the request that was over budget passes a recheck on the raised budget", async () => {
    const id = getRequestId("overBudget");
    await client.sendCommand("buyer-1", id, "recheck");
    await client.waitForStatus(id, "awaiting-approval");
    expect(await client.getBudget("OPS")).toMatchObject({ reserved: "45000.00" });
  });

  test("the open question is answered", async () => {
    const { id, questions } = expected.requests.needsInput.view;
    await client.sendCommand("requester", id, "answers", { answers: { [questions[0].id]: "2" } });
    await client.waitForStatus(id, { status: "awaiting-approval", baseNet: "840.00" });
  });

  test("the stopped request resumes with a raised limit", async () => {
    const id = getRequestId("stopped");
    await client.sendCommand("owner", id, "resume", { limits: { depth: 2 } });
    await client.waitForStatus(id, "awaiting-approval");
  });

  test("the open sanctions hit is cleared by its stored key", async () => {
    const { id, screening } = expected.requests.sanctionsHit.view;
    const clearance = { hit: screening.hits[0].key, comment: "Different company" };
    await client.sendCommand("buyer-1", id, "namesakes", clearance);
    await client.waitForStatus(id, "awaiting-approval");
  });

  test("the request with a cleared hit is ordered by the person it was reassigned to", async () => {
    const { id, revision } = expected.requests.clearedHit.view;
    await client.submitDecision("deputy", id, "approve", { revision, comment: "Agreed" });
    await client.waitForStatus(id, "ordered");
  });

  test("the proposed supplier is saved with its old approval digest", async () => {
    const { id, proposedSuppliers } = expected.requests.newSupplier.view;
    const [{ supplier, seal }] = proposedSuppliers;
    await client.sendCommand("finance", id, "suppliers/approve", {
      supplier,
      seal,
      comment: "Agreed",
    });
    expect((await client.getJson("/workspace")).files["suppliers.csv"]).toContain(
      "fir,Fir Signs Ltd",
    );
  });

  test("the stored sanctions list and exchange rates apply to a new request", async () => {
    // `mirror` responds with 503, so only the stored list versions are available.
    const yaml = `company: { name: Example }\ncurrency: EUR\nsanctions: [un]\ndailyRates: ecb\nmirror: ${mirror.url}`;
    await runtime.publishWorkspace(await loadExampleWorkspace({ "countersign.yaml": yaml }));
    const id = await client.submitRequest({
      supplier: "Osier Fund",
      lines: [{ description: "Advice", quantity: 1, unitPrice: 100, currency: "USD" }],
    });
    await client.waitForStatus(id, {
      status: "held",
      baseNet: "80.00",
      reason: expect.stringContaining("entry 7 on UN"),
    });
  });
});

describe("countersign audit verify", () => {
  async function verifyAuditFile(path: string) {
    const args = ["audit", "verify", path, "--key", getFixturePath("public-key.pem"), "--json"];
    const { code, stdout } = await runCli(args, { XDG_CONFIG_HOME: await createTempDirectory() });
    return { code, ...JSON.parse(stdout) };
  }

  test.each(["audit.json", "audit.zip"])("accepts the old %s", async (name) => {
    expect(await verifyAuditFile(getFixturePath(name))).toMatchObject({
      code: 0,
      job: getRequestId("ordered"),
      intact: true,
      finished: true,
    });
  });

  test("rejects a copy of audit.json with another signer", async () => {
    const path = join(await createTempDirectory(), "audit.json");
    await writeFile(
      path,
      readFixtureText("audit.json").replace('"by": "buyer-1"', '"by": "buyer-2"'),
    );
    expect(await verifyAuditFile(path)).toMatchObject({
      code: 1,
      intact: false,
      faults: [{ code: "altered" }],
    });
  });
});

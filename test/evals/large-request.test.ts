// The local runtime enforces AWS's size limits (see test/infra), so a pass here is within them.
import { expect, test } from "@jest/globals";
import { waitUntil } from "../support/client.ts";
import { MINUTE_MS, useStack } from "../support/stack.ts";
import { appendLine } from "../support/workspace.ts";

const SUPPLIERS = Array.from({ length: 20 }, (_, index) => `works-${index}`);
const SIGNERS = ["buyer-2", "manager", "finance"];

const stack = useStack({
  "suppliers.csv": appendLine(
    SUPPLIERS.map((id) => `${id},${id} Ltd,IE,EUR,orders@${id}.example,approved,,,,`).join("\n"),
  ),
  "budgets.csv": (text) => text.replace("250000", "9000000"),
  "countersign.yaml": appendLine("orders: { mailToSupplier: true }"),
});

const SPECIFICATION = "Edelstahl 1.4404, gebürstet, ±0,05 mm, mit Prüfzeugnis für jede Größe. ";

/** Each description has the maximum length of 1,000 characters. */
const buildLines = (lineCount: number, unitPrice: string) =>
  Array.from({ length: lineCount }, (_, index) => ({
    description: `Part ${index}: `.padEnd(999, SPECIFICATION) + ".",
    quantity: 2,
    unitPrice,
    supplier: SUPPLIERS[index % SUPPLIERS.length],
  }));

async function fetchStatus(path: string) {
  const headers = { Authorization: `Bearer ${await stack.getToken("auditor")}` };
  const response = await fetch(`${stack.url}/v1${path}`, { headers });
  await response.arrayBuffer();
  return response.status;
}

/** Ids of the ordered requests, keyed by line count. */
const requestIds = new Map<number, string>();

test.each([50, 500, 1000])(
  "%i long lines from 20 suppliers, edited twice and signed by three people, are ordered",
  async (lineCount) => {
    const [startMs, startCpuUsage] = [performance.now(), process.cpuUsage()];
    const failures: string[] = [];
    for (const { properties } of stack.runtime.template.listResources<any>(
      "AWS::Lambda::Function",
    )) {
      const service = properties.Environment.Variables.POWERTOOLS_SERVICE_NAME;
      stack.faults[service] = (_, run) =>
        run().catch((error: Error) => {
          const isTimeout = service === "approvals" && error.message.includes("aborted");
          if (!isTimeout) failures.push(`${service}: ${error.message}`);
          throw error;
        });
    }
    const id = await stack.submitRequest({
      reason: "A new line",
      lines: buildLines(lineCount, "130.00"),
    });
    /** Polls only while the stack is idle, because each poll reads the whole request. */
    const waitForView = (expected: object) =>
      waitUntil(async () => {
        await stack.waitForIdle();
        expect(
          await stack
            .getRequest(id)
            .then(({ status, revision, reason }) => ({ status, revision, reason })),
        ).toMatchObject({ ...expected });
      }, 120);

    for (const [index, editor] of ["requester", "buyer-1"].entries()) {
      await waitForView({ status: "awaiting-approval", revision: index + 1 });
      const edit = { revision: index + 1, lines: buildLines(lineCount, `12${index}.50`) };
      expect((await stack.submitDecision(editor, id, "edit", edit)).status).toBe(200);
    }
    await waitForView({ status: "awaiting-approval", revision: 3 });
    for (const signer of SIGNERS) {
      const { status } = await stack.submitDecision(signer, id, "approve", {
        revision: 3,
        comment: "Agreed",
      });
      expect(status).toBe(200);
    }
    await waitForView({ status: "ordered" });
    const { user, system } = process.cpuUsage(startCpuUsage);
    const seconds = [performance.now() - startMs, (user + system) / 1000].map((ms) =>
      (ms / 1000).toFixed(1),
    );
    process.stderr.write(
      `${lineCount} lines: ordered in ${seconds[0]} s, with ${seconds[1]} s of CPU\n`,
    );

    const orders = await stack.listOrders(id);
    expect(orders.map(({ supplier }) => supplier).toSorted()).toEqual(SUPPLIERS.toSorted());
    expect(orders.reduce((sum, { net }) => sum + Number(net), 0)).toBe(lineCount * 243);
    await waitUntil(async () => {
      await stack.waitForIdle();
      const { items } = await stack.getJson(`/requests/${id}/deliveries`);
      const sentDeliveries = items.filter(
        ({ notice, status }) => notice.startsWith("order/") && status === "sent",
      );
      // On a slow machine the PDFs take more than one invocation,
      // so the message must be redelivered.
      if (sentDeliveries.length < 20) stack.runtime.clock.advanceTime(2 * MINUTE_MS);
      expect(sentDeliveries).toHaveLength(20);
    }, 120);

    for (const part of ["pdf", "ubl", "audit"])
      expect(await fetchStatus(`/orders/${orders[0].number}/${part}`)).toBe(200);
    requestIds.set(lineCount, id);
    expect(failures).toEqual([]);
  },
  300_000,
);

const fetchHistoryStatuses = (lineCount: number) =>
  Promise.all(
    ["events", "audit"].map((part) =>
      fetchStatus(`/requests/${requestIds.get(lineCount)}/${part}`),
    ),
  );

test.each([500, 1000])("the history of %i lines can be read", async (lineCount) => {
  expect(await fetchHistoryStatuses(lineCount)).toEqual([200, 200]);
});

test("a client that does not accept gzip gets a 406 with an explanation for a large history", async () => {
  const path = `/requests/${requestIds.get(1000)}/events`;
  const { body } = await stack.callApi("auditor", "GET", path, undefined, {
    "Accept-Encoding": "identity",
  });
  expect(body).toMatchObject({ status: 406, detail: expect.stringContaining("gzip") });
});

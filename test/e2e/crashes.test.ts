import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { runCli, startCliServer } from "../support/cli-process.ts";
import { NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import {
  createTempDirectory,
  createWorkspaceDirectory,
  EXAMPLE_DIRECTORY,
} from "../support/workspace.ts";

const buildExampleArgs = async () => [
  "--workspace",
  EXAMPLE_DIRECTORY,
  "--data",
  await createTempDirectory(),
];

test("kill -9 while waiting: the same job resumes, keeps its mail and places one order", async () => {
  const args = await buildExampleArgs();
  const firstServer = await startCliServer(...args);
  const id = await firstServer.createPendingRequest();
  await waitUntil(async () =>
    expect((await firstServer.getJson(`/requests/${id}/deliveries`)).items).toHaveLength(2),
  );
  await firstServer.killProcess();

  const secondServer = await startCliServer(...args);
  expect(await secondServer.getRequest(id)).toMatchObject({ status: "awaiting-approval" });
  await secondServer.approveAllSteps(id);
  await secondServer.waitForStatus(id, "ordered");
  expect(await secondServer.listOrders(id)).toHaveLength(1);
  expect(await secondServer.listEvents(id, "started")).toHaveLength(1);
  const mail = await secondServer.listMail(id);
  expect(mail).toHaveLength(2);
  expect(mail[0].text).toContain(`${secondServer.url}/requests/${id}`);
});

test("kill -9 at or shortly after a 2xx response loses nothing and duplicates nothing", async () => {
  const args = await buildExampleArgs();
  let stack = await startCliServer(...args);
  const ids: string[] = [];
  for (const delayMs of [0, 30, 120]) {
    const approvedId = await stack.createPendingRequest(NEW_STARTERS_REQUEST);
    await stack.approveAllSteps(approvedId);
    await setTimeout(delayMs);
    const submittedId = delayMs === 0 ? undefined : await stack.submitRequest();
    await stack.killProcess();

    stack = await startCliServer(...args);
    await stack.waitForStatus(approvedId, "ordered");
    if (submittedId) await stack.waitForStatus(submittedId, "awaiting-approval");
    ids.push(approvedId, approvedId);
  }
  const { items } = await stack.getJson("/orders");
  expect(items.map(({ request }) => request).toReversed()).toEqual(ids);
  expect(await stack.getBudget("ENG")).toMatchObject({ committed: "5314.20", reserved: "378.00" });
});

test("with no workspace it submits the example once, and prints where to approve it", async () => {
  const dataDirectory = await createTempDirectory();
  const waitForLinkedId = (stack: typeof firstServer) =>
    waitUntil(() => /requests\/(\w+)/.exec(stack.getStderr())![1]);
  const firstServer = await startCliServer("--data", dataDirectory);
  const id = await waitForLinkedId(firstServer);
  expect(firstServer.getStderr()).toContain("EUR 1,771.40");

  // The example's supplier agent still quotes after the workspace has changed.
  const catalogue = await readFile(join(EXAMPLE_DIRECTORY, "catalogue.csv"), "utf8");
  const response = await firstServer.callApi(
    "buyer-1",
    "PUT",
    "/workspace/catalogue.csv",
    catalogue.replace("9.90", "9.95"),
    { "Content-Type": "text/csv" },
  );
  expect(response.status).toBe(200);
  const quotedId = await firstServer.createPendingRequest({
    costCentre: "OPS",
    lines: [{ sku: "OSC-200", quantity: 5 }],
  });
  expect(await firstServer.getRequest(quotedId)).toMatchObject({
    drafts: [{ lines: [{ source: { kind: "quote" } }] }],
  });

  const concurrentStart = await runCli(["start", "--data", dataDirectory, "--port", "0"]);
  expect(concurrentStart).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is in use by another"),
  });
  await firstServer.killProcess();

  const secondServer = await startCliServer("--data", dataDirectory);
  expect(await waitForLinkedId(secondServer)).toBe(id);
  expect(await secondServer.getBudget("ENG")).toMatchObject({ reserved: "1771.40" });
});

test("a changed workspace directory is published at the next start, and a waiting job keeps its prices", async () => {
  const dataDirectory = await createTempDirectory();
  const firstServer = await startCliServer(
    "--workspace",
    EXAMPLE_DIRECTORY,
    "--data",
    dataDirectory,
  );
  const pendingId = await firstServer.createPendingRequest();
  await firstServer.killProcess();

  const repricedDirectory = await createWorkspaceDirectory({
    "catalogue.csv": (text) => text.replace("189.00", "199.00"),
  });
  const secondServer = await startCliServer(
    "--workspace",
    repricedDirectory,
    "--data",
    dataDirectory,
  );
  expect(await secondServer.getRequest(await secondServer.createPendingRequest())).toMatchObject({
    baseNet: "199.00",
  });
  await secondServer.approveAllSteps(pendingId);
  await secondServer.waitForStatus(pendingId, "ordered");
  expect(await secondServer.listOrders(pendingId)).toMatchObject([{ net: "189.00" }]);
});

// Jobs start waiting on one assembly and finish on another, which is synthesized for a new account
// and runs under that account's concurrency limit.
import { execFile } from "node:child_process";
import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, expect, test } from "@jest/globals";
import { type Interceptor, InvocationError, THROTTLED_ERROR } from "../../infra/local/lambda.ts";
import { type Runtime, startRuntime } from "../../infra/local/runtime.ts";
import { createClient, NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import {
  appendLine,
  createTempDirectory,
  loadExampleWorkspace,
  ROOT,
} from "../support/workspace.ts";

const ACCOUNT_CONCURRENCY_LIMIT = 10;
const SUPPLIERS = Array.from({ length: 12 }, (_, index) => `maker-${index}`);

let runtime: Runtime | undefined;
afterEach(() => runtime?.close());

test("jobs that wait through a redeploy are ordered once, within a concurrency limit of ten", async () => {
  const [dataDirectory, newAssembly] = [await createTempDirectory(), await createTempDirectory()];
  const workspace = await loadExampleWorkspace({
    "suppliers.csv": appendLine(
      SUPPLIERS.map(
        (id) => `${id},The ${id} company,IE,EUR,orders@${id}.example,approved,,,,`,
      ).join("\n"),
    ),
  });
  const cdkConfig = JSON.parse(await readFile(join(ROOT, "cdk.json"), "utf8"));
  const context = { ...cdkConfig.context, reserveConcurrency: "false" };
  await promisify(execFile)(process.execPath, [join(ROOT, "bin", "app.ts")], {
    env: { ...process.env, CDK_OUTDIR: newAssembly, CDK_CONTEXT_JSON: JSON.stringify(context) },
  });

  runtime = await startRuntime({
    assembly: process.env.ASSEMBLY!,
    data: dataDirectory,
    port: 0,
    workspace,
  });
  const oldClient = createClient(runtime.url);
  const waitingIds = [
    await oldClient.createPendingRequest(),
    await oldClient.createPendingRequest(NEW_STARTERS_REQUEST),
  ];
  const [firstSigner] = (await oldClient.getRequest(waitingIds[1])).waitingOn;
  expect((await oldClient.submitDecision(firstSigner, waitingIds[1])).body.status).toBe(
    "awaiting-approval",
  );
  await waitUntil(async () => expect(await oldClient.listMail(waitingIds[0])).not.toEqual([]));
  await runtime.close();
  runtime = undefined;
  // This process still holds the lock on the tables, so the new runtime uses a copy.
  const dataCopy = await createTempDirectory();
  await cp(dataDirectory, dataCopy, { recursive: true });

  let runningCount = 0;
  const throttledServices: string[] = [];
  const intercept: Interceptor = async (service, _event, run) => {
    if (runningCount >= ACCOUNT_CONCURRENCY_LIMIT) {
      throttledServices.push(service);
      throw new InvocationError(THROTTLED_ERROR, "Rate Exceeded.");
    }
    runningCount += 1;
    return run().finally(() => (runningCount -= 1));
  };
  runtime = await startRuntime({
    assembly: newAssembly,
    data: dataCopy,
    port: 0,
    workspace,
    intercept,
  });
  const functions = runtime.template.listResources<object>("AWS::Lambda::Function");
  expect(JSON.stringify(functions)).not.toContain("ReservedConcurrentExecutions");

  const newClient = createClient(runtime.url);
  for (const id of waitingIds) {
    const { drafts } = await newClient.getRequest(id);
    await newClient.approveAllSteps(id);
    await newClient.waitForStatus(id, "ordered");
    expect(await newClient.listOrders(id)).toHaveLength(drafts.length);
    expect(await newClient.listEvents(id, "started")).toHaveLength(1);
  }

  const lines = SUPPLIERS.map((supplier) => ({
    description: `Sample from ${supplier}`,
    quantity: 1,
    unitPrice: 5,
    supplier,
  }));
  const multiSupplierId = await newClient.submitRequest({ lines });
  await newClient.approveAllSteps(multiSupplierId);
  await newClient.waitForStatus(multiSupplierId, "ordered");
  expect(await newClient.listOrders(multiSupplierId)).toHaveLength(SUPPLIERS.length);
  expect(throttledServices).toEqual([]);
}, 180_000);

import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { expect, test } from "@jest/globals";
import { SandboxPool } from "../../infra/local/sandbox-pool.ts";
import { createTempDirectory } from "../support/workspace.ts";

/** Counts the threads that serve three concurrent invocations of a handler with `body`. */
async function countThreads(body: string, backgroundTask = () => {}) {
  const bundle = join(await createTempDirectory(), "index.mjs");
  await writeFile(bundle, `export async function handler() { ${body} }`);
  const offset = new Float64Array(1);
  const pool = new SandboxPool({
    bundle,
    exportName: "handler",
    env: {},
    offset,
    log: new PassThrough(),
  });
  await pool.warmWorker();
  const timer = setInterval(backgroundTask, 0);
  const calls = [1, 2, 3].map(async () => {
    const worker = await pool.acquireWorker();
    worker.postMessage({ payload: "{}" });
    await once(worker, "message");
    pool.releaseWorker(worker);
    return worker;
  });
  const workers = new Set(await Promise.all(calls));
  clearInterval(timer);
  await pool.close();
  return workers.size;
}

test("invocations that are idle while waiting each get a thread", async () => {
  // Each invocation waits for a message from the other two.
  const barrierSource = `const channel = new BroadcastChannel("meeting");
    const [me, met] = [Math.random(), new Set()];
    await new Promise((resolve) => {
      channel.onmessage = ({ data }) => {
        if (!met.has(data)) channel.postMessage(me);
        if (met.add(data).size === 2) resolve();
      };
      channel.postMessage(me);
    });`;
  expect(await countThreads(barrierSource)).toBe(3);
});

test("invocations share one thread while the main thread is saturated", async () => {
  const blockMainThread = () =>
    void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
  expect(
    await countThreads("await new Promise((end) => setTimeout(end, 400));", blockMainThread),
  ).toBe(1);
});

// The child process that hosts the local runtime until it is killed. The parent advances its clock.
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { SQS } from "@aws-sdk/client-sqs";
import { loadWorkspace } from "../../cli/files.ts";
import { Clock } from "../../infra/local/clock.ts";
import { buildClientConfig } from "../../infra/local/dynamodb.ts";
import { startRuntime } from "../../infra/local/runtime.ts";
import { ACCOUNT } from "../../infra/local/template.ts";
import { createFaultInterceptor } from "./faults.ts";
import { measureLiveBytes } from "./heap.js";
import { createRandom } from "./random.ts";

const { seed, restartCount, assembly, directory, minutes } = JSON.parse(process.argv[2]);
const sendToParent = (message: object) => process.send!(message);
process.on("disconnect", () => process.exit());

const sampledServices = new Set<string>();
let isSampling = false;
const injectFaults = createFaultInterceptor(createRandom(seed, "faults", restartCount), assembly, {
  recordFault: (fault) => sendToParent({ fault }),
  shouldSampleHeap: (service) =>
    isSampling && !sampledServices.has(service) && !!sampledServices.add(service),
  recordHeapSample: (thread, bytes) => sendToParent({ heapSample: { thread, bytes } }),
});

const clock = new Clock();
clock.advanceTime(minutes * 60_000);
let activeCount = 0;
let startedCount = 0;
const runtime = await startRuntime({
  assembly,
  data: join(directory, "data"),
  port: 0,
  clock,
  workspace: await loadWorkspace(join(directory, "workspace")),
  intercept(...call) {
    activeCount += 1;
    startedCount += 1;
    return injectFaults(...call).finally(() => (activeCount -= 1));
  },
});

async function waitUntilIdle() {
  const previousCount = startedCount;
  await setTimeout(15);
  if (activeCount > 0 || startedCount > previousCount) await waitUntilIdle();
}

const commandHandlers = {
  /** Advances the clock only while no function runs, because the jump would time that function out. */
  async advanceMinute() {
    await waitUntilIdle();
    clock.advanceTime(60_000);
    await waitUntilIdle();
  },
  /** Samples the runtime's heap. Each function's thread samples its own after its next invocation. */
  async sampleHeap() {
    await waitUntilIdle();
    sendToParent({ heapSample: { thread: "runtime", bytes: measureLiveBytes() } });
    isSampling = true;
    sampledServices.clear();
    const { user, system } = process.cpuUsage();
    return { rss: process.memoryUsage.rss(), cpuMs: (user + system) / 1000 };
  },
  /** Returns the message count of each queue, including dead-letter queues. */
  async countMessages() {
    const sqs = new SQS(buildClientConfig(runtime.endpoint));
    const counts = runtime.template.listResources("AWS::SQS::Queue").map(async ({ id }) => {
      const { Attributes = {} } = await sqs.getQueueAttributes({
        QueueUrl: `${runtime.endpoint}/${ACCOUNT}/${id}`,
        AttributeNames: ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"],
      });
      return [id, Object.values(Attributes).reduce((sum, count) => sum + Number(count), 0)];
    });
    return Object.fromEntries(await Promise.all(counts).finally(() => sqs.destroy()));
  },
};

process.on(
  "message",
  (name: string) =>
    void commandHandlers[name]().then((result) => sendToParent({ result, command: name })),
);
sendToParent({ result: runtime.url, command: "start" });
